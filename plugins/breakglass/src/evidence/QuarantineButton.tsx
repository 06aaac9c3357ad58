import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { ActionDialog } from '../display/ActionDialog';
import { NoteField } from '../display/NoteField';
import type { WatchedSession } from '../sessions/useSession';

export function QuarantineButton({
  watched: { session, replace },
}: {
  watched: WatchedSession;
}) {
  const api = useApi(breakglassApiRef);
  const [reason, setReason] = useState('');
  return (
    <ActionDialog
      trigger={{ children: 'Quarantine', destructive: true }}
      isWithdrawn={!session.actions.includes('quarantine')}
      title="Quarantine this recording?"
      yes="Quarantine it"
      failed="It was not quarantined"
      onAction={() => api.quarantine(session.id, { reason }).then(replace)}
    >
      <Text as="p">
        Only admins will be able to open it, and search will no longer find it.
        This cannot be undone.
      </Text>
      <Text as="p">
        The recording itself does not change, and someone may have seen it
        already. Change any secret that it caught.
      </Text>
      {session.state === 'active' && (
        <Text as="p">
          The session goes on, and the rest of it is quarantined too.
        </Text>
      )}
      <NoteField
        label="Reason"
        description="Whoever may see the session sees this, so leave the secret out."
        value={reason}
        onChange={setReason}
        ifBlank="Say why."
      />
    </ActionDialog>
  );
}
