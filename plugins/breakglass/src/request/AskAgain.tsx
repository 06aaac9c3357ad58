import { Link, Text } from '@backstage/ui';
import {
  modes,
  type Session,
  type Targets,
} from '@tower/plugin-breakglass-common/internal';
import { useContext, useState } from 'react';
import { useSearchParams } from 'react-router-dom';
import { LockOut } from '../api/lockOut';
import { DecisionNotice } from '../approvals/DecisionNotice';
import { Notice } from '../display/Notice';
import { useSessionLinks } from '../sessions/useSessionLinks';
import { choose, draftFrom } from './draft';
import { RequestForm } from './RequestForm';
import { WithTargets } from './WithTargets';

export function AskAgain({ session }: { session: Session }) {
  const links = useSessionLinks();
  if (useContext(LockOut)) return null;
  return (
    <>
      <Text as="p" color="secondary">
        A new request, filled in from{' '}
        <Link href={links.session(session.id)}>this session</Link>. Add whatever
        it lacked.
      </Text>
      {session.state === 'denied' && (
        <DecisionNotice decision={session.decision} />
      )}
      {session.error && (
        <Notice status="warning" title="What stopped it last time">
          {session.error.message}
        </Notice>
      )}
      <WithTargets entityRef={session.entityRef}>
        {(targets, refresh) => (
          <FilledForm session={session} targets={targets} onRefused={refresh} />
        )}
      </WithTargets>
    </>
  );
}

/** A live session's pod is mostly gone by now. Its successor is chosen before the form is first seen, and never later. */
function FilledForm({
  session,
  targets,
  onRefused,
}: {
  session: Session;
  targets: Targets;
  onRefused(): void;
}) {
  const [search] = useSearchParams();
  const [initial] = useState(() => {
    const draft = draftFrom(
      session,
      modes.find(mode => mode === search.get('mode')),
    );
    const { pod, successor } = choose(draft, targets.environments);
    return { ...draft, pod: pod ?? successor ?? draft.pod };
  });
  return (
    <>
      {initial.pod?.name !== session.pod && (
        <Notice
          status="info"
          title={`${session.pod} is gone, so the form starts from ${initial.pod?.name}, of the same workload`}
        />
      )}
      <RequestForm
        entityRef={session.entityRef}
        targets={targets}
        initial={initial}
        onRefused={onRefused}
      />
    </>
  );
}
