// What the kernel reported of a session. See docs/reference/activity.md.
import { z } from 'zod';

/** A later release may add kinds and fields, so a reader passes over what it does not know. */
const recordedSchema = z.object({
  kind: z
    .string()
    .describe(
      '`exec`, `connect`, `lookup`, `write`, `signal`, `ipc`, `limit`, `download` or `forward`',
    ),
  pid: z
    .int()
    .describe(
      'The process or thread, as the shell numbers it. It is 0 for a download or a forward',
    ),
  allowed: z.boolean(),
  argv: z.array(z.string()).optional(),
  path: z.string().optional().describe('With its links resolved'),
  call: z.string().optional(),
  destination: z.string().optional().describe('As `host:port`'),
  protocol: z.string().optional().describe('`udp`, or absent for TCP'),
  name: z.string().optional().describe('The name that was asked for'),
  signal: z.int().optional(),
  target: z.int().optional().describe('The process that was signalled'),
  limit: z.string().optional().describe('The limit that was reached'),
  stream: z
    .int()
    .optional()
    .describe('The `open` and the `close` of a download or a forward share it'),
  resolved: z.string().optional().describe("Where a download's path led"),
  size: z.int().optional().describe("The file's"),
  offset: z.int().optional().describe('Where a download resumed'),
  bytesIn: z.int().optional().describe('From the requester'),
  bytesOut: z.int().optional().describe('To the requester'),
  sha256: z
    .string()
    .optional()
    .describe('Of the file from its start to the last byte that left'),
  truncated: z.boolean().optional().describe('Its text was too long to keep'),
});

export const activityEventSchema = recordedSchema.extend({
  seconds: z.number().describe('Its time in the recording'),
});
export type ActivityEvent = z.infer<typeof activityEventSchema>;

/** From the time and the text of a line of the cast. */
export function readActivityEvent(
  seconds: number,
  text: string,
): ActivityEvent {
  try {
    return { ...recordedSchema.parse(JSON.parse(text)), seconds };
  } catch {
    // The parser's own message would quote the recording.
    throw new Error('The file has an activity event that cannot be read.');
  }
}

export const baseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** By the file that ran, since a program can be given any name in its arguments. */
export const programOf = ({ path = '' }: ActivityEvent) => baseName(path);

/** As a shell would take it, so that an argument's spaces and line breaks cannot pass for more. */
function quote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (!/[\p{Cc}\p{Cf}]/u.test(word))
    return `'${word.replaceAll("'", `'\\''`)}'`;
  return `$'${word.replace(/[\p{Cc}\p{Cf}'\\]/gu, character =>
    /['\\]/.test(character)
      ? `\\${character}`
      : `\\U${character.codePointAt(0)!.toString(16).padStart(8, '0')}`.replace(
          /^\\U0000/,
          '\\u',
        ),
  )}'`;
}

export const quoteWords = (words: string[]) => words.map(quote).join(' ');

export function commandLineOf(event: ActivityEvent): string {
  const { argv = [], path = '', truncated } = event;
  const isRenamed = baseName(argv[0] ?? '') !== programOf(event);
  return [
    ...argv.map(quote),
    ...(truncated ? ['…'] : []),
    ...(isRenamed ? [`(${quote(path)})`] : []),
  ].join(' ');
}

const bytes = (count = 0) => `${count.toLocaleString('en')} bytes`;

/** Whether this event says that the file's last byte left the pod. */
export function completesDownload(event: ActivityEvent): boolean {
  const { size, offset = 0, bytesOut = 0, sha256 } = event;
  return sha256 !== undefined && offset + bytesOut === size;
}

function describeDownload(event: ActivityEvent): string {
  const { call, path = '', resolved, size, offset = 0, bytesOut = 0 } = event;
  const file = quote(path) + (resolved ? ` (${quote(resolved)})` : '');
  if (call !== 'close') return `download ${file}`;
  return completesDownload(event)
    ? `downloaded ${file}: ${bytes(size)}, SHA-256 ${event.sha256}`
    : `download of ${file} broke off at ${bytes(offset + bytesOut)}`;
}

/** One line that says what was done or tried. It does not say whether that was allowed. */
export function describeActivity(event: ActivityEvent): string {
  const { kind, call, path, destination, protocol, name, limit } = event;
  switch (kind) {
    case 'exec':
      return commandLineOf(event);
    case 'connect':
      return `${call ?? 'connect'} to ${destination}${protocol === 'udp' ? ' over UDP' : ''}`;
    case 'download':
      return describeDownload(event);
    case 'forward':
      return call === 'close'
        ? `forwarded ${destination}: ${bytes(event.bytesIn)} in, ${bytes(event.bytesOut)} out`
        : `forward ${destination}`;
    case 'lookup':
      return `look up ${name}`;
    case 'signal':
      return `signal ${event.signal} to process ${event.target}`;
    case 'limit':
      return `go past the limit on ${limit}`;
    default:
      return [
        kind === 'write' && call === 'open' ? 'write' : (call ?? kind),
        path && quote(path),
      ]
        .filter(Boolean)
        .join(' ');
  }
}
