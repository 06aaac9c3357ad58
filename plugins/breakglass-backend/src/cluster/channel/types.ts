import type { Pong } from './frames';
import type { ChannelKey } from './key';

export type ChannelLane = 'stdout' | 'stderr';

export interface ChannelExit {
  reason:
    | 'exited'
    | 'ended'
    | 'deadline'
    | 'abandoned'
    | 'output-cap'
    | 'activity-cap'
    | 'terminated';
  /** The shell's status, when it exited by itself: 128 plus the signal, if one killed it. */
  code?: number;
}

/** A key such as Ctrl-C, and its place in the input. */
export interface Interrupt {
  offset: number;
  key: number;
}

export interface ChannelOptions {
  key: ChannelKey;
  /** The stream on which the supervisor answers. */
  lane: ChannelLane;
  /** The supervisor refuses an epoch below one that it has seen. */
  epoch: number;
  /** Output before this is durable; resume here. */
  outputOffset: number;
  /** So many activity events are durable. */
  activityOffset: number;
  /** And so many of the streams' records. */
  recordOffset: number;
  size: { cols: number; rows: number };
  /** Used by the first hello only. A bare line feed gains a carriage return. */
  greetings: Greetings;
  endsAt: Date;
  /** The server key's fingerprint from the first connection; any other is refused. */
  supervisor?: string;
  /** Between regular pings. A frame that gets no answer brings one sooner. */
  pingMs: number;
  /** The channel fails when the handshake or a ping has had no answer for this long. */
  silenceMs: number;
  /** Contiguous from `outputOffset`, and never before the first `ack()`. */
  onOutput(data: Buffer): void;
  /** In its place among the calls of `onOutput`. */
  onActivity(json: string): void;
  /** A stream waits until an `ack()` covers it. */
  onRecord(record: Buffer): void;
  onPong(pong: Pong): void;
  onInputAck(offset: number): void;
  /** After the last output, and never before the first `ack()` or `end()`. */
  onExit(exit: ChannelExit): void;
  /** Once, on any loss of an open channel, the supervisor's leaving included; not after `close()`. */
  onClose(error: Error): void;
}

export interface Channel {
  /** The server key's fingerprint. */
  readonly supervisor: string;
  /** Why the node has no broker, and so reports no activity. */
  readonly unbrokered?: string;
  /** Where it serves downloads and forwarded connections, if the terms have either. */
  readonly port?: number;
  /** Input bytes that the supervisor had taken at the handshake; `write()` continues from there. */
  readonly inputOffset: number;
  /** Any size: what does not fit the supervisor's input window waits here. */
  write(data: Buffer): void;
  /** Before the key is written. If it is a signal, the unread input before it is discarded. */
  interrupt(interrupt: Interrupt): void;
  resize(size: { cols: number; rows: number }): void;
  /** The supervisor may drop output before `durable` and so many `events` and `records`, and may send up to `limit`. */
  ack(durable: number, limit: number, events: number, records: number): void;
  extend(endsAt: Date): void;
  /** Kills everything. The remaining output follows, whatever the limit, and then `onExit`. */
  end(): void;
  /**
   * Drops this connection and its pipe, once what was sent has left. The supervisor exits by
   * itself when, after `onExit`, an `ack()` covers all the output.
   */
  close(): void;
}

export interface Greetings {
  greeting: string;
  /** The supervisor shows this one if it finds that process access does not let it read the app. */
  greetingIfClosed: string;
}
