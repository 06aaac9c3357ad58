import { buildDebugToolbox, importImage } from '../cluster/images.ts';
import { applyManifests, renderLabManifests } from '../cluster/manifests.ts';
import { buildApprovalPage } from '../demo/approvalPage.ts';
import { buildPortal, commandBuild } from '../install/builds.ts';
import { say, step } from '../progress.ts';
import { control } from '../sandbox/control.ts';
import {
  backendNames,
  refuseOtherCluster,
  requireLab,
  updateState,
} from '../sandbox/state.ts';
import { parseArguments } from './arguments.ts';

/** Brings a running lab up to date with the checkout, and keeps its node and its data. */
export async function main(args: string[]): Promise<void> {
  const { values } = parseArguments('lab/refresh [--cluster-only]', {
    args,
    options: { 'cluster-only': { type: 'boolean' } },
  });
  refuseOtherCluster('lab/refresh');
  const previousImage = requireLab().debugImage;

  const [image] = await Promise.all([
    buildDebugToolbox(),
    values['cluster-only'] || buildPortal(),
    commandBuild.update(),
    buildApprovalPage(),
  ]);
  await importImage(image);
  await step('Applying the policies and roles', () =>
    renderLabManifests(image.reference).then(applyManifests),
  );
  updateState({ debugImage: image.reference });

  // The policies admit only the new image, so a portal that names the old one must restart.
  if (!values['cluster-only'] || image.reference !== previousImage) {
    await step('Restarting the portal', async () => {
      for (const name of backendNames(requireLab())) {
        await control(name, 'stop');
        await control(name, 'start');
      }
    });
  }
  say('The lab is up to date.');
}
