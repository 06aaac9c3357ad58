import type { Knex } from 'knex';
import { minutes, pause, type Clock } from '../clock';

/** After this, a holder is taken for dead. */
const longestHold = 1 * minutes;

/** Runs work one at a time by name, across every backend, without holding a transaction open. */
export class DbMutex {
  constructor(private readonly deps: { db: Knex; clock: Clock }) {}

  /** `work` calls `renew` just before each effect, since a slow cluster may have outlasted the hold. It throws if so. */
  async runExclusive<T>(
    name: string,
    work: (renew: () => Promise<void>) => Promise<T>,
  ): Promise<T> {
    const { db, clock } = this.deps;
    for (;;) {
      const now = clock();
      const hold = { name, until: now + longestHold };
      const won = await db('turns')
        .insert(hold)
        .onConflict('name')
        .merge()
        .where('turns.until', '<', now)
        .returning('name');
      if (won.length > 0) {
        try {
          return await work(() => this.renew(hold));
        } finally {
          await db('turns').where(hold).delete();
        }
      }
      await pause(100);
    }
  }

  private async renew(hold: { name: string; until: number }): Promise<void> {
    const { db, clock } = this.deps;
    const until = clock() + longestHold;
    if ((await db('turns').where(hold).update({ until })) === 0)
      throw new Error(`Another took the turn to ${hold.name}`);
    hold.until = until;
  }
}
