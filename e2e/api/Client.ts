import { expect } from '@playwright/test';
import type {
  SearchPage,
  Session,
  SessionRequest,
  SessionState,
} from '@tower/plugin-breakglass-common/internal';
import type { Account, TestApp } from '../support/app.ts';
import { labPortal, type Portal } from '../support/portal.ts';

const finalStates = ['ended', 'failed', 'denied', 'cancelled', 'lapsed'];

export interface Refusal {
  status: number;
  code: string;
  message: string;
}

/** The HTTP API, as one person. */
export class Client {
  readonly base: string;
  private readonly token: string;

  constructor(account: Pick<Account, 'token'>, portal: Portal = labPortal) {
    this.base = `${portal.url}/api/breakglass`;
    this.token = account.token;
  }

  fetch(
    path: string,
    { headers, ...init }: RequestInit = {},
  ): Promise<Response> {
    return fetch(`${this.base}${path}`, {
      ...init,
      headers: {
        authorization: `Bearer ${this.token}`,
        'content-type': 'application/json',
        ...headers,
      },
    });
  }

  async get<T>(path: string): Promise<T> {
    return accepted(await this.fetch(path));
  }

  async post<T = Session>(path: string, body?: object): Promise<T> {
    return accepted(
      await this.fetch(path, { method: 'POST', body: JSON.stringify(body) }),
    );
  }

  /** For a call that should fail. A string is sent as it is. */
  async refusal(
    method: 'GET' | 'POST',
    path: string,
    body?: object | string,
  ): Promise<Refusal> {
    const response = await this.fetch(path, {
      method,
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const { error } = (await response.json()) as { error?: Refusal };
    return {
      status: response.status,
      code: error?.code ?? '',
      message: error?.message ?? '',
    };
  }

  async start(request: SessionRequest): Promise<Session> {
    const { id } = await this.post('/sessions', request);
    return this.post(`/sessions/${id}/start`);
  }

  /** Waits for a state, through a restart of the backend if need be. */
  async reaches(id: string, state: SessionState): Promise<Session> {
    let session: Session | undefined;
    await expect(async () => {
      session = await this.get<Session>(`/sessions/${id}`);
      expect([state, ...finalStates], JSON.stringify(session)).toContain(
        session.state,
      );
    }).toPass({ timeout: 90_000, intervals: [250, 500] });
    expect(session?.state, JSON.stringify(session)).toBe(state);
    return session!;
  }

  async end(id: string, body?: object): Promise<Session> {
    await this.post(`/sessions/${id}/end`, body);
    return this.reaches(id, 'ended');
  }

  /** Waits until its recording is anchored and indexed. */
  async settles(id: string): Promise<void> {
    await expect(async () =>
      expect(
        (await this.get<Session>(`/sessions/${id}`)).recording,
      ).toMatchObject({ anchored: true, indexed: expect.any(String) }),
    ).toPass({ timeout: 600_000, intervals: [250, 500] });
  }

  search(q: string): Promise<SearchPage> {
    return this.post('/search', { q });
  }

  async recording(id: string): Promise<Buffer> {
    const response = await this.fetch(`/sessions/${id}/recording`);
    if (!response.ok) await accepted(response);
    return Buffer.from(await response.arrayBuffer());
  }
}

async function accepted<T>(response: Response): Promise<T> {
  if (!response.ok)
    throw new Error(
      `${response.url}: ${response.status} ${await response.text()}`,
    );
  return (await response.json()) as T;
}

export function ownerOf(app: TestApp): Client {
  return new Client(app.owner, app.portal);
}

export function requestFor(
  app: TestApp,
  choices: Partial<SessionRequest> = {},
): SessionRequest {
  return {
    entityRef: app.entityRef,
    cluster: 'lab',
    namespace: app.namespace,
    pod: app.pod,
    reason: 'Orders fail with a 503',
    ...choices,
  };
}

/** The payloads of the Backstage notifications that lead this person to a session. */
export async function notificationsOf(
  { token }: Account,
  sessionId: string,
  portal: Portal = labPortal,
): Promise<object[]> {
  const response = await fetch(
    `${portal.url}/api/notifications/notifications?limit=100`,
    { headers: { authorization: `Bearer ${token}` } },
  );
  const { notifications } = await accepted<{
    notifications: { payload: { link?: string } }[];
  }>(response);
  return notifications
    .map(({ payload }) => payload)
    .filter(({ link }) => link === `/breakglass/sessions/${sessionId}`);
}
