import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { WebSocketServer } from 'ws';
import { createChannelKey } from './channel/key';
import { secure } from './channel/tls';
import { portForward } from './portForward';

it('a reader that is late still gets the last bytes of a connection that both sides have ended', async () => {
  const key = await createChannelKey();
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', webSocket => {
    const pod = new Duplex({
      read() {},
      write: (chunk, _encoding, done) =>
        webSocket.send(Buffer.concat([Buffer.of(0), chunk]), done),
      final: () => webSocket.close(),
    });
    webSocket.send(Buffer.of(0, 80, 0));
    webSocket.on('message', message => pod.push(message.subarray(1)));
    const supervisor = new TLSSocket(pod, {
      isServer: true,
      allowHalfOpen: true,
      key: key.privateKey,
      cert: key.certificate,
    });
    supervisor.resume().on('end', () => supervisor.end('the answer'));
  });
  await once(server, 'listening');

  const url = `ws://127.0.0.1:${server.address().port}`;
  const pipe = await portForward({ url, options: {} }, 80);
  const socket = secure(pipe, key).end('the question');
  await once(pipe, 'end');
  await setImmediate();
  server.close();
  expect(await text(socket)).toBe('the answer');
  pipe.destroy();
});
