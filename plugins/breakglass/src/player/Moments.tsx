import { useApi } from '@backstage/core-plugin-api';
import { Tab, TabList, TabPanel, Tabs } from '@backstage/ui';
import { useMemo } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { ActionButton } from '../display/ActionButton';
import { Aside, Inline, Surface } from '../display/layout';
import { FailureNotice, Loading } from '../display/Notice';
import { formatDuration } from '../display/time';
import { JumpList } from './JumpList';
import type { Reel } from './Playback';
import styles from './player.module.css';
import { useKeystrokes } from './useKeystrokes';

interface Jumps {
  position: number;
  onJump(seconds: number): void;
}

/** What was typed, beside the player. */
export function Moments({
  sessionId,
  reel,
  ...jumps
}: Jumps & { sessionId: string; reel: Reel }) {
  return (
    <Surface className={styles.moments}>
      <Tabs className={styles.tabs}>
        <TabList aria-label="What was typed">
          <Tab id="commands">Commands</Tab>
          <Tab id="keystrokes">Keystrokes</Tab>
        </TabList>
        <TabPanel id="commands" className={styles.tab}>
          <CommandList sessionId={sessionId} {...jumps} />
        </TabPanel>
        <TabPanel id="keystrokes" className={styles.tab}>
          <KeystrokeList reel={reel} {...jumps} />
        </TabPanel>
      </Tabs>
    </Surface>
  );
}

function CommandList({ sessionId, ...jumps }: Jumps & { sessionId: string }) {
  const api = useApi(breakglassApiRef);
  const { value, failure } = useApiQuery({
    key: ['commands', sessionId],
    load: () => api.commands(sessionId),
  });
  const items = useMemo(
    () => value?.items.map(({ seconds, text }) => ({ seconds, content: text })),
    [value],
  );
  if (!items)
    return failure ? (
      <FailureNotice title="No commands to show" failure={failure} />
    ) : (
      <Loading what="the commands" />
    );
  return (
    <>
      <JumpList items={items} {...jumps} />
      <Aside>
        {items.length === 0 && 'No command was found. '}
        {value?.truncated && 'This list is not complete. '}
        Not verified: the server reads these from the screen, which the person
        at the shell can fake. The keystrokes are the record.
      </Aside>
    </>
  );
}

function KeystrokeList({ reel, ...jumps }: Jumps & { reel: Reel }) {
  const { lines, readUntil, attempt, readOn } = useKeystrokes(reel);
  const items = useMemo(
    () =>
      lines.map(({ time, typed }) => ({
        seconds: time,
        content: typed.map((each, index) =>
          'key' in each ? <kbd key={index}>{each.key}</kbd> : each.text,
        ),
      })),
    [lines],
  );
  return (
    <>
      <JumpList items={items} {...jumps} />
      {readUntil !== undefined && (
        <Inline>
          <ActionButton
            variant="secondary"
            failed="Reading stopped"
            attempt={attempt}
            onAction={readOn}
          >
            Read on from {formatDuration(readUntil)}
          </ActionButton>
        </Inline>
      )}
      <Aside>
        {readUntil === undefined && items.length === 0 && 'Nothing was typed. '}
        Read from the recording and hashed, like the screen. Passwords show here
        too.
      </Aside>
    </>
  );
}
