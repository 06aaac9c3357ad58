// What must be true of a session, said in its fields. The store turns it into SQL.
import type { Knex } from 'knex';
import type { SessionRecord } from './record';

type Test = (query: Knex.QueryBuilder, column: string) => void;

/** Each field equals a value or passes a test. Null means that it is not set. */
export type Condition = {
  [Field in keyof SessionRecord]?:
    Exclude<SessionRecord[Field], object> | null | Test;
};

const compared =
  (operator: string) =>
  (value: number | string): Test =>
  (query, column) =>
    query.where(column, operator, value);

export const above = compared('>');
export const atLeast = compared('>=');
export const atMost = compared('<=');
export const below = compared('<');
/** Set, and to another value. */
export const otherThan = compared('<>');

export const isSet: Test = (query, column) => query.whereNotNull(column);

export const oneOf =
  (values: readonly string[]): Test =>
  (query, column) =>
    query.whereIn(column, values);

export const reviewIsDue: Condition = { glassBroken: true, review: null };
