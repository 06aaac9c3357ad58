import {
  BreakglassError,
  messageOf,
  noWebSocket,
  outputs,
  type BreakglassClient,
  type StreamMessage,
  type StreamRequest,
} from '@tower/plugin-breakglass-common/internal';
import { Writable, type Readable } from 'node:stream';
import { WebSocket } from 'ws';

export interface StreamEnds {
  /** With none, the input is empty. */
  input?: Readable;
  stdout?: Writable;
  stderr?: Writable;
  signal: AbortSignal;
  onOpen?(): void;
}

const missedPings = 4;

/** Joins local streams to a command or a forwarded connection. It answers a command's status, after its last output. */
export async function joinStream(
  client: Pick<BreakglassClient, 'stream'>,
  id: string,
  request: StreamRequest,
  { input, stdout, stderr, signal, onOpen }: StreamEnds,
): Promise<number | undefined> {
  const { url, protocols } = await client.stream(id);
  signal.throwIfAborted();
  const socket = new WebSocket(url, protocols, { handshakeTimeout: 30_000 });
  let pings: NodeJS.Timeout | undefined;
  let silentPings = 0;
  let hasOpened = false;
  let hasEnded = false;
  const over = new AbortController();

  return new Promise<number | undefined>((resolve, reject) => {
    const lose = (why: string) =>
      reject(
        new BreakglassError(
          'portal-unavailable',
          hasOpened
            ? `The connection to the portal broke (${why}).`
            : `${noWebSocket} (${why})`,
        ),
      );
    function begin({ maxFrameBytes, pingSeconds }: Opening) {
      // These also tell the portal that a client which has stopped reading is still there.
      pings = setInterval(() => {
        if (!socket.isPaused && ++silentPings > missedPings)
          lose('it stopped answering');
        else socket.ping();
      }, pingSeconds * 1000);
      if (input) input.pipe(inputOf(socket, maxFrameBytes));
      else if (request.type === 'run') socket.send(Buffer.alloc(0));
      onOpen?.();
    }
    function obey(message: StreamMessage) {
      if (message.type === 'open') begin(message);
      if (message.type === 'exit') resolve(message.code);
      if (message.type === 'error')
        reject(new BreakglassError(message.code, message.message));
      if (message.type === 'eof') {
        hasEnded = true;
        stdout?.end();
      }
    }
    function print(message: Buffer) {
      const to = message[0] === outputs.stderr ? stderr : stdout;
      if (!to || to.write(message.subarray(1)) || socket.isPaused) return;
      socket.pause();
      to.once('drain', () => socket.resume());
    }

    signal.addEventListener('abort', () => reject(signal.reason), over);
    socket
      .on('open', () => {
        hasOpened = true;
        socket.send(JSON.stringify(request));
      })
      .on('message', (data: Buffer, isBinary) =>
        isBinary ? print(data) : obey(JSON.parse(`${data}`)),
      )
      .on('error', error => lose(messageOf(error)))
      .on('close', () => (hasEnded ? resolve(undefined) : lose('it closed')));
    const heard = () => (silentPings = 0);
    socket.on('message', heard).on('ping', heard).on('pong', heard);
  }).finally(() => {
    over.abort();
    clearInterval(pings);
    input?.unpipe();
    socket.terminate();
  });
}

type Opening = Extract<StreamMessage, { type: 'open' }>;

function inputOf(socket: WebSocket, maxFrameBytes: number): Writable {
  return new Writable({
    write(data: Buffer, _encoding, done) {
      let rest = data;
      for (; rest.length > maxFrameBytes; rest = rest.subarray(maxFrameBytes))
        socket.send(rest.subarray(0, maxFrameBytes));
      // A failure is reported by the socket itself.
      socket.send(rest, () => done());
    },
    final: done => socket.send(Buffer.alloc(0), () => done()),
  });
}
