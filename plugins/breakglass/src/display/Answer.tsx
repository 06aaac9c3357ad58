import { Button } from '@backstage/ui';
import { useEffect, useRef, type ReactNode } from 'react';
import styles from './display.module.css';
import { Notice } from './Notice';

interface AnswerProps {
  status: 'warning' | 'danger';
  title: string;
  /** The words on the button that puts it away. */
  dismiss?: string;
  onDismiss(): void;
  children: ReactNode;
}

/** A notice that answers a press, and so brings itself into view. In a row of buttons it takes a line of its own, below them. */
export function Answer({
  dismiss = 'Dismiss',
  onDismiss,
  ...notice
}: AnswerProps) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    element.current?.scrollIntoView({ block: 'nearest' });
  }, []);
  return (
    <div ref={element} className={styles.failure}>
      <Notice
        {...notice}
        action={
          <Button variant="secondary" onPress={onDismiss}>
            {dismiss}
          </Button>
        }
      />
    </div>
  );
}
