// Between a session's fields and the columns of its row. Only the store imports this.
import type { Knex } from 'knex';
import type { z } from 'zod';
import type { Condition } from './conditions';
import {
  recordSchema,
  statusSchema,
  summarySchema,
  type Changes,
} from './record';

const columnOf = (field: string) =>
  field.replace(/[A-Z]/g, letter => `_${letter.toLowerCase()}`);

function readerOf<Schema extends z.ZodObject>(schema: Schema) {
  const fields = Object.keys(schema.shape);
  const columns = fields.map(columnOf);
  function read(row: Record<string, unknown>): z.infer<Schema> {
    const values: Record<string, unknown> = {};
    columns.forEach((column, index) => {
      if (row[column] !== null) values[fields[index]] = row[column];
    });
    return schema.parse(values);
  }
  return { columns, read };
}

export const fromRow = readerOf(recordSchema).read;
export const summaries = readerOf(summarySchema);
export const statuses = readerOf(statusSchema);

export function toRow(changes: Changes): Record<string, unknown> {
  const columns = Object.entries(changes)
    .filter(([, value]) => value !== undefined)
    .map(([field, value]) => [columnOf(field), toColumn(value)]);
  return Object.fromEntries(columns);
}

function toColumn(value: unknown): unknown {
  // PostgreSQL cannot store a NUL, and a cluster's message may hold one.
  if (typeof value === 'string') return value.replaceAll('\0', '\ufffd');
  return typeof value === 'object' && value !== null
    ? JSON.stringify(value)
    : value;
}

/** Unlike a change, a value that is undefined is an error here: leaving it out would widen the condition. */
export function toWhere(condition: Condition): Knex.QueryCallback {
  return query => {
    for (const [field, expected] of Object.entries(condition)) {
      if (typeof expected === 'function') expected(query, columnOf(field));
      else query.where(columnOf(field), expected);
    }
  };
}
