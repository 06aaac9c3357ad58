import { Alert, Button, Flex, Skeleton } from '@backstage/ui';
import type { Failure } from '@tower/plugin-breakglass-common/internal';
import type { ReactNode } from 'react';
import type { ApiQuery } from '../api/useApiQuery';
import styles from './display.module.css';
import type { Tone } from './Pill';

interface NoticeProps {
  status: Exclude<Tone, 'neutral'>;
  title: ReactNode;
  children?: ReactNode;
  action?: ReactNode;
  isPending?: boolean;
}

/** An alert that screen readers announce, and whose action wraps on a narrow screen. */
export function Notice({ children, action, ...props }: NoticeProps) {
  return (
    <Alert
      {...props}
      icon
      role={props.status === 'danger' ? 'alert' : 'status'}
      className={styles.notice}
      description={children}
      customActions={action}
    />
  );
}

export function FailureNotice({
  title,
  failure,
  onRetry,
}: {
  title: string;
  failure: Failure;
  onRetry?: () => void;
}) {
  return (
    <Notice
      status="danger"
      title={title}
      action={
        onRetry && (
          <Button variant="secondary" onPress={onRetry}>
            Try again
          </Button>
        )
      }
    >
      {failure.message}
    </Notice>
  );
}

export function Loading({ what }: { what: string }) {
  return (
    <Flex
      direction="column"
      gap="3"
      role="progressbar"
      aria-label={`Loading ${what}`}
    >
      <Skeleton width="40%" height={24} />
      <Skeleton width="100%" height={72} />
    </Flex>
  );
}

/** What stands above a value that is being loaded: a placeholder, or why the last attempt failed. */
export function LoadStatus({
  what,
  of: { value, failure, refresh },
}: {
  /** Without its article. */
  what: string;
  of: ApiQuery<unknown>;
}) {
  if (failure)
    return (
      <FailureNotice
        title={`The ${what} could not be loaded`}
        failure={failure}
        onRetry={refresh}
      />
    );
  return value === undefined ? <Loading what={`the ${what}`} /> : null;
}
