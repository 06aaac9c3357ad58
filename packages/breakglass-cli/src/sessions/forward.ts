import {
  destinationsSchema,
  failureOf,
  isPassing,
  messageOf,
  sleep,
  whyNoShell,
  type BreakglassClient,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { Command, InvalidArgumentError } from 'commander';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { say } from '../output';
import { connect } from '../portal/connect';
import { joinStream } from '../portal/stream';
import { exitAfter } from './interrupt';
import { findSession, sessionHelp } from './names';
import { openSession } from './openSession';

interface Forward {
  port: number;
  destination: string;
}

export function parseForward(text: string, earlier: Forward[] = []): Forward[] {
  const [, local, rest, remote] =
    /^(?:(\d{1,5}):)?(.+:(\d+))$/.exec(text) ?? [];
  const [destination] = destinationsSchema.safeParse([rest]).data ?? [];
  const port = Number(local ?? remote);
  if (destination && port <= 65535) return [...earlier, { port, destination }];
  throw new InvalidArgumentError(
    'It must be LOCAL_PORT:HOST:PORT, such as 6060:localhost:6060.',
  );
}

export function forwardCommand(): Command {
  return new Command('forward')
    .description(
      "open destinations of a session that has the term forwarding, on this machine's loopback",
    )
    .argument('<session>', sessionHelp)
    .argument(
      '<ports...>',
      'each LOCAL_PORT:HOST:PORT. Without LOCAL_PORT it is the same as PORT, and 0 picks a free one',
      parseForward,
    )
    .action((id: string, forwards: Forward[]) =>
      exitAfter(async signal => {
        const portal = await connect();
        const { client } = portal;
        const found = await findSession(portal, id);
        assertApproved(found, forwards);
        const session = await openSession(client, found, signal);
        await attend(client, session, signal, () =>
          Promise.all(
            forwards.map(each => listen(client, session, each, signal)),
          ),
        );
      }),
    );
}

/** The pod would refuse each connection too, but only once someone made one. */
function assertApproved(session: Session, forwards: Forward[]): void {
  const { forwarding, destinations } = session;
  if (!forwarding)
    throw new Error(
      'This session does not have the term forwarding. Ask for one with --forwarding and --destination.',
    );
  for (const { destination } of forwards)
    if (!destinations.includes(destination))
      throw new Error(
        `${destination} is not one of this session's destinations, which are: ${destinations.join(', ')}.`,
      );
}

async function listen(
  client: BreakglassClient,
  { id }: Session,
  { port, destination }: Forward,
  interrupt: AbortSignal,
): Promise<void> {
  async function serve(socket: Socket) {
    const gone = new AbortController();
    socket.on('error', () => gone.abort());
    const signal = AbortSignal.any([interrupt, gone.signal]);
    const ends = { input: socket, stdout: socket, signal };
    await joinStream(client, id, { type: 'forward', destination }, ends).catch(
      error => {
        if (!signal.aborted) say(`${destination}: ${messageOf(error)}`);
        // Not a plain close, which would pass for the end of the answer.
        if (!socket.destroyed) socket.resetAndDestroy();
      },
    );
  }
  const server = createServer({ allowHalfOpen: true, noDelay: true }, serve);
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(error => {
    throw new Error(
      `Port ${port} cannot be opened here (${error.code}). Name another, or 0 for any: 0:${destination}`,
    );
  });
  const { port: local } = server.address() as AddressInfo;
  process.stdout.write(
    `Forwarding from 127.0.0.1:${local} to ${destination}\n`,
  );
}

/** Keeps the session from ending for want of a client, until it ends for another reason. */
async function attend(
  client: BreakglassClient,
  { id }: Session,
  signal: AbortSignal,
  onFirstOpen: () => Promise<unknown>,
): Promise<never> {
  const failed = new AbortController();
  const either = AbortSignal.any([signal, failed.signal]);
  let hasOpened = false;
  function onOpen() {
    if (!hasOpened) onFirstOpen().catch(error => failed.abort(error));
    hasOpened = true;
  }
  for (; ; await sleep(1000, either)) {
    const ends = { signal: either, onOpen };
    const loss = await joinStream(client, id, { type: 'forward' }, ends).then(
      () => undefined,
      (error: unknown) => error,
    );
    either.throwIfAborted();
    const session = await client.session(id).catch(() => undefined);
    if (session?.endReason) throw new Error(whyNoShell(session));
    if (loss && !(hasOpened && isPassing(failureOf(loss)))) throw loss;
  }
}
