import { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { openPodSocket, type PodAddress } from './podSocket';

// Each message starts with the number of its stream, and each stream with two bytes that repeat the port.
const protocol = 'v4.channel.k8s.io';
const streams = { data: 0, error: 1 };
const portBytes = 2;

/** One TCP connection to a port on the pod's loopback. It cannot be half closed, which the TLS on top makes up for. */
export async function portForward(
  pod: PodAddress,
  port: number,
): Promise<Duplex> {
  return openPodSocket(pod, `portforward?ports=${port}`, protocol, pipeOf);
}

function pipeOf(socket: WebSocket): Duplex {
  const pipe = new Duplex({
    // Its end would otherwise take with it what TLS has decrypted, and nobody has read yet.
    autoDestroy: false,
    read: () => socket.resume(),
    write: (chunk: Buffer, _encoding, done) =>
      socket.send(Buffer.concat([Buffer.of(streams.data), chunk]), () =>
        done(),
      ),
    destroy(error, done) {
      socket.resume();
      socket.close();
      done(error);
    },
  });
  pipe.on('error', () => {});

  const unread = [portBytes, portBytes];
  socket.on('message', (message: Buffer) => {
    const [stream] = message;
    const data = message.subarray(1 + unread[stream]);
    unread[stream] = Math.max(0, unread[stream] - (message.length - 1));
    if (data.length === 0 || pipe.destroyed) return;
    if (stream === streams.data && !pipe.push(data)) socket.pause();
    // It also comes after a connection that ended well, and then must not overtake the last bytes.
    if (stream === streams.error && pipe.readableLength === 0)
      pipe.destroy(new Error(data.toString()));
  });
  socket.on('close', () => pipe.push(null));
  return pipe;
}
