import type { ButtonProps } from '@backstage/ui';
import { useAttempt, type Attempt } from '../api/useAttempt';
import { AttemptFailure } from './AttemptFailure';
import { SinglePressButton } from './SinglePressButton';

export interface ActionProps {
  onAction(): Promise<unknown>;
  /** The title of a failure, such as "The lock was not lifted". */
  failed: string;
  /** For an action that something else also runs or watches, or that outlasts its button. */
  attempt?: Attempt;
}

/** A button that acts once, spins meanwhile, and shows a failure beside itself. */
export function ActionButton({
  onAction,
  failed,
  attempt: shared,
  ...button
}: ActionProps & Omit<ButtonProps, 'onPress' | 'isPending'>) {
  const own = useAttempt();
  const attempt = shared ?? own;
  return (
    <>
      <SinglePressButton
        {...button}
        isPending={attempt.pending}
        onPress={() => attempt.run(onAction)}
      />
      <AttemptFailure title={failed} attempt={attempt} />
    </>
  );
}
