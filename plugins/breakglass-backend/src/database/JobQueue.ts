import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Knex } from 'knex';
import { randomUUID } from 'node:crypto';
import { minutes, seconds, type Clock } from '../clock';
import { reasonOf } from '../reasonOf';
import { backlogOf, type Backlog } from './backlog';

export interface Job<Payload> {
  key: string;
  payload: Payload;
  /** Of the earlier attempts. */
  failures: number;
  /** Renews the claim in a transaction, and throws if the claim is lost. */
  keepClaim(trx: Knex): Promise<void>;
}

export interface JobQueueOptions<Payload> {
  db: Knex;
  clock: Clock;
  logger: LoggerService;
  /** Completes "the work to…". It is stored with each job, so a new name needs a migration. */
  kind: string;
  longestWait: number;
  /** How long a backend that died keeps its job from the others. */
  claimMs?: number;
  work(job: Job<Payload>): Promise<void>;
}

/** The job waits as after any failure, but this one is expected: it is not logged, and holds up no other job. */
export class NotYetError extends Error {}

/** Work of one kind, which any backend can finish, and which is tried until it succeeds. */
export class JobQueue<Payload = void> {
  private readonly claimMs: number;
  private draining: Promise<void> | undefined;

  constructor(private readonly options: JobQueueOptions<Payload>) {
    this.claimMs = options.claimMs ?? 1 * minutes;
  }

  /** In the transaction that causes it. If the key's job is under way, that attempt loses its claim and the work starts again. */
  async add(
    trx: Knex,
    key: string,
    payload: Payload,
    delayMs = 0,
  ): Promise<void> {
    const { kind, clock } = this.options;
    await trx('jobs')
      .insert({
        kind,
        key,
        payload: JSON.stringify(payload) ?? null,
        claim: null,
        failures: 0,
        queued_at: clock(),
        due_at: clock() + delayMs,
      })
      .onConflict(['kind', 'key'])
      .merge();
  }

  /** One job at a time. Stops at the first failure, whose cause the rest are likely to share. Never rejects. */
  runDue(): Promise<void> {
    this.draining ??= this.drain().finally(() => (this.draining = undefined));
    return this.draining;
  }

  /** One job, ahead of any that wait. Never rejects. */
  async runIfDue(key: string): Promise<void> {
    await this.attempt(this.due(), key).catch(error => this.warn(error, key));
  }

  /** The same, whether it is due or not. The job is done when this resolves. */
  async runNow(key: string): Promise<void> {
    await this.attempt(this.rows(), key).catch(error => {
      this.warn(error, key);
      throw error;
    });
  }

  backlog(): Promise<Backlog> {
    return backlogOf(this.rows(), 'queued_at');
  }

  private async drain(): Promise<void> {
    for (;;) {
      let key: string | undefined;
      try {
        key = (await this.due().orderBy(['due_at', 'serial']).first('key'))
          ?.key;
        if (key === undefined) return;
        await this.attempt(this.due(), key);
      } catch (error) {
        this.warn(error, key);
        if (!(error instanceof NotYetError)) return;
      }
    }
  }

  /** Does nothing if the job is not among `rows`: it is done, or another backend has it. */
  private async attempt(rows: Knex.QueryBuilder, key: string): Promise<void> {
    const { db, clock, longestWait, work } = this.options;
    const claim = randomUUID();
    const [job] = await rows
      .where({ key })
      .update({ claim, due_at: clock() + this.claimMs })
      .returning(['payload', 'failures']);
    if (!job) return;

    const { failures } = job;
    const payload: Payload = JSON.parse(job.payload);
    const row = (trx = db) => this.rows(trx).where({ key, claim });
    const keepClaim = async (trx: Knex) => {
      if (!(await row(trx).update({ due_at: clock() + this.claimMs })))
        throw new Error('It was started again');
    };
    const renewal = setInterval(
      () => keepClaim(db).catch(() => {}),
      this.claimMs / 3,
    );
    try {
      await work({ key, payload, failures, keepClaim }).finally(() =>
        clearInterval(renewal),
      );
      await row().delete();
    } catch (error) {
      const wait = Math.min(2 ** failures * seconds, longestWait);
      await row().update({ failures: failures + 1, due_at: clock() + wait });
      throw error;
    }
  }

  private warn(error: unknown, key?: string): void {
    if (error instanceof NotYetError) return;
    const { logger, kind } = this.options;
    logger.warn(
      `The work to ${kind} is held up, and will be tried again: ${key ? `${key}: ` : ''}${reasonOf(error)}`,
    );
  }

  private due(): Knex.QueryBuilder {
    return this.rows().where('due_at', '<=', this.options.clock());
  }

  private rows(db = this.options.db): Knex.QueryBuilder {
    return db('jobs').where({ kind: this.options.kind });
  }
}
