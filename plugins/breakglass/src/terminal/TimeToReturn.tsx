import { ButtonLink } from '@backstage/ui';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { useEffect, useState } from 'react';
import { useMatch } from 'react-router-dom';
import { QueryProvider } from '../api/QueryProvider';
import { Countdown } from '../display/Countdown';
import { Notice } from '../display/Notice';
import { formatDuration, secondsBetween } from '../display/time';
import { useCountdown } from '../display/useCountdown';
import { titleOf } from '../sessions/names';
import { useSession } from '../sessions/useSession';
import { setLeftSession, type LeftSession } from './leftSession';
import styles from './terminal.module.css';
import { useTitleWarning } from './useTitleWarning';

export function TimeToReturn(left: LeftSession) {
  return (
    <QueryProvider>
      <WhileRunning {...left} />
    </QueryProvider>
  );
}

function WhileRunning({ id, href, returnBy }: LeftSession) {
  const isBack = useMatch(href);
  const session = useSession(id).value;
  const [seconds] = useState(() => (returnBy - Date.now()) / 1000);
  const left = useCountdown(seconds);

  // It may have ended, or be the session of someone who has signed out.
  const isOver = left === 0 || (session && !session.actions.includes('attach'));
  useEffect(() => {
    if (isOver) setLeftSession(undefined);
  }, [isOver]);

  if (!session || isOver || isBack) return null;
  return <WayBack session={session} href={href} seconds={left} />;
}

function WayBack({
  session,
  href,
  seconds,
}: {
  session: Session;
  href: string;
  seconds: number;
}) {
  const { now, endsAt } = session;
  const left = Math.min(
    seconds,
    useCountdown(endsAt ? secondsBetween(now, endsAt) : Infinity),
  );
  useTitleWarning(`Session ends in ${formatDuration(left)}`);
  return (
    <div className={styles.wayBack}>
      <Notice
        status="warning"
        title={`You have left your session on ${titleOf(session)}`}
        action={<ButtonLink href={href}>Return to the terminal</ButtonLink>}
      >
        It ends in <Countdown seconds={left} />.
      </Notice>
    </div>
  );
}
