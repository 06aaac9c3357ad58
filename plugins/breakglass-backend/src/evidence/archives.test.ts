import {
  bundleFile,
  manifestFile,
  sessionFile,
} from '@tower/plugin-breakglass-common/internal';
import { randomUUID } from 'node:crypto';
import { PassThrough, Readable, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { Parser } from 'tar';
import { writeArchive } from './archives';

async function archiveOf(members) {
  const output = new PassThrough();
  const [archive] = await Promise.all([
    buffer(output),
    writeArchive(members, output),
  ]);
  return gunzipSync(archive);
}

function filesIn(tar) {
  const files = {};
  const parser = new Parser({ strict: true });
  parser.on('meta', () => {
    throw new Error('The verifier refuses an extended header');
  });
  parser.on('entry', entry => {
    files[entry.path] = '';
    entry.on('data', chunk => (files[entry.path] += chunk));
  });
  parser.end(tar);
  return files;
}

const streamOf = (...chunks) => Readable.from(chunks.map(c => Buffer.from(c)));

it('holds texts and streams of any length, under the longest name in use', async () => {
  const longest = bundleFile(sessionFile(randomUUID(), manifestFile));
  const tar = await archiveOf([
    { name: 'empty', text: '' },
    { name: 'whole-block', text: 'é'.repeat(256) },
    {
      name: 'streamed',
      stream: streamOf('a'.repeat(500), 'b'.repeat(13)),
      bytes: 513,
    },
    { name: longest, text: '{}' },
  ]);
  expect(filesIn(tar)).toEqual({
    empty: '',
    'whole-block': 'é'.repeat(256),
    streamed: 'a'.repeat(500) + 'b'.repeat(13),
    [longest]: '{}',
  });
  expect(tar.subarray(-1024)).toEqual(Buffer.alloc(1024));
});

it.each([
  ['shorter', 7],
  ['longer', 5],
])('fails if a stream is %s than it should be', async (_fault, bytes) => {
  const member = { name: 'cast', stream: streamOf('abc', 'def'), bytes };
  await expect(archiveOf([member])).rejects.toThrow(
    `cast does not have ${bytes} bytes`,
  );
});

it('reads only a little ahead of a client that has stalled, and stops when it leaves', async () => {
  const bytes = 1024 ** 3;
  let read = 0;
  const stream = new Readable({
    read(size) {
      read += size;
      this.push(crypto.getRandomValues(Buffer.alloc(size)));
    },
  });
  let stalled;
  const hasStalled = new Promise(resolve => (stalled = resolve));
  const client = new Writable({ write: () => stalled() });
  const writing = writeArchive([{ name: 'cast', stream, bytes }], client);

  await hasStalled;
  for (let turn = 0; turn < 1000; turn += 1) await setImmediate();
  expect(read).toBeLessThan(4 * 1024 ** 2);
  client.destroy();
  await expect(writing).rejects.toThrow('Premature close');
  await setImmediate();
  expect(stream.destroyed).toBe(true);
});
