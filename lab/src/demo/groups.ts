import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { z } from 'zod';
import { catalogDirectory } from './service.ts';

const user = z.object({
  kind: z.literal('User'),
  metadata: z.object({ name: z.string() }),
  spec: z.object({ memberOf: z.array(z.string()) }),
});

/** The provider's directory is the files that the catalog reads too. It never asks the portal. */
export function groupsOf(account: string): string[] {
  return globSync(['org.yaml', '*/catalog-info.yaml'], {
    cwd: catalogDirectory,
  })
    .map(read)
    .filter(text => text.includes(account))
    .flatMap(text => loadAll(text))
    .flatMap(document => user.safeParse(document).data ?? [])
    .filter(({ metadata }) => metadata.name === account)
    .flatMap(({ spec }) => spec.memberOf);
}

function read(file: string): string {
  try {
    return readFileSync(join(catalogDirectory, file), 'utf8');
  } catch {
    // A test has just removed its app.
    return '';
  }
}
