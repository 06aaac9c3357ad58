import { Text } from '@backstage/ui';
import {
  termsOf,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { useTargets } from '../api/useTargets';
import { Inline } from '../display/layout';
import { BreakGlassButton } from '../glass/BreakGlassButton';
import type { GlassBreaker } from '../glass/useGlassBreaker';
import { placeOf } from '../sessions/names';
import { useOpenSessions } from '../sessions/useOpenSessions';
import { ApproversNotice } from './ApproversNotice';

/** For a requester who waits: whether anyone can answer, and the way round for those who have one. */
export function NoAnswer({
  session,
  breaker,
}: {
  session: Session;
  breaker: GlassBreaker;
}) {
  const { entityRef, cluster, namespace, pod, container, reason, incidentUrl } =
    session;
  const targets = useTargets(entityRef).value;
  const environment = targets?.environments.find(
    each => placeOf(each) === placeOf(session),
  );
  // It may have ended while this one waited.
  const replaced = useOpenSessions().value?.items.find(
    ({ id }) => id === session.replaces,
  );
  return (
    <>
      <ApproversNotice approvers={environment?.approvers} />
      {targets?.glass && environment && (
        <Inline>
          <Text>Nobody answers, and it cannot wait?</Text>
          <BreakGlassButton
            glass={targets.glass}
            sessionsPerPerson={targets.sessionsPerPerson}
            breaker={breaker}
            request={{
              entityRef,
              cluster,
              namespace,
              pod,
              container,
              reason,
              incidentUrl,
              replaces: replaced?.id,
              ...termsOf(session),
            }}
          />
        </Inline>
      )}
    </>
  );
}
