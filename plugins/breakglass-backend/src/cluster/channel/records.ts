// What the supervisor says of a stream before it acts: a kind, the stream's 32-bit number, and data.
import { readActivityEvent } from '@tower/plugin-breakglass-common/internal';
import { z } from 'zod';

export type StreamRecord = { stream: number } & (
  | { kind: 'event'; json: string }
  | { kind: 'argv'; argv: string[] }
  | { kind: 'stdin' | 'stdout' | 'stderr'; data: Buffer }
  /** With no code, the command was stopped or never started. */
  | { kind: 'status'; code?: number }
);

const pipes = { 0: 'stdin', 1: 'stdout', 2: 'stderr' } as const;

/** Throws at one that is malformed. */
export function readRecord(record: Buffer): StreamRecord {
  const kind = record.toString('latin1', 0, 1);
  const stream = record.readUInt32BE(1);
  const data = record.subarray(5);
  switch (kind) {
    case '0':
    case '1':
    case '2':
      return { stream, kind: pipes[kind], data };
    case 'a':
      readActivityEvent(0, `${data}`);
      return { stream, kind: 'event', json: `${data}` };
    case 'c':
      return {
        stream,
        kind: 'argv',
        argv: z.array(z.string()).parse(JSON.parse(`${data}`)),
      };
    case 'x':
      return {
        stream,
        kind: 'status',
        code: data.length > 0 ? z.int().parse(Number(`${data}`)) : undefined,
      };
    default:
      throw new Error('A record is of an unknown kind');
  }
}
