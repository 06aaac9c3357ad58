import type { Knex } from 'knex';

/** How much of some work waits. */
export interface Backlog {
  count: number;
  /** Since when the oldest item has waited. */
  since?: number;
}

export async function backlogOf(
  rows: Knex.QueryBuilder,
  sinceColumn: string,
): Promise<Backlog> {
  const { count, since } = await rows.first(
    // The sum keeps a planner from walking all of that column's index to find that nothing waits.
    rows.client.raw('count(*) as count, min(?? + 0) as since', sinceColumn),
  );
  return {
    count: Number(count),
    since: since === null ? undefined : Number(since),
  };
}
