import { messageOf } from '@tower/plugin-breakglass-common/internal';
import {
  egressProfilesSchema,
  type EgressProfiles,
} from '@tower/plugin-breakglass-node/internal';
import { readFile } from 'node:fs/promises';
import { CORE_SCHEMA, load, Type } from 'js-yaml';
import { z } from 'zod';

/** With merge keys, and without the default schema's dates, so that a description such as 2026-01-01 stays text. */
const schema = CORE_SCHEMA.extend({
  implicit: [
    new Type('tag:yaml.org,2002:merge', {
      kind: 'scalar',
      resolve: text => text === '<<',
    }),
  ],
});

export async function readEgressProfiles(
  file: string,
): Promise<EgressProfiles> {
  try {
    return egressProfilesSchema.parse(
      load(await readFile(file, 'utf8'), { schema }),
    );
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Error(`cannot use the egress profiles in ${file}:\n${cause}`);
  }
}
