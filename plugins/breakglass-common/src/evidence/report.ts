import { z } from 'zod';

/** A calendar quarter in UTC. */
export const quarterSchema = z
  .string()
  .regex(/^2\d{3}-Q[1-4]$/, 'must be a quarter, such as 2026-Q4');

export function quarterOf(time: number): string {
  const date = new Date(time);
  return `${date.getUTCFullYear()}-Q${Math.floor(date.getUTCMonth() / 3) + 1}`;
}

/** In milliseconds. `until` is the start of the next quarter. */
export function spanOf(quarter: string): { from: number; until: number } {
  const [year, number] = quarter.split('-Q').map(Number);
  return {
    from: Date.UTC(year, 3 * (number - 1)),
    until: Date.UTC(year, 3 * number),
  };
}

/** The query of `GET /export`. */
export const exportQuerySchema = z.strictObject({
  quarter: quarterSchema.optional().meta({
    description: 'In UTC. The default is the present one',
    examples: ['2026-Q4'],
  }),
});

/** The query of `GET /report`. */
export const reportQuerySchema = exportQuerySchema.extend({
  format: z.enum(['json', 'csv']).default('json'),
});
