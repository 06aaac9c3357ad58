import { InvalidArgumentError } from 'commander';
import type { z } from 'zod';

/** A schema as a parser for commander, which names the option in its complaint. */
export function parsedBy<T>(schema: z.ZodType<T>): (text: string) => T {
  return text => {
    const result = schema.safeParse(text);
    if (result.success) return result.data;
    throw new InvalidArgumentError(`It ${result.error.issues[0].message}.`);
  };
}

/** The same, for an option that may be repeated. */
export function eachParsedBy<T>(
  schema: z.ZodType<T>,
): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parsedBy(schema)(text)];
}

/** Splits `KEY=VALUE`, whose value may hold further equals signs. */
export const splitPair = (text: string) => text.split(/=(.*)/s, 2);
