import { LabError, messageOf } from '../LabError.ts';
import { attempt, run } from '../process/run.ts';
import { which } from '../process/which.ts';
import { step } from '../progress.ts';

/** The headless shell draws pages as the browser does, and spends nothing on windows. */
const BUILD = 'chromium-headless-shell';

export const findChromium = () => process.env.LAB_CHROMIUM ?? which(BUILD);

/** The one thing that is installed on the machine itself: a browser needs its libraries and fonts in place. */
export async function installChromium(): Promise<void> {
  if (findChromium()) return;
  await step('Installing Chromium with apt-get', async () => {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    // One unreachable third-party source fails the update, though the others have been read.
    await attempt(['apt-get', 'update'], { env });
    const packages = [BUILD, 'fonts-liberation', 'fonts-dejavu-core'];
    await run(
      [
        'apt-get',
        'install',
        '--yes',
        '--no-install-recommends',
        '-o',
        'DPkg::Lock::Timeout=120',
        ...packages,
      ],
      { env },
    ).catch(error => {
      throw new LabError(
        `${messageOf(error)}\nInstall Chromium, or set LAB_CHROMIUM to its path.`,
      );
    });
  });
}
