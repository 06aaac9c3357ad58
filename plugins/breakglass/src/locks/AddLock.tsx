import { useApi } from '@backstage/core-plugin-api';
import { Radio, RadioGroup, Text, TextField } from '@backstage/ui';
import { RiLockLine } from '@remixicon/react';
import {
  lockKinds,
  type LockRequest,
} from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { ActionDialog } from '../display/ActionDialog';
import { NoteField } from '../display/NoteField';

type Kind = LockRequest['kind'];

const words: Record<Kind, { option: string; field: string }> = {
  user: { option: 'A user', field: 'User name' },
  app: { option: 'An app', field: 'Component name' },
  cluster: { option: 'A cluster', field: 'Cluster name' },
};

const blank: LockRequest = { kind: 'user', target: '', reason: '' };

export function AddLock({ onAdded }: { onAdded(): void }) {
  const api = useApi(breakglassApiRef);
  const [lock, setLock] = useState(blank);

  async function add() {
    await api.lock(lock);
    setLock(blank);
    onAdded();
  }

  return (
    <ActionDialog
      trigger={{ children: 'Add a lock', iconStart: <RiLockLine /> }}
      title="Add a lock"
      yes="Lock"
      failed="Nothing was locked"
      onAction={add}
    >
      <Text as="p">
        Its open sessions end at once, and new ones are refused until the lock
        is lifted.
      </Text>
      <RadioGroup
        label="What to lock"
        orientation="horizontal"
        value={lock.kind}
        onChange={kind => setLock({ ...lock, kind: kind as Kind })}
      >
        {lockKinds.map(kind => (
          <Radio key={kind} value={kind}>
            {words[kind].option}
          </Radio>
        ))}
      </RadioGroup>
      <TextField
        label={words[lock.kind].field}
        maxLength={253}
        value={lock.target}
        onChange={target => setLock({ ...lock, target })}
        validate={text => (text.trim() ? undefined : 'Give its name.')}
      />
      <NoteField
        label="Reason"
        description="Whoever is refused sees this."
        value={lock.reason}
        onChange={reason => setLock({ ...lock, reason })}
        ifBlank="Say why."
      />
    </ActionDialog>
  );
}
