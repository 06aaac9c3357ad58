// Both sides of a comparison, behind one interface that costs the measuring process little.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import type { Readable } from 'node:stream';
import { WebSocket } from 'ws';
import type { Client } from '../api/Client.ts';
import type { TestApp } from '../support/app.ts';

export class Tty extends EventEmitter<{ output: [] }> {
  received = 0;
  /** False is a browser that has stalled. */
  acknowledges = true;
  type: (keys: string) => void = () => {};
  close: () => Promise<unknown> = async () => {};
  private tail = '';

  take(data: Buffer): void {
    this.received += data.length;
    this.tail = (
      this.tail + data.toString('latin1', Math.max(data.length - 200, 0))
    ).slice(-200);
    this.emit('output');
  }

  async shows(pattern: RegExp): Promise<void> {
    const signal = AbortSignal.timeout(300_000);
    while (!pattern.test(this.tail)) await once(this, 'output', { signal });
    this.tail = '';
  }

  prompt(): Promise<void> {
    return this.shows(/[$#] $/);
  }

  /** Milliseconds until a key comes back. */
  async echo(): Promise<number> {
    const began = performance.now();
    this.type('x');
    await once(this, 'output');
    return performance.now() - began;
  }
}

/** As the page does it: Start, a ticket, the socket. */
export async function startOurs(client: Client, id: string): Promise<Tty> {
  await client.post(`/sessions/${id}/start`);
  return attachOurs(client, id, new Tty());
}

export async function attachOurs(
  client: Client,
  id: string,
  tty: Tty,
): Promise<Tty> {
  const { ticket } = await client.post<{ ticket: string }>(
    `/sessions/${id}/ticket`,
  );
  const socket = new WebSocket(
    `${client.base}/sessions/${id}/terminal?offset=${tty.received}`,
    ['breakglass.v1', `ticket.${ticket}`],
  );
  socket.on('message', (data: Buffer, isBinary) => {
    if (!isBinary) {
      const { type, reason } = JSON.parse(`${data}`);
      if (type === 'ended' && reason !== 'ended')
        throw new Error(`Session ${id} ended: ${reason}`);
      return;
    }
    tty.take(data);
    if (tty.acknowledges)
      socket.send(JSON.stringify({ type: 'ack', offset: tty.received }));
  });
  tty.type = keys => socket.send(Buffer.from(keys));
  tty.close = () => client.end(id);
  await once(socket, 'open');
  return tty;
}

/** kubectl reads its keys from a real terminal. Its output comes straight here, which is the quickest that it can. */
export function startKubectl(
  { app, kubectlFlags }: { app: TestApp; kubectlFlags: string },
  args: string,
): Tty {
  const command = `exec kubectl ${kubectlFlags} --namespace ${app.namespace} ${args} >&3`;
  const child = spawn(
    'script',
    ['--quiet', '--command', command, '/dev/null'],
    {
      stdio: ['pipe', 'ignore', 'inherit', 'pipe'],
    },
  );
  const exited = once(child, 'exit');
  const tty = new Tty();
  (child.stdio[3] as Readable).on('data', data => tty.take(data));
  tty.type = keys => child.stdin!.write(keys);
  tty.close = () => {
    tty.type('\x15exit\r');
    return exited;
  };
  // It misses a prompt that came before its attach.
  tty.type('\r');
  return tty;
}
