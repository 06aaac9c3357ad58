import { Flex, Link, Text } from '@backstage/ui';
import { useContext, type ReactNode } from 'react';
import { useMatch } from 'react-router-dom';
import { LockOut } from '../api/lockOut';
import { Inline } from '../display/layout';
import { LoadStatus, Notice } from '../display/Notice';
import { Marks } from '../sessions/Marks';
import { titleOf } from '../sessions/names';
import { StatePill } from '../sessions/StatePill';
import { useSession, type WatchedSession } from '../sessions/useSession';
import { useSessionLinks } from '../sessions/useSessionLinks';
import { Unseen } from './Unseen';

/** Loads a session, and names it above whichever of its views is shown. */
export function SessionFrame({
  id,
  children,
}: {
  id: string;
  children(watched: WatchedSession): ReactNode;
}) {
  const links = useSessionLinks();
  const askingAgain = useMatch(links.again(id));
  const lock = useContext(LockOut);
  const query = useSession(id);
  const { value: session, failure, refresh, replace } = query;

  // The notice of the lock stands above.
  if (lock && failure?.code === 'locked') return null;
  if (!session)
    return failure?.code === 'not-allowed' || failure?.code === 'not-found' ? (
      <Unseen failure={failure} />
    ) : (
      <LoadStatus what="session" of={query} />
    );

  // A terminal reports its own connection, and must not be pushed about while it does.
  const stale = failure && !session.actions.includes('attach');
  return (
    <Flex direction="column" gap="3">
      <Flex justify="between" align="baseline" gap="3">
        <Inline>
          <Text as="h2" variant="title-small" weight="bold">
            {titleOf(session)}
          </Text>
          {!askingAgain && (
            <>
              <StatePill state={session.state} />
              <Marks session={session} />
            </>
          )}
        </Inline>
        <Link href={links.list} style={{ flex: 'none' }}>
          All sessions
        </Link>
      </Flex>
      {stale && (
        <Notice status="warning" title="This page may be out of date">
          {failure.message}
        </Notice>
      )}
      {children({ session, refresh, replace })}
    </Flex>
  );
}
