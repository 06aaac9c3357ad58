import type { Session } from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { useOpenSessions } from '../sessions/useOpenSessions';

export interface FollowUp {
  /** Of the request that is to replace the session. It stays once that is over, so that the page can say how. */
  id?: string;
  isOpen: boolean;
  /** It needed nobody else, so asking for it was the press of Start. */
  startsAtOnce: boolean;
  onAsked(request: Session): void;
}

/** The user's request for more from this session, whether it was made on this page or elsewhere. */
export function useFollowUp(session: Session): FollowUp {
  const { value, replace } = useOpenSessions();
  const items = value?.items ?? [];
  const open = items.find(({ replaces }) => replaces === session.id);
  const [known, setKnown] = useState<{ id: string; startsAtOnce?: boolean }>();
  if (open && open.id !== known?.id) setKnown({ id: open.id });
  return {
    id: known?.id,
    isOpen: open !== undefined,
    startsAtOnce: known?.startsAtOnce ?? false,
    onAsked(request) {
      const others = items.filter(({ replaces }) => replaces !== session.id);
      replace({ items: [request, ...others] });
      setKnown({
        id: request.id,
        startsAtOnce: request.actions.includes('start'),
      });
    },
  };
}
