import {
  approvalPageUrl,
  proofMessageType,
  proofParameter,
  type ProofMessage,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { useEffect, useRef, useState } from 'react';
import { useLocation, useNavigate } from 'react-router-dom';

export interface SignIn {
  /** The approval page has been opened in a popup, which has not answered. */
  waiting: boolean;
  /** Call it from a click, or the popup is blocked. */
  begin(): void;
}

/** Sends a person to the approval page. `onToken` gets each token that comes back once, and that may be from any link. */
export function useSignIn(
  { signIn, reason }: Session,
  onToken: (token: string) => void,
): SignIn {
  const { hash, pathname } = useLocation();
  const navigate = useNavigate();
  const [popup, setPopup] = useState<Window>();
  const handed = useRef<string>();

  function handIn(token: string) {
    if (handed.current === token) return;
    handed.current = token;
    onToken(token);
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
    begin() {
      if (!signIn) return;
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
