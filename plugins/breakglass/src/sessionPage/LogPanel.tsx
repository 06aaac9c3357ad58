import { useApi } from '@backstage/core-plugin-api';
import { Flex, Text } from '@backstage/ui';
import type {
  LogsQuery,
  Session,
} from '@tower/plugin-breakglass-common/internal';
import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery, type ApiQuery } from '../api/useApiQuery';
import { Aside, Halves, Panel } from '../display/layout';
import { LoadStatus, Notice } from '../display/Notice';
import { SinglePressButton } from '../display/SinglePressButton';
import styles from './sessionPage.module.css';

/** Whoever looks into a crash wants the log first. For others it waits to be asked for, since each read is audited. */
export function opensWithLog({ hold, processAccess, appStopped }: Session) {
  return (hold && processAccess) || appStopped !== undefined;
}

export function LogPanel({ session }: { session: Session }) {
  const [reads, setReads] = useState(0);
  const isOpen = reads > 0 || opensWithLog(session);
  return (
    <Panel
      title={`Log of ${session.container}`}
      badge={
        <SinglePressButton
          variant="secondary"
          onPress={() => setReads(reads + 1)}
        >
          {isOpen ? 'Read it again' : 'Show the log'}
        </SinglePressButton>
      }
    >
      {session.appStopped && (
        <Notice status="warning" title="The app is not running in the copy">
          {session.appStopped}
        </Notice>
      )}
      {isOpen && <Logs session={session} reads={reads} />}
      <Aside>
        A long log is cut to its end. Each read is in the audit trail, and the
        text is not in the recording.
      </Aside>
    </Panel>
  );
}

function Logs({ session, reads }: { session: Session; reads: number }) {
  const api = useApi(breakglassApiRef);
  const { id, mode, hold, appStopped } = session;
  const runsInCopy = mode === 'copy' && !hold;
  const optionsOf = (query: LogsQuery) => ({
    // An app that has just stopped has last words.
    key: ['logs', id, query, reads, runsInCopy && Boolean(appStopped)],
    load: () => api.logs(id, query),
  });
  const first = useApiQuery(optionsOf(runsInCopy ? { pod: 'copy' } : {}));
  const second = useApiQuery(
    optionsOf(runsInCopy ? { pod: 'original' } : { previous: true }),
  );
  return (
    <Halves>
      <Log title={runsInCopy ? 'In the copy' : 'Latest run'} log={first} />
      <Log
        title={runsInCopy ? 'In the original' : 'Before its last restart'}
        log={second}
        isRepeat={Boolean(second.value) && second.value === first.value}
      />
    </Halves>
  );
}

function Log({
  title,
  log,
  isRepeat,
}: {
  title: string;
  log: ApiQuery<string>;
  /** As it is while a container waits to restart. */
  isRepeat?: boolean;
}) {
  return (
    <Flex direction="column" gap="1">
      <Text as="h4" variant="body-small" weight="bold">
        {title}
      </Text>
      {log.failure?.code === 'not-found' ? (
        <Aside>{log.failure.message}</Aside>
      ) : (
        <LoadStatus what="log" of={log} />
      )}
      {log.value === '' && <Aside>It has printed nothing.</Aside>}
      {isRepeat && <Aside>It is the same text.</Aside>}
      {log.value && !isRepeat && <LogText title={title} text={log.value} />}
    </Flex>
  );
}

// eslint-disable-next-line no-control-regex -- Many apps colour their logs.
const colours = /\x1b\[[\d;]*m/g;

function LogText({ title, text }: { title: string; text: string }) {
  const element = useRef<HTMLPreElement>(null);
  const plain = useMemo(() => text.replace(colours, ''), [text]);
  useLayoutEffect(() => {
    element.current!.scrollTop = element.current!.scrollHeight;
  }, [plain]);
  return (
    <pre
      ref={element}
      role="group"
      aria-label={title}
      // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, also by keyboard.
      tabIndex={0}
      dir="ltr"
      className={styles.log}
    >
      {plain}
    </pre>
  );
}
