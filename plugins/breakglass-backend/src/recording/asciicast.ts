// https://docs.asciinema.org/manual/asciicast/v2/
import {
  activityCode,
  exactBytesCode,
  type TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import { isUtf8 } from 'node:buffer';
import { readRecord } from '../cluster/channel';
import { CommandEvents } from './commandEvents';
import type { Direction, Entry } from './entries';

export interface CastSubject {
  id: string;
  requester: string;
  entityRef: string;
  cluster: string;
  namespace: string;
  pod: string;
  container: string;
  mode: string;
  startedAt: number;
  terminalSize: TerminalSize;
}

export function castHeader(subject: CastSubject): Buffer {
  const { id, requester, entityRef, cluster, namespace, pod, container, mode } =
    subject;
  const header = {
    version: 2,
    width: subject.terminalSize.cols,
    height: subject.terminalSize.rows,
    timestamp: Math.floor(subject.startedAt / 1000),
    title: `${requester} on ${cluster}/${namespace}/${pod}`,
    env: { TERM: 'xterm-256color' },
    breakglass: {
      session: id,
      requester,
      entityRef,
      cluster,
      namespace,
      pod,
      container,
      mode,
    },
  };
  return Buffer.from(`${JSON.stringify(header)}\n`);
}

/** Turns journal entries into event lines, without losing a byte. */
export class CastEncoder {
  /** The start of a character whose other bytes have not come yet. */
  private readonly held: Record<Direction, Buffer> = {
    o: Buffer.alloc(0),
    i: Buffer.alloc(0),
  };
  private readonly commands = new CommandEvents();
  private ms = 0;

  encode({ kind, ms, data }: Entry): string {
    this.ms = ms;
    if (kind === 's') return this.streamEvents(data);
    if (kind === 'r' || kind === 'a') return this.events(kind, data);
    const bytes =
      this.held[kind].length > 0
        ? Buffer.concat([this.held[kind], data])
        : data;
    const whole = bytes.length - unfinishedBytes(bytes);
    this.held[kind] = Buffer.from(bytes.subarray(whole));
    return this.events(kind, bytes.subarray(0, whole));
  }

  /** The lines for characters that were never finished. */
  finish(): string {
    return this.events('i', this.held.i) + this.events('o', this.held.o);
  }

  private streamEvents(data: Buffer): string {
    const record = readRecord(data);
    if (record.kind === 'event') return this.line(activityCode, record.json);
    return this.commands
      .of(record)
      .map(([code, text]) => text && this.line(code, text))
      .join('');
  }

  private events(code: Entry['kind'], bytes: Buffer): string {
    if (bytes.length === 0) return '';
    const text = this.line(code, bytes.toString());
    return isUtf8(bytes)
      ? text
      : text + this.line(exactBytesCode, bytes.toString('base64'));
  }

  private line(code: string, data: string): string {
    return `[${(this.ms / 1000).toFixed(3)},"${code}",${JSON.stringify(data)}]\n`;
  }
}

function unfinishedBytes(bytes: Buffer): number {
  for (let count = 1; count <= Math.min(3, bytes.length); count++) {
    // A lead byte's leading ones give its character's length; a continuation byte has exactly one.
    const ones = Math.clz32(~(bytes[bytes.length - count] << 24));
    if (ones !== 1) return ones > count && ones <= 4 ? count : 0;
  }
  return 0;
}
