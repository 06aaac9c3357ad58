import {
  commandCode,
  quoteWords,
} from '@tower/plugin-breakglass-common/internal';
import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import type { StreamRecord } from '../cluster/channel';

type CommandRecord = Exclude<StreamRecord, { kind: 'event' }>;

/** Select Graphic Rendition: bold, faint, plain, red. */
const styles = { frame: '1', stdin: '2', stdout: '0', stderr: '31' };
const styled = (style: keyof typeof styles, text: string) =>
  text && `\x1b[0;${styles[style]}m${text}\x1b[0m`;

/**
 * A command has no terminal, so each of its pieces is two events: one with the exact bytes, and one that draws them
 * for a player. In that one, a control character is a picture of itself, and steers nothing.
 */
export class CommandEvents {
  /** They hold the start of a character whose other bytes have not come yet. */
  private readonly decoders = new Map<number, Record<string, StringDecoder>>();

  of(record: CommandRecord): [code: string, text: string][] {
    const exact = JSON.stringify({
      command: record.stream,
      ...factsOf(record),
    });
    return [
      [commandCode, exact],
      ['o', this.draw(record)],
    ];
  }

  private draw(record: CommandRecord): string {
    const { stream } = record;
    if (record.kind === 'argv')
      return styled('frame', `\r\nrun: ${quoteWords(record.argv)}\r\n`);
    if (record.kind === 'status') {
      this.decoders.delete(stream);
      const outcome =
        record.code === undefined ? 'stopped' : `exit status ${record.code}`;
      return styled('frame', `\r\nrun: ${outcome}\r\n`);
    }
    const decoders = this.decoders.get(stream) ?? {};
    this.decoders.set(stream, decoders);
    decoders[record.kind] ??= new StringDecoder();
    return styled(record.kind, inert(decoders[record.kind].write(record.data)));
  }
}

function factsOf(record: CommandRecord): object {
  if (record.kind === 'argv') return { argv: record.argv };
  if (record.kind === 'status') return { exitCode: record.code ?? null };
  const { kind: pipe, data } = record;
  return isUtf8(data)
    ? { pipe, text: data.toString() }
    : { pipe, base64: data.toString('base64') };
}

function inert(text: string): string {
  return text.replace(/\r?\n|(?!\t)\p{Cc}/gu, found => {
    if (found.endsWith('\n')) return '\r\n';
    const code = found.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : '\ufffd';
  });
}
