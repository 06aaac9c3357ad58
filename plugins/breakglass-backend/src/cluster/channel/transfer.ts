import {
  BreakglassError,
  messageOf,
} from '@tower/plugin-breakglass-common/internal';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import {
  encodeMessage,
  errorOfRefusal,
  FrameParser,
  HEADER,
  type Opened,
} from './frames';
import type { ChannelKey } from './key';
import { checkSupervisor, secure } from './tls';

export type TransferRequest =
  | { kind: 'download'; path: string; offset?: number; version?: string }
  | { kind: 'forward'; destination?: string };

/** The session's key, and the fingerprint of its supervisor's. */
export interface Peer {
  key: ChannelKey;
  supervisor: string;
}

export interface Transfer extends Opened {
  /** Plain bytes from here on. To destroy it closes the port-forward. */
  socket: Duplex;
}

/** It covers the wait for the request's record. */
const patienceMs = 40_000;

/** A download or a forwarded connection: mutual TLS over a port-forward to the supervisor's listener. It owns the pipe. */
export async function openTransfer(
  pipe: Duplex,
  { key, supervisor }: Peer,
  { kind, ...request }: TransferRequest,
): Promise<Transfer> {
  const socket = secure(pipe, key);
  // Whoever reads the socket hears its errors. This covers the moments in which nobody does.
  socket.on('error', () => {}).on('close', () => pipe.destroy());
  const timeout = setTimeout(
    () => socket.destroy(new Error('The supervisor did not answer in time.')),
    patienceMs,
  );
  try {
    await next(socket, 'secureConnect');
    checkSupervisor(socket, supervisor);
    socket.write(encodeMessage(kind, request));
    const frame = await readFrame(socket);
    if (frame.kind === 'refusal') throw errorOfRefusal(frame);
    if (frame.kind === 'opened') return { ...frame, socket };
    throw new Error(`The supervisor sent "${frame.kind}" for a ${kind}.`);
  } catch (error) {
    socket.destroy();
    throw error instanceof BreakglassError
      ? error
      : new BreakglassError(
          'cluster-unavailable',
          `The pod could not be reached by port-forwarding: ${messageOf(pipe.errored ?? error)}`,
        );
  } finally {
    clearTimeout(timeout);
  }
}

/** Takes not a byte more than the frame. */
async function readFrame(socket: TLSSocket) {
  const parser = new FrameParser();
  async function take(count: number): Promise<Buffer> {
    for (; ; await next(socket, 'readable')) {
      const bytes: Buffer | null = socket.read(count);
      if (bytes?.length === count) return bytes;
    }
  }
  const header = await take(HEADER);
  // This refuses a length over the limit.
  const [empty] = parser.feed(header);
  const [frame] = empty
    ? [empty]
    : parser.feed(await take(header.readUInt32BE(1)));
  return frame;
}

async function next(socket: TLSSocket, event: string): Promise<void> {
  const over = new AbortController();
  const { signal } = over;
  const closed = () => Promise.reject(new Error('It closed the connection.'));
  if (socket.destroyed || socket.readableEnded) await closed();
  await Promise.race([
    once(socket, event, { signal }),
    once(socket, 'end', { signal }).then(closed),
    once(socket, 'close', { signal }).then(closed),
  ]).finally(() => over.abort());
}
