import type { Cluster, KubeConfig } from '@kubernetes/client-node';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import {
  readAllPages,
  retryAfterMs,
  type Call,
} from '@tower/plugin-breakglass-node/internal';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Caller {
  username: string;
  groups: string[];
}

export interface Answer {
  status: number;
  body: unknown;
  /** The cluster's words, if it refused. */
  message: string;
  warnings: string[];
  retryAfter?: string;
}

export class Refusal extends Error {
  constructor(readonly answer: Answer) {
    super(`the cluster answered ${answer.status}: ${answer.message}`);
  }
}

export const rbacApi = '/apis/rbac.authorization.k8s.io/v1';

/** Good for the kinds that break-glass installs. */
export function collectionOf({
  apiVersion,
  kind,
  metadata,
}: {
  apiVersion: string;
  kind: string;
  metadata?: { namespace?: string };
}): string {
  return [
    apiVersion === 'v1' ? '/api' : '/apis',
    apiVersion,
    ...(metadata?.namespace ? ['namespaces', metadata.namespace] : []),
    `${kind.toLowerCase().replace(/y$/, 'ie')}s`,
  ].join('/');
}

/** Plain calls to one API server. The generated client hides warnings and cannot impersonate a group. */
export class Api {
  private agent: RequestOptions['agent'];

  constructor(
    private readonly kubeConfig: KubeConfig,
    private readonly timeoutSeconds: number,
    private readonly interrupt = new AbortController().signal,
  ) {}

  get cluster(): Cluster {
    return this.kubeConfig.getCurrentCluster()!;
  }

  get server(): string {
    return this.cluster.server.replace(/\/+$/, '');
  }

  /** For what must go on after Ctrl-C. */
  uninterrupted(): Api {
    return new Api(this.kubeConfig, this.timeoutSeconds);
  }

  /** The same limits, with another credential. */
  using(kubeConfig: KubeConfig): Api {
    return new Api(kubeConfig, this.timeoutSeconds, this.interrupt);
  }

  /** Throws only when there is no answer. */
  async send(call: Call): Promise<Answer> {
    for (let waited = 0; ;) {
      const answer = await this.sendOnce(call);
      const wait = retryAfterMs(answer, waited);
      if (!wait) return answer;
      await sleep(wait);
      waited += wait;
    }
  }

  async expect<T>(call: Call): Promise<T> {
    const answer = await this.send(call);
    if (answer.status >= 300) throw new Refusal(answer);
    return answer.body as T;
  }

  get<T>(path: string): Promise<T> {
    return this.expect({ method: 'GET', path });
  }

  create<T>(path: string, body: object): Promise<T> {
    return this.expect({ method: 'POST', path, body });
  }

  async createIfAbsent(path: string, body: object): Promise<void> {
    const answer = await this.send({ method: 'POST', path, body });
    if (answer.status >= 300 && answer.status !== 409)
      throw new Refusal(answer);
  }

  /** Takes any 404 as absent: for a kind that is not installed, such as Kyverno's, the API server sends no Status. */
  async find<T>(path: string): Promise<T | undefined> {
    try {
      return await this.get<T>(path);
    } catch (error) {
      if (error instanceof Refusal && error.answer.status === 404)
        return undefined;
      throw error;
    }
  }

  list<T>(path: string, labelSelector = ''): Promise<T[]> {
    return readAllPages({
      read: async (limit, next = '') => {
        const query = new URLSearchParams({
          limit: String(limit),
          continue: next,
          labelSelector,
        });
        const { items, metadata } = await this.get<{
          items: T[];
          metadata: { continue?: string };
        }>(`${path}?${query}`);
        return { items, next: metadata.continue };
      },
      statusOf: error =>
        error instanceof Refusal ? error.answer.status : undefined,
    });
  }

  /** Looks until `look` gives a value, and gives undefined once the time is up. */
  async poll<T>(
    seconds: number,
    look: () => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const deadline = Date.now() + seconds * 1000;
    for (;;) {
      const value = await look();
      if (value !== undefined || Date.now() > deadline) return value;
      await sleep(250);
    }
  }

  private async sendOnce(call: Call): Promise<Answer> {
    if (this.interrupt.aborted) throw new Error('interrupted');
    const timeout = AbortSignal.timeout(this.timeoutSeconds * 1000);
    const signal = AbortSignal.any([timeout, this.interrupt]);
    try {
      // A credential plugin takes no signal, and may wait for a person.
      const aborted = once(signal, 'abort').then(() =>
        Promise.reject(signal.reason),
      );
      return await Promise.race([this.exchange(call, signal), aborted]);
    } catch (error) {
      if (this.interrupt.aborted) throw new Error('interrupted');
      const why = timeout.aborted
        ? `nothing came within ${this.timeoutSeconds} s`
        : messageOf(error);
      throw new Error(`no answer from ${this.server}: ${why}`);
    }
  }

  private async exchange(
    { method, path, body, as }: Call,
    signal: AbortSignal,
  ): Promise<Answer> {
    const options: RequestOptions = { method, signal };
    await this.kubeConfig.applyToHTTPSOptions(options);
    // The library makes an agent, and so a handshake, for each request.
    options.agent = this.agent ??=
      options.agent && Object.assign(options.agent, { keepAlive: true });
    options.headers = Object.assign(options.headers ?? {}, {
      Accept: 'application/json, */*',
      'User-Agent': 'breakglass',
      'Content-Type':
        method === 'PATCH'
          ? 'application/strategic-merge-patch+json'
          : 'application/json',
      ...(as && impersonating(as)),
    });
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(this.server + path, options, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body)),
    );
    const parsed = jsonOf(await text(response));
    const status = response.statusCode ?? 0;
    if (status < 300 && !parsed)
      throw new Error('what answers there is not a Kubernetes API server');
    return {
      status,
      body: parsed,
      message: parsed?.message ?? response.statusMessage ?? '',
      warnings: response.headersDistinct.warning ?? [],
      retryAfter: response.headers['retry-after'],
    };
  }
}

function impersonating({
  username,
  groups = [],
  extra = {},
}: NonNullable<Call['as']>): object {
  const extras = Object.entries(extra).map(([key, value]) => [
    `Impersonate-Extra-${encodeURIComponent(key)}`,
    value,
  ]);
  return {
    'Impersonate-User': username,
    'Impersonate-Group': groups,
    ...Object.fromEntries(extras),
  };
}

function jsonOf(body: string): { message?: string } | undefined {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
