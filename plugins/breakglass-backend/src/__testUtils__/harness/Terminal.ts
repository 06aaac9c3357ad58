/* eslint-disable jest/no-standalone-expect -- tests call these methods */
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { WebSocket } from 'ws';
import { until } from './until';

const plain = (bytes: Buffer) =>
  stripVTControlCharacters(`${bytes}`).replaceAll('\r', '');

/** Of all terminals, since a second tab shows what the first one ran. */
let commands = 0;

/** A browser's end of the terminal socket. */
export class Terminal {
  readonly messages = [];
  /** How many bytes it has received, over all its sockets. */
  offset = 0;
  /** Every key that it has sent. */
  typed = '';
  /** It acknowledges no output past this offset, which soon holds up the shell. */
  readsTo = Infinity;
  socket: WebSocket;
  /** Resolves with the close code of the newest socket. */
  closed: Promise<number>;

  private readonly chunks: Buffer[] = [];

  constructor(
    public client,
    readonly id: string,
  ) {}

  get bytes(): Buffer {
    return Buffer.concat(this.chunks);
  }

  get text(): string {
    return plain(this.bytes);
  }

  /** Opens a socket that goes on where the last one stopped, through another backend if `client` is its. */
  async connect(client = this.client, ticket?: string): Promise<this> {
    this.client = client;
    this.socket?.removeAllListeners('message');
    const pass =
      ticket ?? (await client.post(`/sessions/${this.id}/ticket`)).ticket;
    this.socket = new WebSocket(
      `${client.backend.url}/sessions/${this.id}/terminal?offset=${this.offset}`,
      ['breakglass.v1', `ticket.${pass}`],
    )
      .on('error', () => {})
      .on('message', (data, isBinary) => this.receive(data, isBinary));
    this.closed = new Promise(resolve => this.socket.on('close', resolve));
    await once(this.socket, 'open');
    return this;
  }

  type(keys: string): void {
    this.typed += keys;
    this.socket.send(Buffer.from(keys));
  }

  /** Reads up to this offset, and waits for it unless it is `Infinity`. */
  async readTo(offset: number): Promise<void> {
    this.readsTo = offset;
    this.acknowledge();
    if (offset < Infinity)
      await until(() => expect(this.offset).toBeGreaterThanOrEqual(offset));
  }

  async shows(pattern: string | RegExp): Promise<void> {
    await until(() =>
      expect(plain(this.bytes.subarray(-20_000))).toMatch(pattern),
    );
  }

  /** Waits for output that comes after this call. */
  async showsMore(bytes = 20): Promise<void> {
    const goal = this.offset + bytes;
    await until(() => expect(this.offset).toBeGreaterThan(goal));
  }

  /** Waits for a message of the socket's protocol that has these fields. */
  async tells(fields: object): Promise<void> {
    await until(() =>
      expect(this.messages).toContainEqual(expect.objectContaining(fields)),
    );
  }

  /** Runs a command, waits for the next prompt, and answers what the command printed. */
  async run(command: string): Promise<string> {
    const n = ++commands;
    const [begin, end] = [`BEGIN${n}\n`, `END${n}\n`];
    // The quotes keep the echo of the line from matching.
    this.type(`echo 'BEGIN'${n}; ${command}; echo 'END'${n}\r`);
    await this.shows(new RegExp(`${end}.*[$#] $`));
    return this.text.split(begin)[1].split(end)[0].trim();
  }

  /** Leaves a process in the background, in a session of its own, and answers its id. */
  async leaveProcess(): Promise<number> {
    const pid = Number(await this.run('(setsid sleep 600 & echo $!)'));
    expect(existsSync(`/proc/${pid}`)).toBe(true);
    return pid;
  }

  /** Makes the shell count until `expectUnbrokenCount`, so that no fault can miss the stream. */
  async startCounting(): Promise<void> {
    this.type(
      'n=0; stty -echo; until read -t 0; do echo "line $((++n))"; sleep 0.02; done; echo "stopped at $n"\r',
    );
    await this.shows('line 20\n');
  }

  /** It is still counting, and each line has come once and in order. */
  async expectUnbrokenCount(): Promise<void> {
    await this.showsMore(200);
    this.type('\r');
    await this.shows(/stopped at \d+\n/);
    const total = Number(/stopped at (\d+)/.exec(this.text)[1]);
    expect(this.text.match(/line \d+/g)).toEqual(
      Array.from({ length: total }, (_, index) => `line ${index + 1}`),
    );
  }

  private receive(data: Buffer, isBinary: boolean): void {
    if (!isBinary) {
      this.messages.push(JSON.parse(`${data}`));
      return;
    }
    this.chunks.push(data);
    this.offset += data.length;
    if (this.offset - data.length < this.readsTo) this.acknowledge();
  }

  private acknowledge(): void {
    this.socket.send(JSON.stringify({ type: 'ack', offset: this.offset }));
  }
}
