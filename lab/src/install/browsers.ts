// The only things that are installed on the machine itself: a browser needs its libraries and fonts in place.
import { LabError, messageOf } from '../LabError.ts';
import { attempt, run } from '../process/run.ts';
import { which } from '../process/which.ts';
import { step } from '../progress.ts';

/** The headless shell draws pages as the browser does, and spends nothing on windows. */
const CHROMIUM = 'chromium-headless-shell';
const FIREFOX = 'firefox-esr';

export const findChromium = () => process.env.LAB_CHROMIUM ?? which(CHROMIUM);
export const findFirefox = () => process.env.LAB_FIREFOX ?? which(FIREFOX);

export async function installChromium(): Promise<void> {
  if (!findChromium()) await install('Chromium', CHROMIUM);
}

export async function installFirefox(): Promise<void> {
  if (!findFirefox()) await install('Firefox', FIREFOX);
}

function install(name: string, build: string): Promise<void> {
  return step(`Installing ${name} with apt-get`, async () => {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    // One unreachable third-party source fails the update, though the others have been read.
    await attempt(['apt-get', 'update'], { env });
    await run(
      [
        ...['apt-get', 'install', '--yes', '--no-install-recommends'],
        ...['-o', 'DPkg::Lock::Timeout=120'],
        ...[build, 'fonts-liberation', 'fonts-dejavu-core'],
      ],
      { env },
    ).catch(error => {
      throw new LabError(
        `${messageOf(error)}\nInstall ${name}, or set LAB_${name.toUpperCase()} to its path.`,
      );
    });
  });
}
