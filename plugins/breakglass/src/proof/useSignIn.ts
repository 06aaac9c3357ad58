import { useApi } from '@backstage/core-plugin-api';
import {
  approvalPageUrl,
  proofMessageType,
  proofParameter,
  type ProofMessage,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { useEffect, useRef, useState } from 'react';
import { useLocation, useNavigate } from 'react-router-dom';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useAttempt, type Attempt } from '../api/useAttempt';
import type { SessionActions } from '../sessions/useSessionAction';

export interface SignIn {
  /** The approval page has been opened in a popup, which has not answered. */
  waiting: boolean;
  /** Of handing in the token that came back. */
  attempt: Attempt;
  /** Call it from a click, or the popup is blocked. */
  begin(note?: string): void;
}

/** Sends a person to the approval page, and hands the token that comes back to `attest` or `approve`. */
export function useSignIn(
  session: Session,
  actions: SessionActions,
  start: () => void,
): SignIn {
  const api = useApi(breakglassApiRef);
  const { hash, pathname } = useLocation();
  const navigate = useNavigate();
  const [popup, setPopup] = useState<Window>();
  const attempt = useAttempt();
  const handed = useRef<string>();
  const { id, signIn, reason } = session;
  // It must outlast a redirect.
  const noteKey = `breakglass-note-${id}`;

  async function prove(token: string) {
    if (session.actions.includes('approve')) {
      const note = sessionStorage.getItem(noteKey) || undefined;
      await actions.run('approve', () => api.approve(id, { note, token }));
      return;
    }
    const proved = await actions.run('attest', () => api.attest(id, token));
    if (proved.actions.includes('start')) start();
  }

  function handIn(token: string) {
    // Where no sign-in is needed any token would do, and a link could approve for whoever follows it.
    if (!signIn || handed.current === token) return;
    handed.current = token;
    attempt.run(() => prove(token));
  }

  useEffect(() => {
    const token = new URLSearchParams(hash.slice(1)).get(proofParameter);
    if (!token) return;
    navigate(pathname, { replace: true });
    handIn(token);
  });

  useEffect(() => {
    if (!popup || !signIn) return undefined;
    const hear = ({
      source,
      origin,
      data,
    }: MessageEvent<Partial<ProofMessage> | null>) => {
      if (source !== popup || origin !== new URL(signIn.page).origin) return;
      if (data?.type !== proofMessageType || !data.token) return;
      popup.close();
      setPopup(undefined);
      handIn(data.token);
    };
    window.addEventListener('message', hear);
    return () => window.removeEventListener('message', hear);
  });

  return {
    waiting: popup !== undefined,
    attempt,
    begin(note = '') {
      if (!signIn) return;
      sessionStorage.setItem(noteKey, note);
      const asked = { statement: signIn.statement, reason };
      popup?.close();
      const opened = window.open(
        approvalPageUrl(signIn.page, asked, 'popup'),
        '_blank',
        'popup,width=600,height=760',
      );
      if (opened) setPopup(opened);
      else
        window.location.assign(approvalPageUrl(signIn.page, asked, 'redirect'));
    },
  };
}
