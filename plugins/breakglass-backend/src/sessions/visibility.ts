// The store's SQL for who may see which sessions. Lists and search must agree on it.
import type { Knex } from 'knex';

/** A person, and the apps that they own. */
export interface VisibilityScope {
  requester: string;
  entityRefs: string[];
}

export interface SessionScope {
  entityRef?: string;
  visibleTo?: VisibilityScope;
  /** Of sensitive sessions, only those in which this person could have a part. */
  sensitiveTo?: VisibilityScope;
}

/** Sessions that this person asked for, or that are on one of their apps. */
export const isVisibleTo =
  ({ requester, entityRefs }: VisibilityScope) =>
  (either: Knex.QueryBuilder) =>
    either.where({ requester }).orWhereIn('entity_ref', entityRefs);

/** Narrows a query of another table to the rows whose session is in scope. */
export function narrowToScope(
  query: Knex.QueryBuilder,
  sessionIdColumn: string,
  { entityRef, visibleTo, sensitiveTo }: SessionScope,
): void {
  query
    .crossJoin(query.client.raw('sessions'))
    .whereRaw('sessions.id = ??', [sessionIdColumn]);
  if (entityRef) query.where({ entity_ref: entityRef });
  if (visibleTo) query.where(isVisibleTo(visibleTo));
  if (sensitiveTo) query.where(mayBeOpenTo(sensitiveTo));
}

/**
 * The rules decide later, but asking them takes long enough to be timed from outside,
 * and that would tell whether a guess at a hidden command was right.
 */
function mayBeOpenTo({ requester, entityRefs }: VisibilityScope) {
  const byThem = `%"by":"${requester}"%`;
  return (either: Knex.QueryBuilder) =>
    either
      .where({
        process_access: false,
        volume_access: false,
        downloads: false,
        forwarding: false,
      })
      .orWhere({ requester })
      .orWhereRaw('decision like ?', [byThem])
      .orWhereRaw('review like ?', [byThem])
      .orWhere(due =>
        due
          .where({ glass_broken: true })
          .whereNull('review')
          .whereIn('entity_ref', entityRefs),
      );
}
