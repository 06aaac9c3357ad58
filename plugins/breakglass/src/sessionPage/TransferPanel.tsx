import { useApi } from '@backstage/core-plugin-api';
import { Button, Text, TextField } from '@backstage/ui';
import {
  baseName,
  download,
  formatBytes,
  type DownloadProgress,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { useEffect, useRef, useState, type FormEvent } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useAttempt } from '../api/useAttempt';
import { AttemptFailure } from '../display/AttemptFailure';
import { save } from '../display/Downloads';
import { Aside, Code, Mono, Panel } from '../display/layout';
import { BlobSink } from './BlobSink';
import styles from './sessionPage.module.css';

/** What a running session's terms let its requester take out of the pod. */
export function TransferPanel({ session }: { session: Session }) {
  const { id, downloads, forwarding, destinations } = session;
  return (
    <>
      {downloads && <DownloadPanel session={session} />}
      {forwarding && (
        <Panel title="Forward a port">
          <Text as="p">Run this in a terminal on your own machine.</Text>
          {destinations.map(destination => (
            <Code key={destination}>
              {`breakglass forward ${id} '${destination}'`}
            </Code>
          ))}
        </Panel>
      )}
    </>
  );
}

function DownloadPanel({ session: { id } }: { session: Session }) {
  const api = useApi(breakglassApiRef);
  const attempt = useAttempt();
  const [path, setPath] = useState('');
  const [progress, setProgress] = useState<DownloadProgress>();
  const [saved, setSaved] = useState<{ name: string; size: number }>();
  const cancel = useRef<AbortController>();
  useEffect(() => () => cancel.current?.abort(), []);

  async function fetchFile() {
    const { signal } = (cancel.current = new AbortController());
    const sink = new BlobSink();
    let shownAt = 0;
    const onProgress = (latest: DownloadProgress) => {
      if (!latest.problem && Date.now() - shownAt < 100) return;
      shownAt = Date.now();
      setProgress(latest);
    };
    setSaved(undefined);
    try {
      const size = await download(api, { id, path }, sink, {
        signal,
        onProgress,
      });
      save(await sink.finish(), baseName(path));
      setSaved({ name: baseName(path), size });
      // So the second click of a double click fetches nothing.
      setPath('');
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      setProgress(undefined);
    }
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    if (path) attempt.run(fetchFile);
  }

  return (
    <Panel title="Download a file">
      <form className={styles.download} onSubmit={submit}>
        <TextField
          label="Path in the shell"
          placeholder="$APP_ROOT/tmp/heap.hprof"
          autoComplete="off"
          spellCheck="false"
          isReadOnly={attempt.pending}
          value={path}
          onChange={setPath}
        />
        <Button type="submit" isDisabled={!path} isPending={attempt.pending}>
          Download
        </Button>
      </form>
      {progress && (
        <div className={styles.download}>
          <progress
            aria-label="Download"
            value={progress.received}
            max={progress.size}
          />
          <Button variant="secondary" onPress={() => cancel.current?.abort()}>
            Cancel
          </Button>
        </div>
      )}
      {progress && (
        <Text as="p">
          {formatBytes(progress.received)} of {formatBytes(progress.size)}.{' '}
          {progress.problem && `It will resume. ${progress.problem}`}
        </Text>
      )}
      {saved && (
        <Text as="p" role="status">
          Saved <Mono>{saved.name}</Mono>, {formatBytes(saved.size)}.
        </Text>
      )}
      <AttemptFailure title="The file was not downloaded" attempt={attempt} />
      <Aside>
        The path may begin with $TMPDIR/ or $APP_ROOT/. Its size and hash go on
        record, and its content does not. Stay on this page until it is saved.
      </Aside>
    </Panel>
  );
}
