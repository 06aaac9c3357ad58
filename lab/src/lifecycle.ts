import { constants } from 'node:os';
import { install, tools } from './install/conda.ts';
import { installWorkspace } from './install/workspace.ts';
import { LabError } from './LabError.ts';
import type { Invitation } from './otherCluster/join.ts';
import { inThisLab } from './paths.ts';
import { withLock } from './process/lock.ts';
import { say } from './progress.ts';
import { destroySandbox } from './sandbox/launch.ts';
import { reservePort } from './sandbox/publish.ts';
import { findLab, type Settings, updateState } from './sandbox/state.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export type Choices = Pick<Settings, 'database' | 'replicas' | 'otherRekor'> & {
  invitation?: Invitation;
};

/** Returns when the lab is ready: true if this call started it. A start that fails leaves nothing running. */
export function bringUp(choices: Choices): Promise<boolean> {
  return withLock(inThisLab('up.lock'), async () => {
    if (findLab()?.ready) return false;

    const release = stopLabOnSignal();
    try {
      await destroySandbox();
      await start(choices);
      updateState({ ready: true });
      return true;
    } catch (error) {
      await destroySandbox();
      throw error;
    } finally {
      release();
    }
  });
}

async function start({ invitation, ...choices }: Choices): Promise<void> {
  const portal = await claimHostPort('LAB_PORTAL_PORT', 7007);
  const provider = await claimHostPort('LAB_PROVIDER_PORT', 7008);
  const approve = await claimHostPort('LAB_APPROVE_PORT', provider[0] + 1);

  await Promise.all([
    installWorkspace(),
    install(
      tools.go,
      tools.kubernetes,
      tools.etcd,
      tools.minio,
      tools.mc,
      tools.cosign,
      tools.coredns,
      tools.postgres,
    ),
  ]);
  // Not imported sooner, because it needs the libraries that have just been installed.
  const { startEverything } = await import('./startup.ts');
  await startEverything(
    {
      portalPort: portal[0],
      providerPort: provider[0],
      approvePort: approve[0],
      ...choices,
    },
    new Map([portal, provider, approve]),
    invitation,
  );
}

async function claimHostPort(variable: string, fallback: number) {
  const port = Number(process.env[variable] ?? fallback);
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new LabError(`${variable} must be a port number from 1 to 65535.`);
  }
  return [port, await reservePort(port, variable)] as const;
}

/** Makes Ctrl-C take the lab down, until the returned function is called. */
export function stopLabOnSignal(): () => void {
  const stop = async (signal: (typeof SIGNALS)[number]) => {
    say('Stopping the lab');
    await destroySandbox();
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  return () => SIGNALS.forEach(signal => process.off(signal, stop));
}
