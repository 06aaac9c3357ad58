import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { chartFiles } from './files';

for (const [path, text] of Object.entries(chartFiles())) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
