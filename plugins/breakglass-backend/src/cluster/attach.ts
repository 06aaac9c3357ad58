import { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import type { ChannelLane } from './channel';
import { openPodSocket, type PodAddress } from './podSocket';
import { statusMessage } from './status';

// Each message starts with the number of its stream. On v4, an attach to stderr alone stalls behind a frozen stdout.
const protocol = 'v5.channel.k8s.io';
const streams = { stdin: 0, stdout: 1, stderr: 2, status: 3 };

/** A container's stdin, and one of its two output streams. The sealed channel on top does the pinging. */
export async function attach(
  cluster: string,
  pod: PodAddress,
  container: string,
  lane: ChannelLane,
): Promise<Duplex> {
  const query = new URLSearchParams({
    container,
    stdin: 'true',
    [lane]: 'true',
  });
  return openPodSocket(pod, `attach?${query}`, protocol, socket =>
    pipeOf(cluster, socket, lane),
  );
}

function pipeOf(cluster: string, socket: WebSocket, lane: ChannelLane): Duplex {
  const pipe = new Duplex({
    read: () => socket.resume(),
    write: (chunk: Buffer, _encoding, done) =>
      socket.send(Buffer.concat([Buffer.of(streams.stdin), chunk]), done),
    destroy(error, done) {
      // A polite close lets the last acknowledgement out. The library cuts it off if no answer comes.
      socket.resume();
      socket.close();
      done(error);
    },
  });
  // Whoever reads the pipe hears its errors. This covers the moment before anyone does.
  pipe.on('error', () => {});

  let why = 'the connection closed';
  socket.on('message', (message: Buffer) => {
    const data = message.subarray(1);
    if (data.length === 0 || pipe.destroyed) return;
    if (message[0] === streams[lane] && !pipe.push(data)) socket.pause();
    if (message[0] === streams.status) why = whyClosed(data.toString());
  });
  socket.on('error', error => (why = error.message));
  socket.on('close', () =>
    pipe.destroy(new Error(`Cluster ${cluster} dropped the attach: ${why}`)),
  );
  return pipe;
}

function whyClosed(status: string): string {
  return status.includes('"status":"Success"')
    ? 'the container stopped'
    : statusMessage(status);
}
