import {
  auditEventsFile,
  auditHeadFile,
  bundleFile,
  manifestFile,
  recordingFile,
  sessionFile,
  spanOf,
} from '@tower/plugin-breakglass-common/internal';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { Header } from 'tar';
import type { Anchor } from '../anchor/Anchor';
import { linesOf, type AuditChain } from '../audit/AuditChain';
import type { Documents } from '../bucket/Documents';
import type { Sealed } from '../sessions/sealed';
import type { AuditHeads } from './AuditHeads';

/** Where the signed files are kept. */
interface Sources {
  anchor: Anchor;
  documents: Documents;
}

export type Member = { name: string } & (
  { text: string } | { stream: Readable; bytes: number }
);

const block = 512;

/** Streams a `.tar.gz`. A failure cuts it short, which any reader of gzip reports. */
export async function writeArchive(
  members: AsyncIterable<Member>,
  destination: Writable,
): Promise<void> {
  await pipeline(tarOf(members), createGzip({ level: 1 }), destination);
}

/** The library packs only files on disk, so it writes the headers and the contents are streamed between them. */
async function* tarOf(members: AsyncIterable<Member>): AsyncGenerator<Buffer> {
  for await (const member of members) {
    const [content, size] =
      'text' in member
        ? [[Buffer.from(member.text)], Buffer.byteLength(member.text)]
        : [member.stream, member.bytes];
    yield headerOf(member.name, size);
    let written = 0;
    for await (const chunk of content) {
      written += chunk.length;
      // Any surplus would be read as the next header.
      if (written > size) break;
      yield chunk;
    }
    if (written !== size)
      throw new Error(`${member.name} does not have ${size} bytes`);
    yield Buffer.alloc((block - (size % block)) % block);
  }
  yield Buffer.alloc(2 * block);
}

/** With no extended header, since the verifier refuses one that names or sizes a file. */
function headerOf(path: string, size: number): Buffer {
  const header = Buffer.alloc(block);
  const fields = { path, size, mode: 0o644, uid: 0, gid: 0, mtime: new Date() };
  new Header({ type: 'File', ...fields }).encode(header);
  return header;
}

async function* bundleOf(
  { anchor }: Sources,
  name: string,
  sha256: string,
): AsyncGenerator<Member> {
  const text = await anchor.bundle(sha256);
  if (text) yield { name: bundleFile(name), text };
}

async function* signedDocument(
  sources: Sources,
  name: string,
  sha256: string,
): AsyncGenerator<Member> {
  yield { name, text: await sources.documents.get(sha256) };
  yield* bundleOf(sources, name, sha256);
}

/** With no `recording`, the manifest alone. */
export async function* sessionArchive(
  sources: Sources,
  { sealed, manifest }: Sealed,
  recording?: Readable,
): AsyncGenerator<Member> {
  yield* signedDocument(sources, manifestFile, manifest.sha256);
  if (!recording) return;
  yield* bundleOf(sources, recordingFile, sealed.sha256);
  yield { name: recordingFile, stream: recording, bytes: sealed.bytes };
}

/** A quarter's events and one on each side, which show that it is whole, and on to a head that vouches for them. */
export async function eventRangeOf(
  { chain, heads }: { chain: AuditChain; heads: AuditHeads },
  quarter: string,
): Promise<{ first: number; last: number } | undefined> {
  await chain.link();
  const events = await chain.within(spanOf(quarter));
  if (!events) return undefined;
  const end = Math.min(events.last + 1, (await chain.newest())!.seq);
  if (!(await heads.covering(end))) await heads.anchorNow();
  return {
    first: Math.max(events.first - 1, 1),
    last: (await heads.covering(end)) ?? end,
  };
}

export async function* quarterArchive(
  sources: Sources & { chain: AuditChain; heads: AuditHeads },
  { first, last }: { first: number; last: number },
): AsyncGenerator<Member> {
  for (const { seq, sha256 } of await sources.heads.between(first, last))
    yield* signedDocument(sources, auditHeadFile(seq), sha256);

  const perFile = 1000;
  for (let from = first; from <= last; from += perFile) {
    const to = Math.min(from + perFile - 1, last);
    // By number, so that an event which is missing from the database is missing here too.
    const events = (await sources.chain.after(from - 1, perFile)).filter(
      ({ seq }) => seq <= to,
    );
    yield { name: auditEventsFile(from, to), text: linesOf(events) };
    for (const { type, sessionId, details } of events) {
      if (type !== 'seal') continue;
      const name = sessionFile(sessionId!, manifestFile);
      yield* signedDocument(sources, name, String(details.manifestSha256));
    }
  }
}
