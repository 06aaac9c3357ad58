import { useApi } from '@backstage/core-plugin-api';
import { Checkbox, Tab, TabList, TabPanel, Tabs } from '@backstage/ui';
import {
  describeActivity,
  type Manifest,
} from '@tower/plugin-breakglass-common/internal';
import { useMemo, useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { ActionButton } from '../display/ActionButton';
import { Aside, Inline, Surface } from '../display/layout';
import { FailureNotice, Loading } from '../display/Notice';
import { Pill } from '../display/Pill';
import { formatDuration } from '../display/time';
import { JumpList } from './JumpList';
import type { SegmentSource } from './Playback';
import styles from './player.module.css';
import { typedLines } from './typedLines';
import { useReadOn } from './useReadOn';

interface Jumps {
  position: number;
  onJump(seconds: number): void;
}

/** What was typed and what ran, beside the player. */
export function Moments({
  manifest,
  source,
  ...jumps
}: Jumps & { manifest: Manifest; source: SegmentSource }) {
  return (
    <Surface className={styles.moments}>
      <Tabs className={styles.tabs}>
        <TabList aria-label="What happened">
          <Tab id="commands">Commands</Tab>
          <Tab id="activity">Activity</Tab>
          <Tab id="keystrokes">Keystrokes</Tab>
        </TabList>
        <TabPanel id="commands" className={styles.tab}>
          <CommandList sessionId={manifest.sessionId} {...jumps} />
        </TabPanel>
        <TabPanel id="activity" className={styles.tab}>
          <ActivityList manifest={manifest} source={source} {...jumps} />
        </TabPanel>
        <TabPanel id="keystrokes" className={styles.tab}>
          <KeystrokeList source={source} {...jumps} />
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
        at the shell can fake. The activity and the keystrokes are the record.
      </Aside>
    </>
  );
}

function ActivityList({
  manifest: { activity, recording },
  source,
  ...jumps
}: Jumps & { manifest: Manifest; source: SegmentSource }) {
  const [onlyRefused, setOnlyRefused] = useState(false);
  const reading = useReadOn(
    source,
    part => part.activity,
    recording.segments.flatMap(({ events }, index) => (events ? [index] : [])),
  );
  const items = useMemo(
    () =>
      reading.items
        .filter(({ allowed }) => !allowed || !onlyRefused)
        .map(event => ({
          seconds: event.seconds,
          content: (
            <>
              {!event.allowed && <Pill tone="danger">Refused</Pill>}{' '}
              {describeActivity(event)}
            </>
          ),
        })),
    [reading.items, onlyRefused],
  );
  if (!activity?.recorded)
    return (
      <Aside>
        The manifest says that only the terminal was recorded.{' '}
        {activity?.whyNot}
      </Aside>
    );
  return (
    <>
      <Checkbox isSelected={onlyRefused} onChange={setOnlyRefused}>
        Only what was refused
      </Checkbox>
      <JumpList items={items} {...jumps} />
      <ReadOn {...reading} />
      <Aside>
        {reading.readUntil === undefined &&
          items.length === 0 &&
          'Nothing to list. '}
        Reported by the kernel. Read from the recording and hashed, like the
        screen.
      </Aside>
    </>
  );
}

function ReadOn({ readUntil, attempt, readOn }: ReturnType<typeof useReadOn>) {
  if (readUntil === undefined) return null;
  return (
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
  );
}

function KeystrokeList({
  source,
  ...jumps
}: Jumps & { source: SegmentSource }) {
  const reading = useReadOn(source, part => part.keystrokes);
  const items = useMemo(
    () =>
      typedLines(reading.items).map(({ time, typed }) => ({
        seconds: time,
        content: typed.map((each, index) =>
          'key' in each ? <kbd key={index}>{each.key}</kbd> : each.text,
        ),
      })),
    [reading.items],
  );
  return (
    <>
      <JumpList items={items} {...jumps} />
      <ReadOn {...reading} />
      <Aside>
        {reading.readUntil === undefined &&
          items.length === 0 &&
          'Nothing was typed. '}
        Read from the recording and hashed, like the screen. Passwords show here
        too.
      </Aside>
    </>
  );
}
