/** In the order of the tally. */
export const STAGE_NAMES = [
  'lint',
  'types',
  'go',
  'node',
  'jest',
  'e2e',
] as const;
export type StageName = (typeof STAGE_NAMES)[number];
