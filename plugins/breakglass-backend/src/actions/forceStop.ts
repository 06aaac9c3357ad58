import type { JsonObject } from '@backstage/types';
import type {
  EndReason,
  Failure,
} from '@tower/plugin-breakglass-common/internal';
import type { Clock } from '../clock';
import type { RunnerPool } from '../runner/RunnerPool';
import { cancellation } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';

interface Deps {
  store: SessionStore;
  runners: Pick<RunnerPool, 'observe'>;
  clock: Clock;
}

interface Cause {
  actor: string;
  reason: EndReason;
  /** What the requester is told. */
  error: Failure;
  /** For the audit event of a cancellation, where they are not those of an end. */
  cancelDetails?: JsonObject;
}

/** Cancels a session that waits, or ends one that runs. One that is over already is left as it is. */
export async function forceStop(
  { store, runners, clock }: Deps,
  id: string,
  { actor, reason, error, cancelDetails }: Cause,
): Promise<void> {
  const details = { reason, detail: error.message };
  const stopped =
    (await store.move(id, 'cancel', {
      actor,
      changes: cancellation(clock(), error),
      details: cancelDetails ?? details,
    })) ??
    (await store.move(id, 'end', {
      actor,
      changes: {
        endReason: reason,
        endDetail: error.message,
        endedAt: clock(),
      },
      details,
    }));
  if (stopped) runners.observe(stopped);
}
