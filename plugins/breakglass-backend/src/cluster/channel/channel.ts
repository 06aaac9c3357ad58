import type { Duplex } from 'node:stream';
import { Connection } from './connection';
import {
  encodeInput,
  encodeMessage,
  errorOfRefusal,
  INPUT_CHUNK,
  PROTOCOL_VERSION,
  type MessageKind,
  type PlacedEvent,
  type SupervisorFrame,
  type Welcome,
} from './frames';
import type { Channel, ChannelOptions, Interrupt } from './types';

class SealedChannel implements Channel {
  readonly inputOffset: number;
  readonly unbrokered?: string;
  readonly port?: number;

  private readonly waitingInput: Buffer[] = [];
  private inputLimit: number;
  private inputSent: number;
  private inputTaken: number;
  private outputReceived: number;
  private eventsReceived: number;
  private recordsReceived: number;
  /** They come ahead of the output that lies before them. */
  private readonly earlyEvents: PlacedEvent[] = [];
  private acked = false;
  private exitSeen = false;
  private closed = false;

  constructor(
    private readonly connection: Connection,
    private readonly options: ChannelOptions,
    readonly supervisor: string,
    welcome: Welcome,
  ) {
    this.inputOffset = this.inputSent = this.inputTaken = welcome.offset;
    this.inputLimit = welcome.limit;
    this.outputReceived = options.outputOffset;
    this.eventsReceived = options.activityOffset;
    this.recordsReceived = options.recordOffset;
    this.unbrokered = welcome.unbrokered;
    this.port = welcome.port;
  }

  write(data: Buffer): void {
    if (data.length > 0) this.waitingInput.push(data);
    this.sendInput();
  }

  interrupt(interrupt: Interrupt): void {
    this.send('interrupt', interrupt);
  }

  resize({ cols, rows }: { cols: number; rows: number }): void {
    this.send('resize', { cols, rows });
  }

  ack(durable: number, limit: number, events: number, records: number): void {
    this.acked = true;
    this.send('ack', {
      durable,
      events,
      records,
      limit: Math.min(limit, Number.MAX_SAFE_INTEGER),
      exitSeen: this.exitSeen,
    });
  }

  extend(endsAt: Date): void {
    this.send('deadline', { endsAt: endsAt.getTime() });
  }

  end(): void {
    this.send('end');
  }

  close(): void {
    this.closed = true;
    this.connection.close();
  }

  lose(error: Error): void {
    if (!this.closed) this.options.onClose(error);
  }

  receive(frame: SupervisorFrame): void {
    if (frame.kind === 'pong') {
      this.options.onPong(frame);
    } else if (frame.kind === 'output' && this.acked && !this.exitSeen) {
      this.takeOutput(frame.offset, frame.data);
    } else if (frame.kind === 'activity' && this.acked && !this.exitSeen) {
      this.takeActivity(frame.first, frame.events);
    } else if (frame.kind === 'record' && this.acked && !this.exitSeen) {
      this.takeRecord(frame.number, frame.record);
    } else if (frame.kind === 'input-ack') {
      this.takeInputAck(frame.offset, frame.limit);
    } else if (frame.kind === 'exit' && !this.exitSeen) {
      this.exitSeen = true;
      this.options.onExit(frame.exit);
    } else {
      throw new Error(`The supervisor sent "${frame.kind}" out of turn.`);
    }
  }

  private takeOutput(offset: number, data: Buffer): void {
    if (offset !== this.outputReceived) {
      throw new Error(
        `The supervisor sent output from byte ${offset}, not ${this.outputReceived}.`,
      );
    }
    for (let rest = data; rest.length > 0; this.passEvents()) {
      const next = this.earlyEvents[0]?.offset ?? Infinity;
      const piece = rest.subarray(0, next - this.outputReceived);
      rest = rest.subarray(piece.length);
      this.outputReceived += piece.length;
      this.options.onOutput(piece);
    }
  }

  private takeActivity(first: number, events: PlacedEvent[]): void {
    if (first !== this.eventsReceived) {
      throw new Error(
        `The supervisor sent activity from event ${first}, not ${this.eventsReceived}.`,
      );
    }
    this.eventsReceived += events.length;
    this.earlyEvents.push(...events);
    this.passEvents();
  }

  private takeRecord(number: number, record: Buffer): void {
    if (number !== this.recordsReceived) {
      throw new Error(
        `The supervisor sent record ${number}, not ${this.recordsReceived}.`,
      );
    }
    this.recordsReceived++;
    this.options.onRecord(record);
  }

  private passEvents(): void {
    while (this.earlyEvents[0]?.offset <= this.outputReceived)
      this.options.onActivity(this.earlyEvents.shift()!.json);
  }

  private takeInputAck(offset: number, limit: number): void {
    if (offset < this.inputTaken || offset > this.inputSent) {
      throw new Error(
        `The supervisor acknowledged input up to byte ${offset}, outside ${this.inputTaken} to ${this.inputSent}.`,
      );
    }
    this.inputLimit = limit;
    this.sendInput();
    if (offset > this.inputTaken) {
      this.inputTaken = offset;
      this.options.onInputAck(offset);
    }
  }

  private sendInput(): void {
    while (this.waitingInput.length > 0 && this.inputSent < this.inputLimit) {
      const [data] = this.waitingInput;
      const piece = data.subarray(
        0,
        Math.min(INPUT_CHUNK, this.inputLimit - this.inputSent),
      );
      if (piece.length === data.length) this.waitingInput.shift();
      else this.waitingInput[0] = data.subarray(piece.length);
      const frame = encodeInput(this.inputSent, piece);
      this.inputSent += piece.length;
      this.connection.send(frame);
    }
  }

  private send(kind: MessageKind, message?: object): void {
    this.connection.send(encodeMessage(kind, message));
  }
}

/**
 * Connects to a supervisor. `pipe` is the attach: writes go to the container's stdin, and reads are
 * the chosen lane. If it is destroyed with an error, that error is passed on unchanged. The channel
 * owns the pipe, and destroys it when it fails or is closed.
 */
export function openChannel(
  pipe: Duplex,
  options: ChannelOptions,
): Promise<Channel> {
  return new Promise((resolve, reject) => {
    let supervisor: string;
    let channel: SealedChannel | undefined;
    const connection: Connection = new Connection(pipe, options, {
      onSecure(fingerprint) {
        supervisor = fingerprint;
        const { epoch, outputOffset, activityOffset, size, greetings, endsAt } =
          options;
        const { cols, rows } = size;
        const hello = {
          version: PROTOCOL_VERSION,
          epoch,
          outputOffset,
          activityOffset,
          recordOffset: options.recordOffset,
          cols,
          rows,
          ...greetings,
          endsAt: endsAt.getTime(),
        };
        connection.send(encodeMessage('hello', hello));
      },
      onFrame(frame) {
        if (frame.kind === 'refusal') throw errorOfRefusal(frame);
        if (channel) {
          channel.receive(frame);
        } else if (frame.kind === 'welcome') {
          channel = new SealedChannel(connection, options, supervisor, frame);
          resolve(channel);
        } else {
          throw new Error(
            `The supervisor sent "${frame.kind}" before its welcome.`,
          );
        }
      },
      // A failure that comes with the welcome must not reach a caller who has no channel yet.
      onFailure: error =>
        channel ? setImmediate(() => channel?.lose(error)) : reject(error),
    });
  });
}
