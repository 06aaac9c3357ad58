import {
  messageOf,
  TerminalConnection,
  type BreakglassClient,
  type ConnectionState,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { WebSocket } from 'ws';
import { formatClock } from '../output';
import { connectionMessage, type ConnectionMessage } from './connectionMessage';
import { Countdown } from './Countdown';
import { EscapeKeys } from './EscapeKeys';
import type { FollowUp } from './FollowUp';
import { LocalTerminal, terminalSize } from './LocalTerminal';

export type AttachOutcome =
  | { phase: 'ended' | 'replaced' | 'refused'; detail?: string }
  | { phase: 'left'; returnBy?: number };

export const escapeHelp =
  'After Enter, ~. leaves the session running, and ~+ extends it.';

const ctrlQ = 0x11;
/** A break shorter than this, such as a change of backend, is not mentioned. */
const quietMs = 1000;
/** How long a message covers a full-screen program. */
const coverMs = 4000;

/** Joins this terminal to an active session, until either side is done with it. */
export async function attachTerminal(
  client: BreakglassClient,
  session: Session,
  signal: AbortSignal,
  followUp?: FollowUp,
): Promise<AttachOutcome> {
  const { id } = session;
  const { stdin, stdout } = process;
  const terminal = new LocalTerminal();
  const countdown = new Countdown(session);
  let finish!: (outcome: AttachOutcome) => void;
  const finished = new Promise<AttachOutcome>(resolve => (finish = resolve));

  let state: ConnectionState = { phase: 'connecting' };
  let changedAt = Date.now();
  let lessRows = 0;
  const connection = new TerminalConnection({
    address: offset => client.terminal(id, offset),
    // It has the part of the browser's interface that is used.
    open: ({ url, protocols }) =>
      new WebSocket(url, protocols).on(
        'error',
        () => {},
      ) as unknown as globalThis.WebSocket,
    write: (bytes, done, isReplay) => terminal.write(bytes, done, isReplay),
    replayResize: () => {},
    fit(most) {
      const { cols, rows } = terminalSize(most);
      return { cols, rows: Math.max(1, rows - lessRows) };
    },
    onState(next) {
      if (next.phase !== state.phase) changedAt = Date.now();
      state = next;
      if (['ended', 'replaced', 'refused'].includes(next.phase))
        finish(next as AttachOutcome);
    },
  });

  const leave = () => finish({ phase: 'left', returnBy: connection.returnBy });

  let uncoverAt = Infinity;
  let isOver = false;
  const notify = (text: string) => {
    if (!isOver && terminal.notify(text)) uncoverAt = Date.now() + coverMs;
  };
  const extend = () =>
    client.extend(id).then(
      extended => {
        countdown.update(extended);
        notify(`The session now has ${formatClock(countdown.leftMs)} left.`);
      },
      error => notify(messageOf(error)),
    );
  const escapes = new EscapeKeys({
    '.': leave,
    '+': extend,
    '>': followUp && (() => followUp.start().then(notify)),
    '?': () => notify(escapeHelp),
  });
  function onKeys(typed: Buffer) {
    const keys = escapes.filter(typed);
    const resumes = keys.length === 1 && keys[0] === ctrlQ;
    if (resumes && state.phase === 'live' && state.keysLost)
      connection.resumeTyping();
    else if (keys.length > 0) connection.send(keys);
  }

  let told: ConnectionMessage | undefined;
  function tick() {
    const isSettled =
      state.phase === 'live' || Date.now() - changedAt > quietMs;
    const message = isSettled ? connectionMessage(state, told) : told;
    if (message && message.kind !== told?.kind) notify(message.text);
    told = message;
    const warning = countdown.takeWarning();
    if (warning) notify(warning);
    terminal.setTitle(countdown.title);
    // A program draws its whole screen again after a change of size.
    const isCalm = state.phase === 'live' && !state.keysLost;
    lessRows = isCalm && Date.now() > uncoverAt ? 1 : 0;
    if (lessRows) uncoverAt = Infinity;
    connection.resize();
  }
  const timers = [
    setInterval(tick, 250),
    followUp &&
      setInterval(
        () => followUp.look().then(message => message && notify(message)),
        2000,
      ),
    // Its page can extend it too.
    setInterval(
      () =>
        client.session(id).then(
          latest => countdown.update(latest),
          () => {},
        ),
      15_000,
    ),
  ];
  const resize = () => connection.resize();
  stdin.on('data', onKeys).on('end', leave).on('error', leave).resume();
  stdout.on('resize', resize);
  signal.addEventListener('abort', leave);
  if (signal.aborted) leave();
  connection.connect();

  const outcome = await finished;
  isOver = true;
  timers.forEach(clearInterval);
  stdin.off('data', onKeys);
  stdout.off('resize', resize);
  connection.close();
  terminal.restore();
  return outcome;
}
