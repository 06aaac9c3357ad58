// A person has only so many sessions, and a pod has one live session, or two while one replaces the other.
import {
  blockerOfRequest,
  blockerOfStart,
  openStates,
  waitingStates,
} from '@tower/plugin-breakglass-common/internal';
import type { SessionRecord } from './record';

export type Wanted = Pick<
  SessionRecord,
  'requester' | 'cluster' | 'namespace' | 'pod' | 'podUid' | 'mode' | 'replaces'
>;

/** `ready` is a request that needs nobody else. */
export type Step = 'wait' | 'ready' | 'start';

/** `others` are the sessions, not yet over, of the same person or on the same pod. */
export function whyBusy(
  wanted: Wanted,
  step: Step,
  others: SessionRecord[],
  sessionsPerPerson: number,
): string | undefined {
  const own = others.filter(
    ({ requester, state }) =>
      requester === wanted.requester && openStates.includes(state),
  );
  const blocker =
    step === 'start'
      ? blockerOfStart(wanted, own, sessionsPerPerson)
      : blockerOfRequest(
          { ...wanted, startsAtOnce: step === 'ready' },
          own,
          sessionsPerPerson,
        );
  return blocker?.message ?? whyPodBusy(wanted, step, others);
}

export function holdsPod(other: SessionRecord, wanted: Wanted): boolean {
  return (
    wanted.mode === 'live' &&
    other.mode === 'live' &&
    other.cluster === wanted.cluster &&
    other.podUid === wanted.podUid
  );
}

function whyPodBusy(
  wanted: Wanted,
  step: Step,
  others: SessionRecord[],
): string | undefined {
  const { pod, replaces } = wanted;
  const holders = others.filter(other => holdsPod(other, wanted));
  const isOwnLine = ({ id, replacedBy }: SessionRecord) =>
    replaces !== undefined && (id === replaces || replacedBy === replaces);
  const rival = holders.find(other => !isOwnLine(other));
  if (rival) {
    const problem = waitingStates.includes(rival.state)
      ? `Someone has already asked for a live session on pod ${pod}`
      : `Pod ${pod} already has a live session`;
    return `${problem}. Choose another pod, or debug a copy.`;
  }
  // Its cleanup may be about to restart the pod.
  const isEnding = holders.some(({ state }) => state === 'ending');
  return step === 'start' && isEnding
    ? `Your earlier session is still being cleaned up in pod ${pod}. Start this one in a moment.`
    : undefined;
}
