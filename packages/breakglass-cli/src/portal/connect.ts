import {
  BreakglassClient,
  BreakglassError,
} from '@tower/plugin-breakglass-common/internal';
import { accessTokenFor, readCredentials } from './credentials';
import { signedOut } from './oauth';
import { portalUrlOf, reach } from './reach';

export interface Portal {
  client: BreakglassClient;
  /** The signed-in person's entity reference. */
  me(): Promise<string>;
}

/** The portal of the last `login`, or the one that the environment names. */
export async function connect(): Promise<Portal> {
  const { BREAKGLASS_URL: named, BREAKGLASS_TOKEN } = process.env;
  const given = BREAKGLASS_TOKEN?.trim();
  // The header's own complaint would quote it.
  if (given && !/^[!-~]+$/.test(given))
    throw new Error('BREAKGLASS_TOKEN must be one word: the token alone.');
  if (given && !named)
    throw new Error('BREAKGLASS_TOKEN needs BREAKGLASS_URL too.');
  const url = named ? portalUrlOf(named) : (await readCredentials())?.url;
  if (!url) throw signedOut('URL');

  const token = async () => given || accessTokenFor(url);
  const refused = given
    ? new BreakglassError(
        'unauthenticated',
        "The portal does not take BREAKGLASS_TOKEN. It must be a person's Backstage token, and lasts an hour.",
      )
    : signedOut(url);
  return {
    client: new BreakglassClient({
      baseUrl: async () => `${url}/api/breakglass`,
      via: 'cli',
      async fetch(address, init) {
        const Authorization = `Bearer ${await token()}`;
        const headers = { ...init.headers, Authorization };
        const response = await reach(address, { ...init, headers });
        if (response.status === 401) throw refused;
        return response;
      },
    }),
    async me() {
      const person = personIn(await token());
      if (!person) throw refused;
      return person;
    },
  };
}

/** Unchecked: it only narrows a list, and the portal judges the token. */
export function personIn(token: string): string | undefined {
  try {
    return JSON.parse(`${Buffer.from(token.split('.')[1], 'base64url')}`).sub;
  } catch {
    return undefined;
  }
}
