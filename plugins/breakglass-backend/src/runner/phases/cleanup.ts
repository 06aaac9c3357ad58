import {
  failureOf,
  isPassing,
  type PodOutcome,
} from '@tower/plugin-breakglass-common/internal';
import { seconds } from '../../clock';
import type { PhaseContext } from '../context';
import { DebugPod } from '../DebugPod';
import { recyclePod } from './recyclePod';
import { sealSession } from './seal';

const stopPatience = 4 * seconds;

/** Takes a session out of `ending`. Each step is skipped or harmless when it runs again. */
export async function cleanUpSession(
  context: PhaseContext,
): Promise<'reopened' | 'over'> {
  const { session, lease } = context;
  const debugPod = new DebugPod(session, context.ports);
  // With no header stored, the start never touched the cluster.
  const reachedCluster = session.bucket !== undefined;
  try {
    const podOutcome = reachedCluster
      ? await leaveCluster(context, debugPod)
      : undefined;
    if (mayTryAgain(context, podOutcome) && (await lease.reopen(session)))
      return 'reopened';
    if (reachedCluster && debugPod.hasCluster)
      await debugPod.deleteAttestations();
  } catch (error) {
    // A cluster that is down must not hold up the seal.
    if (!mayTryAgain(context)) await sealIfSilent(context);
    throw error;
  }
  await sealIfSilent(context);

  const { podOutcome } = await lease.read();
  await lease.move(session.error ? 'fail' : 'finish', {
    changes: { channelKey: null, progress: null, delay: null },
    details: { pod: podOutcome && { ...podOutcome } },
  });
  return 'over';
}

async function leaveCluster(
  context: PhaseContext,
  debugPod: DebugPod,
): Promise<PodOutcome> {
  const { session, lease, ports } = context;
  const { confirmed, problem } = await stopShell(context);
  // A copy's shell goes with the copy, and a live one ends itself by its own disconnect clock.
  const selfEndsAt = Math.min(
    (session.endedAt ?? 0) + ports.settings.clocks.disconnect,
    session.expiresAt,
  );
  const mayLinger =
    problem !== undefined &&
    session.mode === 'live' &&
    debugPod.hasCluster &&
    ports.clock() < selfEndsAt;
  if (!mayLinger) await lease.note({ channelKey: null });

  // The restart does not wait for a silent shell: it is the surest way to stop one.
  const podOutcome =
    session.podOutcome ?? (await recyclePod(context, debugPod, { confirmed }));
  const isStopping = podOutcome.result !== 'kept';
  await lease.note({ podOutcome });
  if (mayLinger) {
    if (!isStopping && (await debugPod.shellMayRun()))
      throw new Error(
        `The shell has not confirmed that it stopped. ${problem}`.trim(),
      );
    await lease.note({ channelKey: null });
  }

  // Only now, because the steps above need it.
  if (debugPod.hasCluster) await debugPod.deleteGrant();
  return podOutcome;
}

/** `problem` is set if there was a shell, and it has not confirmed. */
async function stopShell(
  context: PhaseContext,
): Promise<{ confirmed: boolean; problem?: string }> {
  const { session, lease } = context;
  if (!(await lease.storedChannelKey())) return { confirmed: false };
  let relay;
  try {
    relay = await context.relay();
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
  context.closeRelay();
  // Nothing may still be on its way to the journal when it is sealed.
  await relay.recording.settled().catch(() => {});
  await context.saveJournalFailure();
  return wasReached && !confirmed
    ? { confirmed, problem: relay.shell.problem ?? '' }
    : { confirmed };
}

/** Only once no more can come from the shell. A store that is down must not hold up the end: the runner tries again. */
async function sealIfSilent(context: PhaseContext): Promise<void> {
  if (!(await context.lease.storedChannelKey()))
    await sealSession(context).catch(() => {});
}

function mayTryAgain(
  { session, ports }: PhaseContext,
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
