import { useApi } from '@backstage/core-plugin-api';
import { Flex, Text } from '@backstage/ui';
import { failureOf, type Lock } from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from '../api/BreakglassApi';
import { liveList, useApiQuery } from '../api/useApiQuery';
import { ActionDialog } from '../display/ActionDialog';
import { Inline, Panel, Rows, Verbatim } from '../display/layout';
import { FailureNotice } from '../display/Notice';
import { formatMoment } from '../display/time';
import { shortName } from '../sessions/names';
import { AddLock } from './AddLock';

/** Shown to admins only, whom it knows by the server's answer. */
export function LocksPanel() {
  const api = useApi(breakglassApiRef);
  const {
    value: locks,
    failure,
    refresh,
  } = useApiQuery({ key: ['locks'], load: () => api.locks(), ...liveList });
  if (!locks || failure?.code === 'not-allowed') return null;

  async function lift({ id }: Lock) {
    await api.unlock(id).catch(error => {
      // Another admin was quicker, so it is lifted all the same.
      if (failureOf(error).code !== 'not-found') throw error;
    });
    refresh();
  }

  return (
    <Panel title="Locks">
      {failure && (
        <FailureNotice
          title="The locks may be out of date"
          failure={failure}
          onRetry={refresh}
        />
      )}
      {locks.length === 0 ? (
        <Text as="p" color="secondary">
          Nothing is locked. A lock on a user, an app or a cluster ends its
          sessions and refuses new ones.
        </Text>
      ) : (
        <Rows>
          {locks.map(lock => (
            <li key={lock.id}>
              <Flex direction="column" gap="1">
                <Text weight="bold">The {nameOf(lock)}</Text>
                <Text>
                  <Verbatim>{lock.reason}</Verbatim>
                </Text>
                <Text variant="body-small" color="secondary">
                  Locked by {shortName(lock.lockedBy)},{' '}
                  {formatMoment(lock.lockedAt)}
                </Text>
              </Flex>
              <ActionDialog
                trigger={{
                  children: 'Lift',
                  'aria-label': `Lift the lock on the ${nameOf(lock)}`,
                }}
                title="Lift this lock?"
                yes="Lift the lock"
                no="Keep it"
                failed="The lock was not lifted"
                onAction={() => lift(lock)}
              >
                <Text as="p">The {nameOf(lock)} can have sessions again.</Text>
              </ActionDialog>
            </li>
          ))}
        </Rows>
      )}
      <Inline>
        <AddLock onAdded={refresh} />
      </Inline>
    </Panel>
  );
}

function nameOf({ kind, target }: Lock): string {
  return `${kind} ${kind === 'cluster' ? target : shortName(target)}`;
}
