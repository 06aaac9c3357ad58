import type { Attempt } from '../api/useAttempt';
import { Answer } from './Answer';

/** Why a button did not work. */
export function AttemptFailure({
  title,
  attempt: { failure, dismiss },
}: {
  title: string;
  attempt: Pick<Attempt, 'failure' | 'dismiss'>;
}) {
  if (!failure) return null;
  return (
    <Answer status="danger" title={title} onDismiss={dismiss}>
      {failure.message}
    </Answer>
  );
}
