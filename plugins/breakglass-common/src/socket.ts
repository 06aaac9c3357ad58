import { z } from 'zod';
import type { EndReason } from './session';

export const socketProtocol = 'breakglass.v1';
export const ticketProtocolPrefix = 'ticket.';

/** The server sends this many output bytes past the client's last ack, and more only to a client that is quick. */
export const outputWindow = 128 * 1024;

/** Why the server closed a terminal socket. After any other code, reconnect. */
export const closeCodes = {
  ended: 1000,
  /** Another socket took the terminal. Reconnecting unasked would take it back. */
  replaced: 4001,
  /** The client broke the protocol; the close reason says how. */
  malformed: 4002,
} as const;

/** The most columns or rows that a portal may allow. */
export const maxTerminalSide = 4000;

const terminalSizeSchema = z.strictObject({
  cols: z.int().min(1),
  rows: z.int().min(1),
});
export type TerminalSize = z.infer<typeof terminalSizeSchema>;

/** The terminal had this size from this byte of its output on. */
export interface Resize extends TerminalSize {
  offset: number;
}

export const clientMessageSchema = z.discriminatedUnion('type', [
  terminalSizeSchema.extend({ type: z.literal('resize') }),
  z.strictObject({ type: z.literal('ack'), offset: z.int().min(0) }),
  /** Restarts the idle clock, as a key does. */
  z.strictObject({ type: z.literal('keep-alive') }),
]);
export type ClientMessage = z.infer<typeof clientMessageSchema>;

/** A client ignores a type that it does not know. */
export type ServerMessage =
  /**
   * First on every socket. Output before `history` was printed earlier, so a terminal must
   * not answer the queries in it again. A `status` follows at least every `pingSeconds`.
   */
  | {
      type: 'hello';
      history: number;
      /** The sizes at which the replay was printed, from the first byte that this socket gets. */
      resizes?: Resize[];
      /** How much input the session has taken. Less than a client has sent means that keys were lost. */
      input: number;
      /** How long the session waits for a client to come back. */
      disconnectSeconds: number;
      maxFrameBytes: number;
      maxSize: number;
      pingSeconds: number;
    }
  /** Input up to `offset` is recorded, and the idle clock has `idleSeconds` left. Within a second of any input. */
  | { type: 'ack'; offset: number; idleSeconds: number }
  | ({ type: 'status' } & TerminalStatus)
  | { type: 'ended'; reason: EndReason };

export interface TerminalStatus {
  /** False while keys cannot reach the shell: the portal has lost the pod, or cannot record. */
  connected: boolean;
  /** Why it is not connected. */
  detail?: string;
  /** Present when the idle clock is about to end the session. */
  idleSecondsLeft?: number;
  /** True when the recording is close to the size at which the session ends. */
  recordingNearlyFull?: boolean;
  /** True when the activity record is close to the number of events at which the session ends. */
  activityNearlyFull?: boolean;
}

// https://invisible-island.net/xterm/ctlseqs/ctlseqs.html
// A cursor, status, device or window report; a mode report; a change of focus; an OSC or DCS answer.
const replies =
  // eslint-disable-next-line no-control-regex
  /^(?:\x1b\[[?>]?[\d;]+[Rnct]|\x1b\[\??[\d;]+\$y|\x1b\[[IO]|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\))+$/;

/** Whether this input is only what a terminal sends by itself, with nobody at the keys. */
export function isTerminalReply(input: Uint8Array): boolean {
  return input[0] === 0x1b && replies.test(new TextDecoder().decode(input));
}
