/* eslint-disable jest/no-standalone-expect -- tests call these methods */
import { once } from 'node:events';
import { WebSocket } from 'ws';
import { as, type Person } from '../backstage';
import { Terminal } from './Terminal';
import { until } from './until';

const finalStates = ['ended', 'failed', 'denied', 'cancelled', 'lapsed'];

/** The HTTP API of one backend, as one person. A refusal rejects with its `status`, `code` and `message`. */
export class Client {
  constructor(
    readonly backend: { url: string },
    private readonly person: Person,
  ) {}

  async get(path: string) {
    return (await this.call('GET', path)).json();
  }

  async post(path: string, body?: object) {
    return (await this.call('POST', path, body)).json();
  }

  async download(path: string): Promise<Buffer> {
    return Buffer.from(await (await this.call('GET', path)).arrayBuffer());
  }

  /** Asks for a session: by default, for a copy of `web-1` on Ground. */
  ask(terms: object = {}) {
    return this.post('/sessions', {
      entityRef: 'component:default/shop',
      cluster: 'lab',
      namespace: 'shop-dev',
      pod: 'web-1',
      reason: 'Orders fail with a 503',
      ...terms,
    });
  }

  start(id: string) {
    return this.post(`/sessions/${id}/start`);
  }

  /** Attaches to a session that has been started, and waits for its prompt. */
  async attach(id: string): Promise<Terminal> {
    await this.reaches(id, 'active');
    const terminal = await new Terminal(this, id).connect();
    await terminal.shows(/[$#] $/);
    return terminal;
  }

  async openShell(terms: object = {}): Promise<Terminal> {
    const { id } = await this.ask(terms);
    await this.start(id);
    return this.attach(id);
  }

  async end(id: string) {
    await this.post(`/sessions/${id}/end`);
    return this.reaches(id, 'ended');
  }

  session(id: string) {
    return this.get(`/sessions/${id}`);
  }

  /** Waits for a state, and fails at once on another that is final. */
  async reaches(id: string, state: string) {
    const session = await until(async () => {
      const now = await this.session(id);
      if (![state, ...finalStates].includes(now.state))
        throw new Error(`It is not ${state}: ${JSON.stringify(now)}`);
      return now;
    });
    if (session.state !== state)
      throw new Error(`It will never be ${state}: ${JSON.stringify(session)}`);
    return session;
  }

  /** Waits until the session matches, as by `toMatchObject`. */
  sees(id: string, expected: object) {
    return until(async () => {
      const session = await this.session(id);
      expect(session).toMatchObject(expected);
      return session;
    });
  }

  async events(id: string) {
    return (await this.get(`/sessions/${id}/events`)).items;
  }

  /** The exact bytes of each direction, as the recording's format describes them. */
  async recording(id: string): Promise<{ output: Buffer; input: Buffer }> {
    const cast = await this.download(`/sessions/${id}/recording`);
    const [, ...events] = `${cast}`
      .trimEnd()
      .split('\n')
      .map(line => JSON.parse(line));
    const bytesOf = direction =>
      Buffer.concat(
        events.flatMap(([, code, text], index) => {
          if (code !== direction) return [];
          const [, nextCode, exact] = events[index + 1] ?? [];
          return nextCode === 'b'
            ? Buffer.from(exact, 'base64')
            : Buffer.from(text);
        }),
      );
    return { output: bytesOf('o'), input: bytesOf('i') };
  }

  /** A stream's socket, which has made this request. It keeps what it is told and what it is sent. */
  async stream(id: string, request: object) {
    const { ticket } = await this.post(`/sessions/${id}/ticket`);
    const socket = new WebSocket(`${this.backend.url}/sessions/${id}/stream`, [
      'breakglass.v1',
      `ticket.${ticket}`,
    ]).on('error', () => {});
    const stream = {
      socket,
      messages: [],
      text: '',
      tells: (fields: object) =>
        until(() =>
          expect(stream.messages).toContainEqual(
            expect.objectContaining(fields),
          ),
        ),
    };
    socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) stream.text += data.subarray(1);
      else stream.messages.push(JSON.parse(`${data}`));
    });
    await once(socket, 'open');
    socket.send(JSON.stringify(request));
    return stream;
  }

  async manifest(id: string) {
    return JSON.parse((await this.get(`/sessions/${id}/manifest`)).manifest);
  }

  async call(method: string, path: string, body?: object, headers = {}) {
    const response = await fetch(`${this.backend.url}${path}`, {
      method,
      headers: {
        authorization: as(this.person),
        'content-type': 'application/json',
        ...headers,
      },
      body: JSON.stringify(body),
    });
    if (response.ok) return response;
    const { code, message } = (await response.json()).error;
    throw Object.assign(new Error(message), { status: response.status, code });
  }
}
