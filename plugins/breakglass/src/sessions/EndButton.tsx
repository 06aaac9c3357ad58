import { useApi } from '@backstage/core-plugin-api';
import { Checkbox, Text } from '@backstage/ui';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useMe } from '../api/useMe';
import { ActionDialog } from '../display/ActionDialog';
import { notDone } from './ActionFailure';
import { shortName } from './names';
import type { SessionActions } from './useSessionAction';

export function EndButton({
  session,
  actions,
  className,
  onClosed,
}: {
  session: Session;
  actions: SessionActions;
  className?: string;
  /** For a terminal to take the focus back. */
  onClosed?(): void;
}) {
  const api = useApi(breakglassApiRef);
  const own = useMe() === session.requester;
  const requester = shortName(session.requester);
  const [restart, setRestart] = useState(true);
  const end = () =>
    actions.run('end', () => api.end(session.id, restart ? {} : { restart }));

  return (
    <ActionDialog
      trigger={{ children: 'End', className }}
      title={own ? 'End this session?' : `End ${requester}'s session?`}
      yes="End session"
      no="Keep it open"
      failed={notDone.end}
      onAction={end}
      onClosed={onClosed}
    >
      <Text as="p">
        The shell stops, with everything that it started.
        {!own &&
          ` ${requester} gets no warning, and your name goes on the timeline.`}
      </Text>
      {own && session.restart && (
        <Checkbox isSelected={restart} onChange={setRestart}>
          Restart the pod
        </Checkbox>
      )}
      <Text as="p" color="secondary">
        {describeAftermath(session, session.restart && restart)}
      </Text>
    </ActionDialog>
  );
}

function describeAftermath({ mode, pod }: Session, restart: boolean): string {
  if (mode === 'copy') return `The copy is deleted. ${pod} is not touched.`;
  return restart
    ? `${pod} is evicted and replaced, because a debug container cannot be removed from a pod. It is kept if a disruption budget forbids that, or it is otherwise unsafe.`
    : `${pod} keeps running, with the stopped debug container listed in it.`;
}
