import type { SessionRequest } from '@tower/plugin-breakglass-common/internal';
import { useAttempt, type Attempt } from '../api/useAttempt';
import { useAsk } from '../sessions/useAsk';

export const glassFailed = 'Breaking the glass gave no session';

export interface GlassBreaker {
  attempt: Attempt;
  send(request: SessionRequest): Promise<void>;
}

/** The page holds this, because the button goes away with the waiting request, which the server cancels. */
export function useGlassBreaker(): GlassBreaker {
  const ask = useAsk();
  return {
    attempt: useAttempt(),
    send: request => ask({ ...request, breakGlass: true }),
  };
}
