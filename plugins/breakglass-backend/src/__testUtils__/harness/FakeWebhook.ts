import { createHmac } from 'node:crypto';
import { HttpService, type Answer, type Call } from './Service';

/** Receives the alerts at `/alerts` and the audit chain at `/audit`. It refuses what is not signed. */
export class FakeWebhook extends HttpService {
  readonly secret = 'the secret of a test';
  /** While this is set, a call gets no answer, and is not heard. */
  hangs = false;
  /** Each as it first arrived. Delivery is at least once, so a receiver drops repeats. */
  readonly alerts = [];
  readonly auditChain = [];
  private readonly heard = new Set<string>();

  /** The types of a session's alerts, in alphabetical order. */
  alertsOf(sessionId: string): string[] {
    return this.alerts
      .filter(({ session }) => session?.id === sessionId)
      .map(({ type }) => type)
      .sort();
  }

  protected async answer({ url, headers, body }: Call): Promise<Answer> {
    if (this.hangs) await new Promise(() => {});
    const id = headers['webhook-id'];
    const signature = createHmac('sha256', this.secret)
      .update(`${id}.${headers['webhook-timestamp']}.${body}`)
      .digest('base64');
    if (headers['webhook-signature'] !== `v1,${signature}`)
      return { status: 401 };

    for (const line of `${body}`.trimEnd().split('\n')) {
      const item = JSON.parse(line);
      const [items, key] =
        url.pathname === '/audit'
          ? [this.auditChain, item.seq]
          : [this.alerts, id];
      if (!this.heard.has(key)) items.push(item);
      this.heard.add(key);
    }
    return {};
  }
}
