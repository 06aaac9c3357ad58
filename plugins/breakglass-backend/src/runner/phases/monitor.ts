import {
  failureOf,
  isPassing,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import { minutes, pause, poll, seconds } from '../../clock';
import type { ChannelExit } from '../../cluster/channel';
import { abandoned, type Ending } from '../../cluster/diagnosis';
import { retryPassing } from '../../retry';
import { dueEnd, dueWarnings, isNear } from '../../sessions/clocks';
import type { Relay } from '../../terminal/Relay';
import type { PhaseContext } from '../context';
import { DebugPod } from '../DebugPod';

const tickMs = 200;
/** How long the kubelet gets to say why a container stopped. */
const explanationMs = 6 * seconds;

/** A channel that is open already tells of most ends. Only the app's restart, or its need of a claim, takes a look at pods. */
function podCheckMs(terms: Terms, isOpen: boolean): number {
  if (!isOpen) return 500;
  if (terms.mode === 'live') return 15 * seconds;
  const hasOnlyShell =
    terms.hold && !terms.processAccess && !terms.volumeAccess;
  return hasOnlyShell ? 1 * minutes : 5 * seconds;
}

/** Watches an active session until something ends it. Undefined if `signal` came first. */
export async function monitorSession(
  context: PhaseContext,
): Promise<Ending | undefined> {
  let relay: Relay;
  try {
    // After a takeover the keys come from the store. The shell waits only so long for a backend.
    relay = await retryPassing(context.relay, {
      clock: context.ports.clock,
      ms: context.ports.settings.clocks.disconnect,
      signal: context.signal,
    });
  } catch (error) {
    if (context.signal.aborted) return undefined;
    const failure = failureOf(error);
    if (!isPassing(failure)) throw error;
    return { reason: 'recording-failed', detail: failure.message };
  }
  void relay.shell.keepConnecting();
  const over = new AbortController();
  const signal = AbortSignal.any([context.signal, over.signal]);
  try {
    return await Promise.race([
      watchClocks(context, relay, signal),
      watchShell(context, relay, signal),
    ]);
  } finally {
    over.abort();
  }
}

function watchClocks(
  { session, ports }: PhaseContext,
  relay: Relay,
  signal: AbortSignal,
): Promise<Ending | undefined> {
  const { clocks, limits } = ports.settings;
  const { activeAt = 0 } = session;
  let unreachableAt = 0;
  function tick() {
    if (!relay.takesKeys) unreachableAt = ports.clock();
    const { lastInputMs, castBytes, events } = relay.recording.durable;
    const usage = {
      endsAt: relay.shell.endsAt,
      lastInputAt: Math.max(session.startedAt + lastInputMs, activeAt),
      // A slow start is not the browser's absence.
      detachedAt: relay.detachedAt && Math.max(relay.detachedAt, activeAt),
      unreachableAt,
      recordedBytes: castBytes,
    };
    relay.warn({
      ...dueWarnings(ports.clock(), usage, clocks, limits.recordingBytes),
      // The supervisor itself ends the session at the limit.
      activityNearlyFull: isNear(
        Math.max(events, relay.shell.events),
        limits.activityEvents,
      ),
    });
    const reason = dueEnd(ports.clock(), usage, clocks, limits.recordingBytes);
    return reason && { reason };
  }
  return poll(tickMs, signal, tick);
}

async function watchShell(
  { session, lease, ports }: PhaseContext,
  { shell }: Relay,
  signal: AbortSignal,
): Promise<Ending | undefined> {
  const { clock, settings } = ports;
  const debugPod = new DebugPod(session, ports);
  let connectedAt = clock();
  let wasConnected = false;
  let checkedAt = clock();
  let stoppedAt: number | undefined;
  let { appStopped } = session;
  const noteApp = async (why?: string) => {
    // A held app that starts late is of no use, since the supervisor has stopped waiting for it.
    if (why === appStopped || (!why && session.hold)) return;
    await lease.note({ appStopped: why ?? null });
    appStopped = why;
  };

  // An open channel says when it changes, and a thousand sessions must not each wake five times a second.
  let nap = new AbortController();
  const wake = () => nap.abort();
  shell.on('connection', wake).on('exit', wake);
  signal.addEventListener('abort', () => {
    shell.off('connection', wake).off('exit', wake);
    wake();
  });
  const rest = () => {
    nap = new AbortController();
    const isQuiet = shell.connected && !shell.exit && !signal.aborted;
    return pause(isQuiet ? 1 * seconds : tickMs, nap.signal);
  };

  for (; !signal.aborted; await rest()) {
    const said = shell.exit && endingOf(shell.exit);
    if (said) return said;
    wasConnected ||= shell.connected;
    const isOpen = shell.connected && !shell.exit;
    if (isOpen) connectedAt = clock();
    else if (clock() - connectedAt > settings.clocks.disconnect)
      return { reason: 'shell-lost', detail: shell.problem };
    if (clock() - checkedAt < podCheckMs(session, isOpen)) continue;

    // A cluster that does not answer ends nothing by itself: the channel may outlive that.
    const loss = await debugPod.whyLost(noteApp).catch(() => undefined);
    checkedAt = clock();
    // A stopped debug container is the first sign of an eviction or a restart, which is the better reason.
    if (loss && (loss.reason !== 'shell-lost' || !wasConnected)) return loss;
    if (loss || shell.exit) stoppedAt ??= checkedAt;
    if (stoppedAt !== undefined && checkedAt - stoppedAt > explanationMs) {
      return (
        (shell.exit && endingOf(shell.exit)) ??
        loss ?? {
          reason: 'shell-lost',
          detail: 'The debug container was told to stop.',
        }
      );
    }
  }
  return undefined;
}

/** Undefined where only the cluster knows the cause. */
function endingOf({ reason, code }: ChannelExit): Ending | undefined {
  switch (reason) {
    case 'exited':
      return { reason: 'exited', exitCode: code };
    case 'deadline':
      return { reason: 'expired' };
    case 'output-cap':
      return { reason: 'output-cap' };
    case 'activity-cap':
      return { reason: 'activity-limit' };
    case 'abandoned':
      return abandoned;
    default:
      return undefined;
  }
}
