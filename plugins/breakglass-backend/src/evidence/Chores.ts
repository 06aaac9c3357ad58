import type { LoggerService } from '@backstage/backend-plugin-api';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { randomUUID } from 'node:crypto';
import { minutes, seconds, type Clock } from '../clock';

/** How long a claim hides a chore from other backends. */
const claimMs = 1 * minutes;

export interface ChoreKind {
  name: string;
  longestWait: number;
  /** `keep` renews the claim in a transaction, and throws if the claim is lost. `failures` counts the earlier attempts. */
  work(
    subject: string,
    keep: (trx: Knex) => Promise<void>,
    failures: number,
  ): Promise<void>;
}

/** A queue of one kind of work, which any backend can finish and which is tried until it succeeds. */
export class Chores {
  private running: Promise<void> | undefined;

  constructor(
    private readonly db: Knex,
    private readonly logger: LoggerService,
    private readonly clock: Clock,
    private readonly kind: ChoreKind,
  ) {}

  /** If it is already in hand, that attempt loses its claim and the work starts again. */
  async add(trx: Knex, subject: string): Promise<void> {
    await trx('chores')
      .insert({
        kind: this.kind.name,
        subject,
        claim: null,
        failures: 0,
        due_at: this.clock(),
      })
      .onConflict(['kind', 'subject'])
      .merge();
  }

  /** Stops at the first failure, whose cause the rest are likely to share. Never rejects. */
  doDue(): Promise<void> {
    this.running ??= this.drain()
      .catch(error =>
        this.logger.warn(
          `The work to ${this.kind.name} is held up, and will be tried again: ${messageOf(error)}`,
        ),
      )
      .finally(() => (this.running = undefined));
    return this.running;
  }

  private async drain(): Promise<void> {
    const { db, clock, kind } = this;
    const due = () =>
      db('chores').where({ kind: kind.name }).where('due_at', '<=', clock());
    for (;;) {
      const next = await due().orderBy('due_at').first();
      if (!next) return;
      const { subject, failures } = next;
      const claim = randomUUID();
      const claimed = await due()
        .where({ subject })
        .update({ claim, due_at: clock() + claimMs });
      if (claimed) await this.attempt(subject, claim, failures);
    }
  }

  private async attempt(
    subject: string,
    claim: string,
    failures: number,
  ): Promise<void> {
    const { db, clock, kind } = this;
    const row = (trx: Knex) =>
      trx('chores').where({ kind: kind.name, subject, claim });
    const keep = async (trx: Knex) => {
      if (!(await row(trx).update({ due_at: clock() + claimMs })))
        throw new Error('It was started again');
    };
    const renewal = setInterval(() => keep(db).catch(() => {}), claimMs / 3);
    try {
      await kind
        .work(subject, keep, failures)
        .finally(() => clearInterval(renewal));
      await row(db).delete();
    } catch (error) {
      const wait = Math.min(2 ** failures * seconds, kind.longestWait);
      await row(db).update({ failures: failures + 1, due_at: clock() + wait });
      throw new Error(`${subject}: ${messageOf(error)}`);
    }
  }
}
