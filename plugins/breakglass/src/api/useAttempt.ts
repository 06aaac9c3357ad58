import {
  failureOf,
  type Failure,
} from '@tower/plugin-breakglass-common/internal';
import { useRef, useState } from 'react';

export interface Attempt {
  pending?: boolean;
  failure?: Failure;
  /** Answers whether the call succeeded. It makes no call while an earlier one is under way. */
  run(call: () => Promise<unknown>): Promise<boolean>;
  dismiss(): void;
}

/** The progress of a button's call. */
export function useAttempt(): Attempt {
  const [state, setState] = useState<Pick<Attempt, 'pending' | 'failure'>>({});
  // A second press can come before the state has been rendered.
  const underWay = useRef(false);
  return {
    ...state,
    async run(call) {
      if (underWay.current) return false;
      underWay.current = true;
      setState({ pending: true });
      try {
        await call();
        setState({});
        return true;
      } catch (error) {
        setState({ failure: failureOf(error) });
        return false;
      } finally {
        underWay.current = false;
      }
    },
    dismiss: () => setState(({ pending }) => ({ pending })),
  };
}
