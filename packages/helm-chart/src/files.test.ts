import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chartFiles } from './files';

it.each(Object.entries(chartFiles()).map(([path, text]) => ({ path, text })))(
  '$path is what the builders give; "yarn generate" brings it up to date',
  ({ path, text }) => {
    expect(readFileSync(join(__dirname, '..', path), 'utf8')).toBe(text);
  },
);
