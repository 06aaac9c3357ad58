import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import { RiAlarmWarningLine } from '@remixicon/react';
import {
  blockerOfRequest,
  BreakglassError,
  waitsForPerson,
  type SessionRequest,
  type Targets,
} from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import useAsyncFn from 'react-use/esm/useAsyncFn';
import { breakglassApiRef } from '../api/BreakglassApi';
import { ActionDialog } from '../display/ActionDialog';
import { Notice } from '../display/Notice';
import { placeOf, shortName, titleOf } from '../sessions/names';
import { PodGoneNotice } from '../sessions/PodGoneNotice';
import { useOpenSessions } from '../sessions/useOpenSessions';
import { findObstacle } from './findObstacle';
import { glassFailed, type GlassBreaker } from './useGlassBreaker';

interface BreakGlassButtonProps {
  glass: NonNullable<Targets['glass']>;
  sessionsPerPerson: number;
  request: SessionRequest;
  breaker: GlassBreaker;
  isDisabled?: boolean;
  /** False keeps the confirmation shut. */
  validate?(): boolean;
}

export function BreakGlassButton({
  glass,
  sessionsPerPerson,
  request: asked,
  breaker,
  isDisabled,
  validate = () => true,
}: BreakGlassButtonProps) {
  const api = useApi(breakglassApiRef);
  const [successor, setSuccessor] = useState<string>();
  const request = { ...asked, pod: successor ?? asked.pod };
  const [{ value: obstacle, loading }, check] = useAsyncFn(findObstacle);
  const { value, failure } = useOpenSessions();
  const open = value?.items ?? [];
  const cancelled = open.filter(
    each => waitsForPerson(each) && placeOf(each) === placeOf(request),
  );
  // The server would sound the alarm, and only then refuse.
  const blocking = blockerOfRequest(
    { ...request, startsAtOnce: true },
    open.filter(each => !cancelled.includes(each)),
    sessionsPerPerson,
  );

  function turnTo(pod?: string) {
    setSuccessor(pod);
    check(api, { ...asked, pod: pod ?? asked.pod });
  }

  function mayOpen() {
    const isValid = validate();
    if (isValid) turnTo(undefined);
    return isValid;
  }

  async function breakGlass() {
    // The pod may have gone while the dialog was being read.
    const found = await check(api, request);
    if (found)
      throw new BreakglassError(
        'target-changed',
        'Nobody was alerted, because the session would have been refused.',
      );
    await breaker.send(request);
  }

  return (
    <ActionDialog
      trigger={{
        children: 'Break the glass',
        destructive: true,
        iconStart: <RiAlarmWarningLine />,
        isDisabled,
      }}
      mayOpen={mayOpen}
      title="Break the glass?"
      yes="Alert everyone and start"
      failed={glassFailed}
      isDisabled={
        Boolean(blocking ?? obstacle) ||
        !(value ?? failure) ||
        (loading && !breaker.attempt.pending)
      }
      attempt={breaker.attempt}
      onAction={breakGlass}
    >
      {!loading && obstacle?.kind === 'gone' && (
        <PodGoneNotice
          pod={request.pod}
          successor={obstacle.successor}
          onAccept={turnTo}
        />
      )}
      {!loading && obstacle?.kind === 'refused' && (
        <Notice status="warning" title="This would be refused">
          {obstacle.message}
        </Notice>
      )}
      <Text as="p">
        You start a session on {shortName(request.entityRef)} in{' '}
        {request.namespace} with nobody's approval:{' '}
        {request.mode === 'live' ? 'live in' : 'a copy of'}{' '}
        <strong>{request.pod}</strong>.
      </Text>
      <Text as="p">
        <strong>Everyone hears of it.</strong> Every user of this portal gets a
        critical notification with your name and your reason
        {glass.webhook && ', and so does the alert webhook'}. That happens
        first, even if the session then fails to start.
      </Text>
      <Text as="p">
        <strong>A review follows.</strong> Another owner or admin must play the
        recording and give a verdict.
      </Text>
      {cancelled.map(each => (
        <Text as="p" key={each.id}>
          Your waiting request on {titleOf(each)} is cancelled.
        </Text>
      ))}
      {request.mode === 'live' && (
        <Text as="p">
          Anyone's unanswered request for a live session on {request.pod} is
          cancelled.
        </Text>
      )}
      {blocking && (
        <Notice
          status="warning"
          title={`You have an open session on ${titleOf(blocking.session)}`}
        >
          {blocking.message}
        </Notice>
      )}
    </ActionDialog>
  );
}
