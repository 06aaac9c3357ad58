import { Text } from '@backstage/ui';
import { RiAlarmWarningLine } from '@remixicon/react';
import type {
  SessionRequest,
  Targets,
} from '@tower/plugin-breakglass-common/internal';
import { ActionDialog } from '../display/ActionDialog';
import { Notice } from '../display/Notice';
import { shortName, titleOf } from '../sessions/names';
import { useOpenSession } from '../sessions/useOpenSession';
import { glassFailed, type GlassBreaker } from './useGlassBreaker';

interface BreakGlassButtonProps {
  glass: NonNullable<Targets['glass']>;
  request: SessionRequest;
  breaker: GlassBreaker;
  isDisabled?: boolean;
  /** False keeps the confirmation shut. */
  validate?(): boolean;
}

export function BreakGlassButton({
  glass,
  request,
  breaker,
  isDisabled,
  validate,
}: BreakGlassButtonProps) {
  const { value, failure } = useOpenSession();
  const open = value?.items[0];
  const unanswered = open?.state === 'unproved' || open?.state === 'requested';
  const waiting = unanswered ? open : undefined;
  // The server would sound the alarm, and only then refuse.
  const blocking = waiting ? undefined : open;

  return (
    <ActionDialog
      trigger={{
        children: 'Break the glass',
        destructive: true,
        iconStart: <RiAlarmWarningLine />,
        isDisabled,
      }}
      mayOpen={validate}
      title="Break the glass?"
      yes="Alert everyone and start"
      failed={glassFailed}
      isDisabled={Boolean(blocking) || !(value ?? failure)}
      attempt={breaker.attempt}
      onAction={() => breaker.send(request)}
    >
      <Text as="p">
        You start a session on {shortName(request.entityRef)} in{' '}
        {request.namespace} with nobody's approval.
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
      {waiting && (
        <Text as="p">
          Your waiting request on {titleOf(waiting)} is cancelled.
        </Text>
      )}
      {request.mode === 'live' && (
        <Text as="p">
          Anyone's unanswered request for a live session on {request.pod} is
          cancelled.
        </Text>
      )}
      {blocking && (
        <Notice
          status="warning"
          title={`You have an open session on ${titleOf(blocking)}`}
        >
          End or cancel it first. You can have one open at a time.
        </Notice>
      )}
    </ActionDialog>
  );
}
