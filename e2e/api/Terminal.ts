import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { expect } from '@playwright/test';
import type {
  ServerMessage,
  SessionRequest,
} from '@tower/plugin-breakglass-common/internal';
import { WebSocket } from 'ws';
import type { TestApp } from '../support/app.ts';
import { type Client, ownerOf, requestFor } from './Client.ts';

export interface SocketOptions {
  ticket?: string;
  offset?: number | string;
  origin?: string;
  protocol?: string;
}

/** A client of the terminal socket, written from the documented protocol alone. */
export class Terminal {
  client: Client;
  readonly id: string;
  readonly messages: ServerMessage[] = [];
  /** How many bytes it has received, over all its sockets. */
  offset = 0;
  /** Every key that it has sent. */
  typed = '';
  acknowledges = true;
  socket!: WebSocket;
  closed!: Promise<{ code: number; reason: string }>;

  private readonly chunks: Buffer[] = [];
  private commands = 0;

  constructor(client: Client, id: string) {
    this.client = client;
    this.id = id;
  }

  get bytes(): Buffer {
    return Buffer.concat(this.chunks);
  }

  get text(): string {
    return plain(this.bytes);
  }

  /** Opens a socket that goes on where the last one stopped. Rejects with the status and body of a refusal. */
  async connect(options: SocketOptions = {}): Promise<this> {
    this.socket?.removeAllListeners('message');
    const {
      offset = this.offset,
      origin,
      protocol = 'breakglass.v1',
    } = options;
    const ticket = options.ticket ?? (await this.ticket());
    const socket = new WebSocket(
      `${this.client.base}/sessions/${this.id}/terminal?offset=${offset}`,
      [protocol, `ticket.${ticket}`],
      { origin },
    );
    this.socket = socket;
    this.closed = new Promise(resolve =>
      socket.on('close', (code, reason) =>
        resolve({ code, reason: `${reason}` }),
      ),
    );
    socket.on('error', () => {});
    socket.on('unexpected-response', async (_request, response) =>
      socket.emit(
        'error',
        new Error(`${response.statusCode} ${await text(response)}`),
      ),
    );
    socket.on('message', (data: Buffer, isBinary) => {
      if (!isBinary) {
        this.messages.push(JSON.parse(`${data}`));
        return;
      }
      this.chunks.push(data);
      this.offset += data.length;
      if (this.acknowledges) this.acknowledge();
    });
    await once(socket, 'open');
    return this;
  }

  async ticket(): Promise<string> {
    return (
      await this.client.post<{ ticket: string }>(`/sessions/${this.id}/ticket`)
    ).ticket;
  }

  acknowledge(): void {
    this.send({ type: 'ack', offset: this.offset });
  }

  send(message: object): void {
    this.socket.send(JSON.stringify(message));
  }

  type(keys: string | Buffer): void {
    this.typed += keys;
    this.socket.send(Buffer.from(keys));
  }

  async shows(pattern: string | RegExp): Promise<void> {
    await expect
      .poll(() => plain(this.bytes.subarray(-200_000)), {
        intervals: [20, 50, 100, 250],
        timeout: 90_000,
      })
      .toMatch(pattern);
  }

  /** Runs a command, and answers what it printed. */
  async run(command: string): Promise<string> {
    const from = this.offset;
    const n = ++this.commands;
    // The quotes keep the echo of the line from matching.
    this.type(`echo 'BEGIN'${n}; ${command}; echo 'END'${n}\r`);
    await this.shows(`END${n}\n`);
    const printed = plain(this.bytes.subarray(from));
    return printed
      .slice(
        printed.indexOf(`BEGIN${n}\n`) + `BEGIN${n}\n`.length,
        printed.lastIndexOf(`END${n}\n`),
      )
      .trim();
  }

  /** Makes the shell count until `expectUnbrokenCount`, so that no fault can miss the stream. */
  async startCounting(): Promise<void> {
    this.type(
      'n=0; stty -echo; until read -t 0; do echo "line $((++n))"; sleep 0.02; done; stty echo; echo "stopped at $n"\r',
    );
    await this.shows('line 20\n');
  }

  /** It is still counting, and each line has come once and in order. */
  async expectUnbrokenCount(): Promise<void> {
    const resumedAt = this.offset;
    await expect.poll(() => this.offset).toBeGreaterThan(resumedAt + 200);
    this.type('\r');
    await this.shows(/stopped at \d+\n/);
    const { text: shown } = this;
    const total = Number(/stopped at (\d+)/.exec(shown)?.[1]);
    expect(shown.match(/line \d+/g)).toEqual(
      Array.from({ length: total }, (_, index) => `line ${index + 1}`),
    );
  }

  async tells(message: Record<string, unknown>): Promise<void> {
    await expect
      .poll(() => this.messages, { timeout: 90_000, intervals: [100] })
      .toContainEqual(expect.objectContaining(message));
  }
}

export const prompt = /\$ $/;

export function plain(bytes: Buffer): string {
  return stripVTControlCharacters(bytes.toString()).replaceAll('\r', '');
}

export async function openShell(
  app: TestApp,
  choices: Partial<SessionRequest> = {},
  client = ownerOf(app),
): Promise<Terminal> {
  return shellOf(
    client,
    (await client.post('/sessions', requestFor(app, choices))).id,
  );
}

/** Starts an approved session, attaches, and waits for the prompt with no key pressed. */
export async function shellOf(client: Client, id: string): Promise<Terminal> {
  await client.post(`/sessions/${id}/start`);
  const terminal = await new Terminal(client, id).connect();
  await client.reaches(id, 'active');
  await terminal.shows(prompt);
  return terminal;
}
