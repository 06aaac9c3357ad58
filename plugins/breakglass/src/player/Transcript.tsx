import { useApi } from '@backstage/core-plugin-api';
import { useState } from 'react';
import { breakglassApiRef, type BreakglassApi } from '../api/BreakglassApi';
import { ActionButton } from '../display/ActionButton';
import { Downloads } from '../display/Downloads';
import { Aside, Mono, Panel } from '../display/layout';
import { Pill } from '../display/Pill';
import styles from './player.module.css';

const shownCharacters = 200_000;

/** The server makes it from the whole file on each request, so it waits to be asked for. */
export function Transcript({ sessionId }: { sessionId: string }) {
  const api = useApi(breakglassApiRef);
  const [text, setText] = useState<string>();

  async function whole(): Promise<Blob> {
    const chunks: Blob[] = [];
    for await (const chunk of await api.transcript(sessionId))
      chunks.push(new Blob([chunk]));
    return new Blob(chunks, { type: 'text/plain' });
  }

  return (
    <Panel title="Transcript" badge={<Pill tone="neutral">Not verified</Pill>}>
      {text !== undefined && (
        // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- so that a keyboard can scroll it
        <div tabIndex={0} className={styles.transcript}>
          <Mono>{text.slice(0, shownCharacters) || 'Nothing was shown.'}</Mono>
        </div>
      )}
      <Aside>
        {text &&
          text.length > shownCharacters &&
          'This is only its beginning. The download has all of it. '}
        The server makes this text from the recording. No signature covers it.
      </Aside>
      <Downloads
        files={[
          {
            label: 'Transcript',
            name: `breakglass-${sessionId}.txt`,
            load: whole,
          },
        ]}
      >
        {text === undefined && (
          <ActionButton
            variant="secondary"
            failed="The transcript could not be loaded"
            onAction={() => beginningOf(api, sessionId).then(setText)}
          >
            Show it here
          </ActionButton>
        )}
      </Downloads>
    </Panel>
  );
}

async function beginningOf(api: BreakglassApi, id: string): Promise<string> {
  const enough = new AbortController();
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of await api.transcript(id, enough.signal)) {
    text += decoder.decode(chunk, { stream: true });
    if (text.length > shownCharacters) break;
  }
  enough.abort();
  return text;
}
