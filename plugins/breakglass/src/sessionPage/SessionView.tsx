import { useApi } from '@backstage/core-plugin-api';
import { Flex } from '@backstage/ui';
import {
  isFinal,
  sessionStates,
  waitingStates,
} from '@tower/plugin-breakglass-common/internal';
import { useRef, useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useAttempt } from '../api/useAttempt';
import { ApprovalCard } from '../approvals/ApprovalCard';
import { useDecision } from '../approvals/useDecision';
import { AttemptFailure } from '../display/AttemptFailure';
import { Columns, Halves, Panel } from '../display/layout';
import { ActivityPanel } from '../evidence/ActivityPanel';
import { EvidencePanel } from '../evidence/EvidencePanel';
import { ReviewPanel } from '../glass/ReviewPanel';
import { glassFailed, useGlassBreaker } from '../glass/useGlassBreaker';
import { AskForMore } from '../more/AskForMore';
import { FollowUpNotice } from '../more/FollowUpNotice';
import { useFollowUp } from '../more/useFollowUp';
import { useAttestation } from '../proof/useAttestation';
import { ActionFailure, notDone } from '../sessions/ActionFailure';
import { shortName } from '../sessions/names';
import { SessionDetails } from '../sessions/SessionDetails';
import { SessionTable } from '../sessions/SessionTable';
import { TermsPanel } from '../sessions/TermsPanel';
import type { WatchedSession } from '../sessions/useSession';
import { useSessionAction } from '../sessions/useSessionAction';
import { useStartOnArrival } from '../sessions/useStartOnArrival';
import { estimateSize } from '../terminal/screen';
import { SessionTerminal } from '../terminal/SessionTerminal';
import { InUse } from './InUse';
import { LogPanel, opensWithLog } from './LogPanel';
import { Outcome } from './Outcome';
import { StartProgress } from './StartProgress';
import { Timeline } from './Timeline';
import { TransferPanel } from './TransferPanel';
import { hasOwnClient, UsedElsewhere } from './UsedElsewhere';
import { Waiting } from './Waiting';

/** A session's page, which changes with its state. */
export function SessionView(watched: WatchedSession) {
  const { session, refresh } = watched;
  const api = useApi(breakglassApiRef);
  const actions = useSessionAction(watched);
  const breaker = useGlassBreaker();
  const page = useRef<HTMLDivElement>(null);

  const starting = useAttempt();
  const [isWantedHere, setWantedHere] = useState(false);
  const startHere = (id: string) =>
    api.start(id, estimateSize(page.current?.clientWidth ?? 0));
  const start = () => {
    setWantedHere(true);
    return actions.run('start', () => startHere(session.id));
  };
  const pressStart = () => starting.run(start);
  useStartOnArrival(pressStart);
  const attestation = useAttestation(session, actions, () => {
    if (!hasOwnClient(session)) pressStart();
  });
  const deciding = useDecision(session, actions);
  const followUp = useFollowUp(session);

  function stage() {
    if (
      session.state === 'starting' ||
      (session.state === 'approved' && starting.pending)
    ) {
      return <StartProgress session={session} actions={actions} />;
    }
    if (waitingStates.includes(session.state))
      return (
        <Waiting
          session={session}
          actions={actions}
          breaker={breaker}
          attestation={attestation}
          start={{ attempt: starting, onAction: start, failed: notDone.start }}
        />
      );
    if (session.state !== 'active') return <Outcome session={session} />;
    if (!session.actions.includes('attach'))
      return <InUse session={session} actions={actions} />;
    return (
      <>
        {hasOwnClient(session) && !isWantedHere ? (
          <UsedElsewhere
            session={session}
            actions={actions}
            onOpen={() => setWantedHere(true)}
          />
        ) : (
          <SessionTerminal
            session={session}
            actions={actions}
            askForMore={props => (
              <AskForMore session={session} followUp={followUp} {...props} />
            )}
            isUnderNotice={followUp.id !== undefined}
            onEnded={refresh}
            isShort={opensWithLog(session)}
          />
        )}
        <TransferPanel session={session} />
        <LogPanel session={session} />
      </>
    );
  }

  return (
    <Flex ref={page} direction="column" gap="4">
      <ActionFailure session={session} actions={actions} />
      {session.state !== 'requested' && (
        <AttemptFailure title={glassFailed} attempt={breaker.attempt} />
      )}
      {followUp.id && !(session.replacedBy && isFinal(session.state)) && (
        <FollowUpNotice
          key={followUp.id}
          id={followUp.id}
          startsAtOnce={followUp.startsAtOnce}
          start={startHere}
        />
      )}
      {deciding.stage !== 'none' ? (
        <>
          <ApprovalCard session={session} deciding={deciding} />
          <Halves>
            <Panel title={`Recent sessions of ${shortName(session.requester)}`}>
              <SessionTable
                narrow
                pageSize={5}
                filter={{
                  requester: session.requester,
                  state: sessionStates.filter(isFinal),
                }}
                empty="None that you may see."
              />
            </Panel>
            <Timeline session={session} />
          </Halves>
        </>
      ) : (
        <>
          {stage()}
          <ActivityPanel session={session} />
          <ReviewPanel session={session} actions={actions} />
          <EvidencePanel watched={watched} />
          <Columns>
            <SessionDetails session={session} />
            <TermsPanel
              title={isFinal(session.state) ? 'What was asked for' : undefined}
              terms={session}
              notices={session.notices}
            />
          </Columns>
          <Timeline session={session} />
        </>
      )}
    </Flex>
  );
}
