import { buildPortal } from '../install/builds.ts';
import { LabError, messageOf } from '../LabError.ts';
import { startPostgres } from '../postgres.ts';
import { startRekor } from '../rekor/start.ts';
import { ACTIONS, control } from '../sandbox/control.ts';
import {
  backendNames,
  refuseOtherCluster,
  requireLab,
} from '../sandbox/state.ts';

const NAMES = ['minio', 'rekor', 'apiserver', 'postgres'];

export async function main([name, verb, ...rest]: string[]): Promise<void> {
  const action = ACTIONS.find(each => each === verb);
  const isBackend = /^backend-\d+$/.test(name);
  if (!(isBackend || NAMES.includes(name)) || !action || rest.length > 0) {
    throw new LabError(
      `Usage: lab/service backend-N|${NAMES.join('|')} ${ACTIONS.join('|')}`,
    );
  }
  if (name === 'apiserver') refuseOtherCluster('lab/service apiserver');
  const backends = backendNames(requireLab());
  if (isBackend && !backends.includes(name))
    throw new LabError(
      `There is no ${name}. The lab has ${backends.join(', ')}.`,
    );

  if (action === 'start' && name === 'postgres') {
    await startPostgres();
    return;
  }
  if (action === 'start' && name === 'rekor') {
    await startRekor();
    return;
  }
  if (action === 'start' && isBackend) {
    await buildPortal().catch(error => {
      console.error(
        `lab: ${messageOf(error)}\nlab: The portal keeps its previous build.`,
      );
    });
  }
  await control(name, action);
}
