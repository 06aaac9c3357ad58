import type {
  ActivitySummary,
  Attention,
  AuditPage,
  Commands,
  Lock,
  Preview,
  Report,
  RunResult,
  SearchPage,
  Session,
  SessionEventPage,
  SessionPage,
  SignedManifest,
  Survey,
  Targets,
  Ticket,
} from '../answers';
import type { Approval, Decision, LockRequest, Review } from '../approvals';
import { BreakglassError } from '../errors';
import {
  trustSchema,
  type AuditQuery,
  type Quarantine,
  type SearchQuery,
} from '../evidence';
import type {
  EndRequest,
  LogsQuery,
  PreviewRequest,
  SessionRequest,
} from '../request';
import type { SessionQuery } from '../session';
import {
  socketProtocol,
  ticketProtocolPrefix,
  type TerminalSize,
} from '../socket';
import type { RunRequest } from '../streams';
import { brokeOff, chunksOf, errorOf, rangeOf } from './answers';

/** Where to open one socket. The ticket in `protocols` works once. */
export interface SocketAddress {
  url: string;
  protocols: string[];
}

/** How far a download has come, in one version of its file. */
export interface FilePlace {
  version: string;
  offset: number;
}

export interface ClientOptions {
  /** It ends in `/api/breakglass`. */
  baseUrl(): Promise<string>;
  /** It adds the user's token. A `BreakglassError` that it throws is passed on. */
  fetch(url: string, init: RequestInit): Promise<Response>;
  via?: SessionRequest['via'];
  /** The API words these for programs. */
  rewordMalformed?(message: string): string;
}

/** A refusal by the backend rejects with a `BreakglassError`. */
export class BreakglassClient {
  private readonly options: ClientOptions;

  constructor(options: ClientOptions) {
    this.options = options;
  }

  /** Whoever is about to act on the answer asks for a fresh one. */
  targets(entityRef: string, { fresh = false } = {}) {
    const query = new URLSearchParams({ entityRef });
    if (fresh) query.set('fresh', 'true');
    return this.get<Targets>(`/targets?${query}`);
  }

  preview(request: PreviewRequest) {
    return this.post<Preview>('/preview', request);
  }

  request(request: SessionRequest) {
    return this.post<Session>('/sessions', {
      ...request,
      via: this.options.via,
    });
  }

  sessions(query: SessionQuery) {
    return this.get<SessionPage>(`/sessions?${searchOf(query)}`);
  }

  session(id: string) {
    return this.get<Session>(pathOf(id));
  }

  events(id: string, cursor?: string) {
    return this.get<SessionEventPage>(
      `${pathOf(id)}/events?${searchOf({ cursor })}`,
    );
  }

  attest(id: string, token: string) {
    return this.post<Session>(`${pathOf(id)}/attest`, { token });
  }

  approve(id: string, approval: Approval) {
    return this.post<Session>(`${pathOf(id)}/approve`, approval);
  }

  deny(id: string, decision: Decision) {
    return this.post<Session>(`${pathOf(id)}/deny`, decision);
  }

  review(id: string, review: Review) {
    return this.post<Session>(`${pathOf(id)}/review`, review);
  }

  async locks() {
    return (await this.get<{ items: Lock[] }>('/locks')).items;
  }

  lock(request: LockRequest) {
    return this.post<Lock>('/locks', request);
  }

  async unlock(id: string) {
    await this.send(`/locks/${encodeURIComponent(id)}`, { method: 'DELETE' });
  }

  cancel(id: string) {
    return this.post<Session>(`${pathOf(id)}/cancel`);
  }

  start(id: string, size?: TerminalSize) {
    return this.post<Session>(`${pathOf(id)}/start`, size);
  }

  extend(id: string) {
    return this.post<Session>(`${pathOf(id)}/extend`);
  }

  end(id: string, request: EndRequest) {
    return this.post<Session>(`${pathOf(id)}/end`, request);
  }

  terminal(id: string, offset: number) {
    return this.socket(id, `terminal?offset=${offset}`);
  }

  /** For one command, or one forwarded connection. */
  stream(id: string) {
    return this.socket(id, 'stream');
  }

  run(id: string, request: RunRequest) {
    return this.post<RunResult>(`${pathOf(id)}/run`, request);
  }

  /** The file from `from` on, or from its start if it has changed since. */
  async podFile(
    id: string,
    path: string,
    from: FilePlace | undefined,
    signal: AbortSignal,
  ) {
    const response = await this.send(
      `${pathOf(id)}/file?${searchOf({ path })}`,
      {
        signal,
        headers: from?.offset
          ? { Range: `bytes=${from.offset}-`, 'If-Range': `"${from.version}"` }
          : {},
      },
    );
    // A page on another origin may not read ETag or Content-Range, but may always read this.
    const [, version, size] =
      /; ?version=(\w+); ?size=(\d+)/.exec(
        response.headers.get('Content-Type') ?? '',
      ) ?? [];
    if (!version) brokeOff();
    return {
      version,
      size: Number(size),
      offset: response.status === 206 ? from!.offset : 0,
      chunks: chunksOf(response),
    };
  }

  async recording(id: string, signal: AbortSignal) {
    return chunksOf(await this.send(`${pathOf(id)}/recording`, { signal }));
  }

  async logs(id: string, query: LogsQuery) {
    const response = await this.send(
      `${pathOf(id)}/logs?${searchOf(query)}`,
      {},
    );
    return response.text().catch(brokeOff);
  }

  async recordingRange(id: string, offset: number, bytes: number) {
    return rangeOf(
      await this.send(`${pathOf(id)}/recording`, {
        headers: { Range: `bytes=${offset}-${offset + bytes - 1}` },
        // Chromium's cache would make requests for one address wait for each other.
        cache: 'no-store',
      }),
    );
  }

  manifest(id: string) {
    return this.get<SignedManifest>(`${pathOf(id)}/manifest`);
  }

  async trust() {
    return trustSchema.parse(await this.get('/trust'));
  }

  /** As the server sent it, with the identity provider's keys. */
  trustFile() {
    return this.file('/trust');
  }

  activitySummary(id: string) {
    return this.get<ActivitySummary>(`${pathOf(id)}/activity/summary`);
  }

  commands(id: string) {
    return this.get<Commands>(`${pathOf(id)}/commands`);
  }

  async transcript(id: string, signal?: AbortSignal) {
    return chunksOf(await this.send(`${pathOf(id)}/transcript`, { signal }));
  }

  archive(id: string, options: { manifestOnly: boolean }) {
    return this.file(`${pathOf(id)}/evidence?${searchOf(options)}`);
  }

  quarantine(id: string, quarantine: Quarantine) {
    return this.post<Session>(`${pathOf(id)}/quarantine`, quarantine);
  }

  search(query: SearchQuery) {
    return this.post<SearchPage>('/search', query);
  }

  audit(query: AuditQuery) {
    return this.get<AuditPage>(`/audit?${searchOf(query)}`);
  }

  attention() {
    return this.get<Attention>('/attention');
  }

  survey(cluster?: string) {
    return this.get<Survey>(`/survey?${searchOf({ cluster })}`);
  }

  report(quarter: string) {
    return this.get<Report>(`/report?${searchOf({ quarter })}`);
  }

  reportFile(quarter: string, format: 'csv' | 'json') {
    return this.file(`/report?${searchOf({ quarter, format })}`);
  }

  quarterExport(quarter: string) {
    return this.file(`/export?${searchOf({ quarter })}`);
  }

  private async socket(id: string, path: string): Promise<SocketAddress> {
    const { ticket } = await this.post<Ticket>(`${pathOf(id)}/ticket`);
    const base = await this.options.baseUrl();
    return {
      url: `${base.replace(/^http/, 'ws')}${pathOf(id)}/${path}`,
      protocols: [socketProtocol, ticketProtocolPrefix + ticket],
    };
  }

  private async file(path: string): Promise<Blob> {
    return (await this.send(path, {})).blob().catch(brokeOff);
  }

  private async get<T>(path: string): Promise<T> {
    return (await this.send(path, {})).json().catch(brokeOff);
  }

  private async post<T>(path: string, body?: object): Promise<T> {
    const content = body && {
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    };
    return (await this.send(path, { method: 'POST', ...content }))
      .json()
      .catch(brokeOff);
  }

  private async send(path: string, init: RequestInit): Promise<Response> {
    const { options } = this;
    const url = (await options.baseUrl()) + path;
    const response = await options.fetch(url, init).catch(error => {
      if (error instanceof BreakglassError) throw error;
      throw new BreakglassError(
        'portal-unavailable',
        'The portal did not answer. Check your connection.',
      );
    });
    if (!response.ok) throw await errorOf(response, options.rewordMalformed);
    return response;
  }
}

function pathOf(id: string): string {
  return `/sessions/${encodeURIComponent(id)}`;
}

function searchOf(query: object): URLSearchParams {
  return new URLSearchParams(
    Object.entries(query)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, String(value)]),
  );
}
