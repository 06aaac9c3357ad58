import { once } from 'node:events';
import { createServer } from 'node:http';
import { WebSocket } from 'ws';
import { settingsWith } from '../__testUtils__/settings';
import { Sockets } from './Sockets';
import { TerminalSockets } from './TerminalSockets';

/** Opens a socket on a session whose row reads as each of these in turn. */
async function waitThrough(...rows) {
  const sockets = new Sockets({
    settings: settingsWith(),
    tickets: { redeem: async () => true },
    portalOrigins: [],
    terminals: new TerminalSockets({
      store: { get: async () => (rows.length > 1 ? rows.shift() : rows[0]) },
      audit: { record: jest.fn() },
      runners: { acquire: jest.fn() },
    }),
  });
  const server = createServer()
    .on('upgrade', (...upgrade) => sockets.handle(...upgrade))
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  const socket = new WebSocket(
    `ws://127.0.0.1:${server.address().port}/api/breakglass/sessions/${'0'.repeat(36)}/terminal`,
    ['breakglass.v1', 'ticket.a'],
  );
  const messages = [];
  socket.on('message', data => messages.push(JSON.parse(data)));
  const [code, reason] = await once(socket, 'close');
  server.close();
  return { messages, code, reason: `${reason}` };
}

describe('a socket that waits for a start that fails', () => {
  const error = { code: 'cluster-unavailable' };
  const failing = [
    { state: 'starting' },
    { state: 'ending', endReason: 'start-failed', error },
  ];

  it('hears of no end if the session can be started again', async () => {
    expect(await waitThrough(...failing, { state: 'approved', error })).toEqual(
      { messages: [], code: 1012, reason: 'The session did not start' },
    );
  });

  it('hears of the end if it cannot', async () => {
    const failed = { state: 'failed', endReason: 'start-failed', error };
    expect(await waitThrough(...failing, failed)).toMatchObject({
      messages: [{ type: 'ended', reason: 'start-failed' }],
      code: 1000,
    });
  });
});
