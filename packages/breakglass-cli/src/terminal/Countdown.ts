import type { Session } from '@tower/plugin-breakglass-common/internal';
import { formatClock } from '../output';

const warnAtMs = [5 * 60_000, 60_000];

/** How long a session has left, by the portal's clock. */
export class Countdown {
  private endsAt = 0;
  private warnedAt = Infinity;

  constructor(private session: Session) {
    this.update(session);
  }

  get leftMs(): number {
    return this.endsAt - Date.now();
  }

  get title(): string {
    const { namespace, pod } = this.session;
    return `${formatClock(this.leftMs)} left, recorded: ${namespace}/${pod}`;
  }

  update(session: Session): void {
    if (session.endsAt !== this.session.endsAt) this.warnedAt = Infinity;
    this.session = session;
    const left = Date.parse(session.endsAt ?? '') - Date.parse(session.now);
    this.endsAt = Date.now() + left;
  }

  /** Each comes once. */
  takeWarning(): string | undefined {
    const mark = Math.min(...warnAtMs.filter(ms => this.leftMs <= ms));
    if (mark >= this.warnedAt) return undefined;
    this.warnedAt = mark;
    const more = this.session.extendsTo ? ' Enter ~ + extends it.' : '';
    return `The session ends in ${formatClock(this.leftMs)}.${more}`;
  }
}
