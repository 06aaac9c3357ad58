import {
  BreakglassError,
  failureOf,
  isPassing,
  messageOf,
  type StartStep,
} from '@tower/plugin-breakglass-common/internal';
import { pause, seconds } from '../../clock';
import { retryPassing } from '../../retry';
import type { Shell } from '../../terminal/Shell';
import type { PhaseContext } from '../context';
import { DebugPod } from '../DebugPod';

/** How long a problem may last before the start is given up. An autoscaler looks for waiting pods every 10 s. */
const patienceMs = {
  stalled: 25 * seconds,
  running: 10 * seconds,
  outage: 15 * seconds,
};
const diagnosisEveryMs = 500;
const probeEveryMs = 200;

/** Takes a session from `starting` to `active`. After a crash it runs again from the top. */
export async function startSession(context: PhaseContext): Promise<void> {
  const { session, lease, ports, signal } = context;
  const debugPod = new DebugPod(session, ports);
  const deadline = Math.min(
    session.startedAt + ports.settings.clocks.start,
    session.endsAt,
  );
  const step = async (name: StartStep, detail?: string) => {
    signal.throwIfAborted();
    if (ports.clock() > deadline) {
      throw new BreakglassError(
        'start-failed',
        `The shell was not ready in time. ${detail ?? ''}`.trim(),
      );
    }
    // This also proves that the lease is still ours, before anything is written to the cluster.
    await lease.note({ progress: { step: name, detail } });
  };

  const persist = <T>(name: StartStep, work: () => Promise<T>) =>
    retryPassing(work, {
      clock: ports.clock,
      ms: patienceMs.outage,
      signal,
      onFailure: ({ message }) => step(name, message),
    });

  // First, so that a session that cannot be recorded never reaches the cluster.
  if (!session.bucket) await persist('recording', () => openRecording(context));
  context.onHeaderStored();

  await step('grant');
  await persist('grant', () => debugPod.grant());

  await step('launch');
  const { shell } = await persist('launch', context.relay);
  const launch = () =>
    debugPod.launch(shell.keyFingerprint, foundUser =>
      lease.note({ foundUser }),
    );
  while (!(await persist('launch', launch))) {
    await pause(probeEveryMs, signal);
    await step('launch', "Finding out the app's user.");
  }

  await step('attach');
  await connect(shell, debugPod, context, detail => step('attach', detail));

  await lease.move('activate', {
    changes: {
      activeAt: ports.clock(),
      supervisor: shell.supervisor,
      streamPort: shell.port,
      whyNoActivity:
        shell.unbrokered && `The node cannot record it: ${shell.unbrokered}.`,
      progress: null,
    },
  });
  ports.meters.timeToPrompt.record(
    (ports.clock() - session.startedAt) / seconds,
    { mode: session.mode },
  );
}

async function openRecording({
  session,
  lease,
  keys,
  ports,
}: PhaseContext): Promise<void> {
  const { bucket, bucketLock } = await ports.recorder.writeHeader(session);
  if (bucketLock.status === 'none' && session.tier === 'flight')
    throw new BreakglassError(
      'not-configured',
      `No Flight session can start, because bucket ${bucket} does not lock what it stores, so the recording could be deleted. An admin must give it object lock with a default retention.`,
    );
  await lease.note({ bucket, bucketLock, ...(await keys.create(bucket)) });
}

/** Tries the attach again and again, because it works well before the kubelet reports the container as running. */
async function connect(
  shell: Shell,
  debugPod: DebugPod,
  { session, ports: { clock }, signal }: PhaseContext,
  report: (detail?: string) => Promise<void>,
): Promise<void> {
  const began = clock();
  let diagnosedAt = began;
  let hopefulAt = began;
  let hasRun = false;
  const onFailure = ({ message }: { message: string }) => {
    hopefulAt = clock();
    return report(message);
  };
  for (;;) {
    let refusal: unknown;
    try {
      await shell.connect();
      return;
    } catch (error) {
      // The supervisor has said that this node cannot hold the shell to its terms.
      if (failureOf(error).code === 'target-unusable') throw error;
      refusal = error;
    }

    if (clock() - diagnosedAt >= diagnosisEveryMs) {
      const diagnosis = await retryPassing(() => debugPod.whyNotStarted(), {
        clock,
        // A live pod takes this session's container only once, so that start goes on for as long as `report` allows.
        ms: session.mode === 'live' ? Infinity : patienceMs.outage,
        signal,
        onFailure,
      });
      const { outlook, detail = messageOf(refusal) } = diagnosis;
      diagnosedAt = clock();
      // A container's patience starts when it is first seen running, so one attach that hangs does not use it up.
      if (outlook === 'progressing' || (outlook === 'running' && !hasRun))
        hopefulAt = diagnosedAt;
      hasRun ||= outlook === 'running';
      // A container that runs and still cannot be reached is being refused, and the refusal says why.
      const why = outlook === 'running' ? messageOf(refusal) : detail;
      if (
        outlook === 'failed' ||
        (outlook !== 'progressing' &&
          diagnosedAt - hopefulAt > patienceMs[outlook])
      )
        throw outlook === 'running' && isPassing(failureOf(refusal))
          ? refusal
          : new BreakglassError('start-failed', why);
      await report(why);
    }
    await pause(
      Math.min(25 + (clock() - began) / 20, diagnosisEveryMs),
      signal,
    );
    signal.throwIfAborted();
  }
}
