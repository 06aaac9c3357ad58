/** The two byte streams, by their asciicast codes: output and input. */
export type Direction = 'o' | 'i';

export interface Entry {
  /** A resize's data is `COLSxROWS`, an activity event's is JSON, and a stream's record is as the supervisor sent it. */
  kind: Direction | 'r' | 'a' | 's';
  /** Since the start of the session. */
  ms: number;
  data: Buffer;
}

// The kind's letter, then the time and the length, each as four bytes, big-endian.
const prefixBytes = 9;

export function packEntries(entries: Entry[]): Buffer {
  return Buffer.concat(
    entries.flatMap(({ kind, ms, data }) => {
      const prefix = Buffer.allocUnsafe(prefixBytes);
      prefix.write(kind, 'latin1');
      prefix.writeUInt32BE(ms, 1);
      prefix.writeUInt32BE(data.length, 5);
      return [prefix, data];
    }),
  );
}

export function unpackEntries(packed: Buffer): Entry[] {
  const entries: Entry[] = [];
  for (let at = 0; at < packed.length;) {
    const end = at + prefixBytes + packed.readUInt32BE(at + 5);
    entries.push({
      kind: String.fromCharCode(packed[at]) as Entry['kind'],
      ms: packed.readUInt32BE(at + 1),
      data: packed.subarray(at + prefixBytes, end),
    });
    at = end;
  }
  return entries;
}

export function bytesOf(entries: Entry[], direction: Direction): Buffer[] {
  return entries
    .filter(entry => entry.kind === direction)
    .map(entry => entry.data);
}
