import { EntityRefLink } from '@backstage/plugin-catalog-react';
import { Link } from '@backstage/ui';
import {
  describeVerdict,
  incidentUrlSchema,
  viaText,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { Fact, Facts, Panel } from '../display/layout';
import { formatDuration, formatMoment, secondsBetween } from '../display/time';
import { describeProof } from './describeProof';
import { podOf, shortName } from './names';
import { useSessionLinks } from './useSessionLinks';

export function SessionDetails({ session }: { session: Session }) {
  return (
    <Panel title="Details">
      <SessionFacts session={session} />
    </Panel>
  );
}

export function SessionFacts({ session }: { session: Session }) {
  const { startedAt, endedAt, decision, replaces, replacedBy } = session;
  const links = useSessionLinks();
  const incident = incidentUrlSchema.safeParse(session.incidentUrl).data;
  return (
    <Facts>
      <Fact name="Reason">{session.reason}</Fact>
      <Fact name="Incident">
        {incident && (
          <Link href={incident} target="_blank" rel="noopener noreferrer">
            {incident}
          </Link>
        )}
      </Fact>
      <Fact name="Requested">
        by {shortName(session.requester)}, {formatMoment(session.createdAt)}
      </Fact>
      <Fact name="How">{session.via && viaText[session.via]}</Fact>
      <Fact name={decision?.approved ? 'Approved' : 'Denied'}>
        {decision &&
          `by ${shortName(decision.by)}, ${formatMoment(decision.at)}`}
      </Fact>
      <Fact name="Component">
        <EntityRefLink entityRef={session.entityRef} hideIcon />
      </Fact>
      <Fact name="Namespace">
        {session.namespace}, in cluster {session.cluster}
      </Fact>
      <Fact name="Pod">
        {podOf(session)}, container {session.container}
      </Fact>
      <Fact name="In place of">
        {session.askedPod && `${session.askedPod}, which was gone by the start`}
      </Fact>
      <Fact name="Image">{session.image}</Fact>
      <Fact name="App's user">{session.foundUser}</Fact>
      <Fact name="Tier">
        {session.tierReason}
        {session.tierEnforcedBy === 'portal' &&
          ' Only the portal enforces this.'}
      </Fact>
      <Fact name="Proof">{describeProof(session)}</Fact>
      <Fact name="Hooks">
        {session.verdicts?.map(describeVerdict).join('\n')}
      </Fact>
      <Fact name="Replaces">
        {replaces && (
          <Link href={links.session(replaces)}>The session before</Link>
        )}
      </Fact>
      <Fact name="Replaced by">
        {replacedBy && (
          <Link href={links.session(replacedBy)}>The session after</Link>
        )}
      </Fact>
      <Fact name="Asked for">
        {session.minutes} minutes
        {!endedAt && ', which the requester can extend once'}
      </Fact>
      <Fact name="Started">{startedAt && formatMoment(startedAt)}</Fact>
      <Fact name="Lasted">
        {startedAt &&
          endedAt &&
          formatDuration(secondsBetween(startedAt, endedAt))}
      </Fact>
      <Fact name="Session id">{session.id}</Fact>
    </Facts>
  );
}
