import type { Check } from '@tower/plugin-breakglass-common/internal';

export interface Finding extends Omit<Check, 'name'> {
  name:
    Check['name'] | 'contents' | 'chain' | 'coverage' | 'sign-ins' | 'activity';
}

export interface Verification {
  checks: Finding[];
  /** What even a pass does not show. */
  limits: string[];
}

export const passes = (checks: Finding[]) =>
  checks.every(({ status }) => status === 'passed');

export const combine = (parts: Verification[]): Verification => ({
  checks: parts.flatMap(({ checks }) => checks),
  limits: parts.flatMap(({ limits }) => limits),
});
