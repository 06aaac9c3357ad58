import {
  download,
  formatBytes,
  messageOf,
  type DownloadProgress,
  type FileSink,
} from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { createWriteStream } from 'node:fs';
import { access, constants, stat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import type { Writable } from 'node:stream';
import { say, showStatus } from '../output';
import { connect } from '../portal/connect';
import { outputStream } from '../terminal/outputStream';
import { exitAfter } from './interrupt';
import { findSession } from './names';
import { PartFile } from './PartFile';

type Sink = FileSink & { finish?(size: number): Promise<void> };

export function cpCommand(): Command {
  return new Command('cp')
    .description(
      'download a file from a session that has the term downloads. After a break it resumes, also when it is run again',
    )
    .argument(
      '<session:path>',
      "the path as the shell sees it, which may begin with '$TMPDIR/' or '$APP_ROOT/'",
    )
    .argument('<local>', 'a file, a directory, or - for stdout')
    .action((source: string, local: string) =>
      exitAfter(async signal => {
        const [, named, path] = /^([^:]+):(.+)$/s.exec(source) ?? [];
        if (!path)
          throw new Error(
            'Name the file as SESSION:PATH. Files only leave a pod, and none can be put there.',
          );
        const portal = await connect();
        const { id } = await findSession(portal, named);
        const sink = await sinkFor(local, posix.basename(path));
        const onProgress = progressLine();
        const size = await download(portal.client, { id, path }, sink, {
          signal,
          onProgress,
        }).finally(() => showStatus(''));
        await sink.finish?.(size);
        if (process.stderr.isTTY) say(`Downloaded ${formatBytes(size)}.`);
      }),
    );
}

async function sinkFor(local: string, name: string): Promise<Sink> {
  if (local === '-') return streamSink(outputStream(process.stdout));
  const found = await stat(local).catch(() => undefined);
  const isDirectory = found?.isDirectory() || local.endsWith('/');
  // Such as /dev/null, which must not be replaced.
  if (found && !isDirectory && !found.isFile())
    return streamSink(createWriteStream(local));
  const path = isDirectory ? join(local, name) : local;
  await access(dirname(path), constants.W_OK).catch(error => {
    throw new Error(
      `${dirname(path)} cannot be written to: ${messageOf(error)}`,
    );
  });
  return PartFile.for(path);
}

function streamSink(stream: Writable): Sink {
  let written = 0;
  // Each write hears of its own.
  stream.on('error', () => {});
  return {
    async begin({ offset }) {
      if (offset !== written)
        throw new Error(
          'The file changed during a break, and what was written cannot be taken back. Try again.',
        );
    },
    write: chunk =>
      new Promise((resolve, reject) => {
        written += chunk.length;
        stream.write(chunk, error => (error ? reject(error) : resolve()));
      }),
  };
}

function progressLine(): (progress: DownloadProgress) => void {
  let first: { at: number; received: number } | undefined;
  let shownAt = 0;
  return ({ received, size, problem }) => {
    const now = Date.now();
    first ??= { at: now, received };
    if (!problem && now - shownAt < 200) return;
    shownAt = now;
    const rate = (received - first.received) / ((now - first.at) / 1000 || 1);
    const outlook = problem
      ? `resuming. ${problem}`
      : `${formatBytes(Math.max(0, Math.round(rate)))}/s`;
    showStatus(
      `${Math.floor((100 * received) / (size || 1))}% of ${formatBytes(size)}, ${outlook}`,
    );
  };
}
