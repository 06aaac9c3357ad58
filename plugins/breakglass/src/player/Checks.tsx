import { Text } from '@backstage/ui';
import { listed } from '@tower/plugin-breakglass-common/internal';
import { useId, type ReactNode } from 'react';
import { ActionButton } from '../display/ActionButton';
import { Aside, Inline, Mono, Surface } from '../display/layout';
import { Notice } from '../display/Notice';
import { Pill, type Tone } from '../display/Pill';
import styles from './player.module.css';
import type { Verdict } from './verdicts';

const looks: Record<Verdict['status'], [Tone, string]> = {
  passed: ['success', 'Passed'],
  partial: ['info', 'Partly checked'],
  unchecked: ['warning', 'Not checked'],
  failed: ['danger', 'Failed'],
};

interface ChecksProps {
  hash: Verdict;
  signature: Verdict;
  log: Verdict;
  /** While the whole file is being hashed: how much of it, from 0 to 1. */
  progress?: number;
  checkWhole(): Promise<void>;
}

export function Checks({
  hash,
  signature,
  log,
  progress,
  checkWhole,
}: ChecksProps) {
  const failed = Object.entries({ hash, signature, 'log inclusion': log })
    .filter(([, { status }]) => status === 'failed')
    .map(([name]) => name);
  const open = hash.status === 'partial' || hash.status === 'unchecked';

  return (
    <>
      {failed.length > 0 && (
        <Notice
          status="danger"
          title={`The ${listed(failed)} check${failed.length > 1 ? 's' : ''} failed`}
        >
          Do not rely on what this page shows, and tell an admin.
        </Notice>
      )}
      <Surface className={styles.checks}>
        <CheckItem name="Hash" verdict={hash}>
          {open && (
            <Inline>
              <ActionButton
                variant="secondary"
                failed="The whole file was not checked"
                isDisabled={progress !== undefined}
                onAction={checkWhole}
              >
                Check the whole file
              </ActionButton>
              {progress !== undefined && (
                <Text variant="body-small">
                  Checking: {Math.floor(progress * 100)}%
                </Text>
              )}
            </Inline>
          )}
        </CheckItem>
        <CheckItem name="Signature" verdict={signature} />
        <CheckItem name="Log inclusion" verdict={log} />
        <Aside>
          Your browser makes these checks, but this page and the keys come from
          the portal. <Mono>breakglass verify</Mono> is the independent check.
        </Aside>
      </Surface>
    </>
  );
}

function CheckItem({
  name,
  verdict: { status, text },
  children,
}: {
  name: string;
  verdict: Verdict;
  children?: ReactNode;
}) {
  const id = useId();
  const [tone, word] = looks[status];
  return (
    <div role="group" aria-labelledby={id} className={styles.check}>
      <Inline>
        <Text id={id} weight="bold">
          {name}
        </Text>
        <Pill tone={tone}>{word}</Pill>
      </Inline>
      <Text as="p" variant="body-small">
        {text}
      </Text>
      {children}
    </div>
  );
}
