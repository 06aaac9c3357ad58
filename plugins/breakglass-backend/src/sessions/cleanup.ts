import {
  failureOf,
  isPassing,
  type PodOutcome,
} from '@tower/plugin-breakglass-common/internal';
import { seconds } from '../clock';
import { Debuggee } from './Debuggee';
import { beforeStart } from './record';
import { recyclePod } from './recyclePod';
import type { RunContext } from './Run';
import { sealSession } from './seal';

const stopPatience = 4 * seconds;

/** Takes a session out of `ending`. Each step is skipped or harmless when it runs again. */
export async function cleanUpSession(
  run: RunContext,
): Promise<'reopened' | 'over'> {
  const { session, lease } = run;
  const debuggee = new Debuggee(session, run.ports);
  // With no header stored, the start never touched the cluster.
  const reachedCluster = session.bucket !== undefined;
  try {
    const podOutcome = reachedCluster
      ? await leaveCluster(run, debuggee)
      : undefined;
    if (mayTryAgain(run, podOutcome) && (await reopen(run))) return 'reopened';
    if (reachedCluster && debuggee.hasCluster)
      await debuggee.deleteAttestations();
  } catch (error) {
    // A cluster that is down must not hold up the seal.
    if (!mayTryAgain(run)) await sealIfSilent(run);
    throw error;
  }
  await sealIfSilent(run);

  const { podOutcome } = await lease.read();
  await lease.move(session.error ? 'fail' : 'finish', {
    changes: { channelKey: null, progress: null, delay: null },
    details: { pod: podOutcome && { ...podOutcome } },
  });
  return 'over';
}

async function leaveCluster(
  run: RunContext,
  debuggee: Debuggee,
): Promise<PodOutcome> {
  const { session, lease, ports } = run;
  const { confirmed, problem } = await stopShell(run);
  // A copy's shell goes with the copy, and a live one ends itself by its own disconnect clock.
  const selfEndsAt = Math.min(
    (session.endedAt ?? 0) + ports.settings.clocks.disconnect,
    session.expiresAt,
  );
  const mayLinger =
    problem !== undefined &&
    session.mode === 'live' &&
    debuggee.hasCluster &&
    ports.clock() < selfEndsAt;
  if (!mayLinger) await lease.update({ channelKey: null });

  // The restart does not wait for a silent shell: it is the surest way to stop one.
  const podOutcome =
    session.podOutcome ?? (await recyclePod(run, debuggee, { confirmed }));
  const isStopping = podOutcome.result !== 'kept';
  await lease.update({ podOutcome });
  if (mayLinger) {
    if (!isStopping && (await debuggee.shellMayRun()))
      throw new Error(
        `The shell has not confirmed that it stopped. ${problem}`.trim(),
      );
    await lease.update({ channelKey: null });
  }

  // Only now, because the steps above need it.
  if (debuggee.hasCluster) await debuggee.deleteGrant();
  return podOutcome;
}

/** `problem` is set if there was a shell, and it has not confirmed. */
async function stopShell(
  run: RunContext,
): Promise<{ confirmed: boolean; problem?: string }> {
  const { session, lease } = run;
  if (!(await lease.storedChannelKey())) return { confirmed: false };
  let relay;
  try {
    relay = await run.relay();
  } catch (error) {
    // After a takeover the keys come from the store, and stopping must not wait for that.
    const failure = failureOf(error);
    if (!isPassing(failure)) throw error;
    return { confirmed: false, problem: session.supervisor && failure.message };
  }
  const wasReached = relay.shell.supervisor !== undefined;
  const confirmed = await relay.end(
    session.endReason ?? 'ended',
    wasReached ? stopPatience : 0,
  );
  run.closeRelay();
  // Nothing may still be on its way to the journal when it is sealed.
  await relay.recording.settled().catch(() => {});
  await run.saveJournalFailure();
  return wasReached && !confirmed
    ? { confirmed, problem: relay.shell.problem ?? '' }
    : { confirmed };
}

/** Only once no more can come from the shell. A store that is down must not hold up the end: the run tries again. */
async function sealIfSilent(run: RunContext): Promise<void> {
  if (!(await run.lease.storedChannelKey()))
    await sealSession(run).catch(() => {});
}

function mayTryAgain(
  { session, ports }: RunContext,
  podOutcome?: PodOutcome,
): boolean {
  const { error, activeAt, sealed, lapsesAt = 0 } = session;
  // A pod cannot take a second container, nor a namespace a second copy, of the same name.
  const isNameTaken =
    podOutcome?.result === 'kept' || podOutcome?.result === 'restarted';
  return (
    error !== undefined &&
    isPassing(error) &&
    activeAt === undefined &&
    !sealed &&
    !isNameTaken &&
    ports.clock() < lapsesAt
  );
}

function reopen({ session, lease }: RunContext): Promise<boolean> {
  return lease.reopen(session, {
    changes: beforeStart,
    details: { error: session.error && { ...session.error } },
  });
}
