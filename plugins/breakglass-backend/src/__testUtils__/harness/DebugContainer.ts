import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import type { WebSocket } from 'ws';
import { buildSupervisor } from '../buildSupervisor';

const program = buildSupervisor();
/** Each message of an attach starts with the number of its stream. */
const streams = { stdin: 0, stdout: 1, stderr: 2, status: 3 };

/**
 * The real supervisor, started as a pod's spec says. Its shell runs on this machine, as whoever runs the tests.
 * It kills only its own descendants, since it is never process 1 here.
 */
export class DebugContainer {
  readonly exited: Promise<unknown>;
  private readonly process;
  private readonly attaches = new Map<WebSocket, URLSearchParams>();

  constructor(
    readonly spec: { name: string; command: string[]; args: string[] },
    nodeLacks?: string,
  ) {
    // It has no cgroup of its own here, by which to count its memory.
    const args = spec.args.filter(flag => !flag.startsWith('--memory='));
    const [first, ...rest] = [
      ...(nodeLacks ? [buildSupervisor('./testdata/without'), nodeLacks] : []),
      ...[program, ...spec.command.slice(1), ...args],
    ];
    this.process = spawn(first, rest, {
      cwd: tmpdir(),
      env: { PATH: '/usr/bin:/bin', HOME: '/nonexistent', HISTFILE: '' },
    });
    this.process.stdin.on('error', () => {});
    for (const stream of ['stdout', 'stderr'])
      this.process[stream].on('data', chunk => {
        for (const [socket, query] of this.attaches)
          if (query.has(stream)) send(socket, streams[stream], chunk);
      });
    this.exited = once(this.process, 'close').then(() => {
      for (const socket of this.attaches.keys()) {
        send(socket, streams.status, '{"status":"Success"}');
        socket.close();
      }
    });
  }

  get isRunning(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** As the kubelet reports it. */
  get status() {
    const exitCode = this.process.exitCode ?? 137;
    const reason = exitCode === 0 ? 'Completed' : 'Error';
    return {
      name: this.spec.name,
      restartCount: 0,
      state: this.isRunning
        ? { running: {} }
        : { terminated: { exitCode, reason } },
    };
  }

  /** Any number of attaches share the container's streams. */
  attach(socket: WebSocket, query: URLSearchParams): void {
    this.attaches.set(socket, query);
    socket
      .on('message', (message: Buffer) => {
        if (message[0] === streams.stdin)
          this.process.stdin.write(message.subarray(1));
      })
      .on('error', () => {})
      .on('close', () => this.attaches.delete(socket));
  }

  /** Not SIGKILL, which would leave the shell's processes behind on this machine. */
  async stop(): Promise<void> {
    this.process.kill('SIGTERM');
    await this.exited;
  }
}

function send(socket: WebSocket, stream: number, data: Buffer | string): void {
  socket.send(Buffer.concat([Buffer.of(stream), Buffer.from(data)]));
}
