import { useApi } from '@backstage/core-plugin-api';
import { Text, TextAreaField } from '@backstage/ui';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { noteLength } from '../api/noteLength';
import { ActionDialog } from '../display/ActionDialog';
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
        The stored file does not change, and someone may have seen it already.
        Change any secret that it caught.
      </Text>
      <TextAreaField
        label="Reason"
        description="Whoever may see the session sees this, so leave the secret out."
        rows={2}
        maxLength={noteLength}
        value={reason}
        onChange={setReason}
        validate={text => (text.trim() ? undefined : 'Say why.')}
      />
    </ActionDialog>
  );
}
