import {
  createApiFactory,
  discoveryApiRef,
  fetchApiRef,
  type DiscoveryApi,
  type FetchApi,
} from '@backstage/core-plugin-api';
import {
  BreakglassError,
  socketProtocol,
  ticketProtocolPrefix,
  trustSchema,
  type Approval,
  type ActivitySummary,
  type AuditPage,
  type AuditQuery,
  type Commands,
  type Decision,
  type EndRequest,
  type Lock,
  type LockRequest,
  type LogsQuery,
  type Preview,
  type PreviewRequest,
  type Quarantine,
  type Report,
  type Review,
  type SearchPage,
  type SearchQuery,
  type Session,
  type SessionEventPage,
  type SessionPage,
  type SessionQuery,
  type SessionRequest,
  type SignedManifest,
  type Targets,
  type TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import { brokeOff, chunksOf, errorOf, rangeOf } from './answers';
import { breakglassApiRef, type BreakglassApi } from './BreakglassApi';

export class BreakglassClient implements BreakglassApi {
  constructor(
    private readonly discovery: DiscoveryApi,
    private readonly fetchApi: FetchApi,
  ) {}

  targets(entityRef: string) {
    return this.get<Targets>(`/targets?${new URLSearchParams({ entityRef })}`);
  }

  preview(request: PreviewRequest) {
    return this.post<Preview>('/preview', request);
  }

  request(request: SessionRequest) {
    return this.post<Session>('/sessions', request);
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

  async terminal(id: string, offset: number) {
    const { ticket } = await this.post<{ ticket: string }>(
      `${pathOf(id)}/ticket`,
    );
    const base = await this.discovery.getBaseUrl('breakglass');
    return {
      url: `${base.replace(/^http/, 'ws')}${pathOf(id)}/terminal?offset=${offset}`,
      protocols: [socketProtocol, ticketProtocolPrefix + ticket],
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

  report(quarter: string) {
    return this.get<Report>(`/report?${searchOf({ quarter })}`);
  }

  reportFile(quarter: string, format: 'csv' | 'json') {
    return this.file(`/report?${searchOf({ quarter, format })}`);
  }

  quarterExport(quarter: string) {
    return this.file(`/export?${searchOf({ quarter })}`);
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
    const base = await this.discovery.getBaseUrl('breakglass');
    const response = await this.fetchApi.fetch(base + path, init).catch(() => {
      throw new BreakglassError(
        'portal-unavailable',
        'The portal did not answer. Check your connection.',
      );
    });
    if (!response.ok) throw await errorOf(response);
    return response;
  }
}

export const breakglassApiFactory = createApiFactory({
  api: breakglassApiRef,
  deps: { discovery: discoveryApiRef, fetchApi: fetchApiRef },
  factory: ({ discovery, fetchApi }) =>
    new BreakglassClient(discovery, fetchApi),
});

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
