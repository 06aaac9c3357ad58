import {
  BreakglassError,
  messageOf,
  type Output,
} from '@tower/plugin-breakglass-common/internal';
import { Writable, type Duplex } from 'node:stream';
import { Connection } from './connection';
import {
  encodeInput,
  encodeMessage,
  errorOfRefusal,
  INPUT_CHUNK,
  type SupervisorFrame,
} from './frames';
import type { ChannelOptions } from './types';

export interface CommandOptions extends Pick<ChannelOptions, 'key' | 'lane'> {
  supervisor: string;
  argv: string[];
  /** Only durable bytes come here. More follow as the promises resolve. */
  onOutput(output: Output, data: Buffer): Promise<void>;
}

const outputWindow = 256 * 1024;

/** One command in a session, over an attach of its own. It dies with its connection. */
export class RemoteCommand {
  readonly stdin: Writable;
  /** Its status, after its last output. */
  readonly exited: Promise<number>;

  private readonly connection: Connection;
  private settle!: { resolve(code: number): void; reject(error: Error): void };
  private output = { taken: 0, acknowledged: 0 };
  private input = { sent: 0, limit: 0 };
  /** The write that waits for the supervisor to have room. */
  private resumeInput: (() => void) | undefined;

  constructor(
    pipe: Duplex,
    private readonly options: CommandOptions,
  ) {
    this.exited = new Promise(
      (resolve, reject) => (this.settle = { resolve, reject }),
    );
    this.stdin = new Writable({
      write: (data: Buffer, _encoding, done) =>
        data.length > 0 ? this.sendInput(data, done) : done(),
      final: done => this.sendInput(Buffer.alloc(0), done),
    });
    this.connection = new Connection(
      pipe,
      { ...options, pingMs: 2000, silenceMs: 20_000 },
      {
        onSecure: () => {
          this.connection.send(encodeMessage('run', { argv: options.argv }));
          this.acknowledge();
        },
        onFrame: frame => this.receive(frame),
        onFailure: error => this.settle.reject(asLoss(error)),
      },
    );
  }

  /** Kills it, if it still runs. */
  close(): void {
    this.connection.close();
    this.settle.reject(new BreakglassError('cancelled', 'It was stopped.'));
  }

  private receive(frame: SupervisorFrame): void {
    switch (frame.kind) {
      case 'stdout':
      case 'stderr':
        void this.options.onOutput(frame.kind, frame.data).then(() => {
          const { output } = this;
          output.taken += frame.data.length;
          if (output.taken - output.acknowledged >= outputWindow / 4)
            this.acknowledge();
        });
        return;
      case 'input-ack':
        this.input.limit = frame.limit;
        this.resumeInput?.();
        return;
      case 'exit':
        this.settle.resolve(frame.exit.code ?? 1);
        this.close();
        return;
      case 'refusal':
        throw errorOfRefusal(frame);
      case 'pong':
        return;
      default:
        throw new Error(`The supervisor sent "${frame.kind}" for a command.`);
    }
  }

  private acknowledge(): void {
    this.output.acknowledged = this.output.taken;
    this.connection.send(
      encodeMessage('ack', { limit: this.output.taken + outputWindow }),
    );
  }

  /** An empty piece is the end. */
  private sendInput(data: Buffer, done: () => void): void {
    const { input } = this;
    this.resumeInput = undefined;
    let rest = data;
    do {
      if (input.sent >= input.limit) {
        const waiting = rest;
        this.resumeInput = () => this.sendInput(waiting, done);
        return;
      }
      const piece = rest.subarray(
        0,
        Math.min(INPUT_CHUNK, input.limit - input.sent),
      );
      this.connection.send(encodeInput(input.sent, piece));
      input.sent += piece.length;
      rest = rest.subarray(piece.length);
    } while (rest.length > 0);
    done();
  }
}

function asLoss(error: Error): Error {
  return error instanceof BreakglassError
    ? error
    : new BreakglassError(
        'cluster-unavailable',
        `The command was cut off, and is killed if it still runs. ${messageOf(error)}`,
      );
}
