import { Button } from '@backstage/ui';
import { useEffect, useRef } from 'react';
import type { Attempt } from '../api/useAttempt';
import styles from './display.module.css';
import { Notice } from './Notice';

/** Why a button did not work. In a row of buttons it takes a line of its own, below them. */
export function AttemptFailure({
  title,
  attempt: { failure, dismiss },
}: {
  title: string;
  attempt: Pick<Attempt, 'failure' | 'dismiss'>;
}) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    element.current?.scrollIntoView({ block: 'nearest' });
  }, [failure]);

  if (!failure) return null;
  return (
    <div ref={element} className={styles.failure}>
      <Notice
        status="danger"
        title={title}
        action={
          <Button variant="secondary" onPress={dismiss}>
            Dismiss
          </Button>
        }
      >
        {failure.message}
      </Notice>
    </div>
  );
}
