import {
  parseJson,
  pointOf,
  trustedRootSchema,
  trustSchema,
  type Trust,
} from '@tower/plugin-breakglass-common/internal';
import {
  pinnedProviderSchema,
  type PinnedProvider,
} from '@tower/plugin-breakglass-node/internal';
import { realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { readText } from '../readText';

export interface Pins {
  trust?: string;
  key?: string[];
  trustedRoot?: string;
  provider?: string;
}

export interface Pinned extends Trust {
  provider?: PinnedProvider;
}

const pinnedSchema = trustSchema.extend({
  provider: pinnedProviderSchema.optional(),
});

/** The keys that the verifier chose. `evidence` is the path being verified, which may not supply them. */
export function readPinned(
  { trust, key = [], trustedRoot, provider }: Pins,
  evidence: string,
): Pinned {
  const read = (file: string) => {
    if (realpathSync(file).startsWith(realpathSync(evidence) + sep))
      throw new Error(
        `${file} is inside the evidence, which cannot vouch for itself. Pin keys that you got from the portal.`,
      );
    return readText(file);
  };

  const ownPin = provider && {
    provider: parseJson(provider, pinnedProviderSchema, read(provider)),
  };

  if (trust && key.length === 0 && !trustedRoot)
    return { ...parseJson(trust, pinnedSchema, read(trust)), ...ownPin };
  if (trust || key.length === 0 || !trustedRoot)
    throw new Error(
      'give either --trust, the saved answer of GET /trust, or both --key and --trusted-root',
    );
  return {
    keys: key.map(file => {
      const pem = read(file);
      if (!pointOf(pem))
        throw new Error(`${file} is not a P-256 public key in PEM.`);
      return pem;
    }),
    trustedRoot: parseJson(trustedRoot, trustedRootSchema, read(trustedRoot)),
    ...ownPin,
  };
}
