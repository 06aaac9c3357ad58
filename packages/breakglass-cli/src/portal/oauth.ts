// Backstage's own sign-in for command lines: OAuth with PKCE and a loopback redirect (RFC 8252).
import {
  BreakglassError,
  errorOf,
} from '@tower/plugin-breakglass-common/internal';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { z } from 'zod';
import { reach } from './reach';

export interface Tokens {
  accessToken: string;
  expiresAt: number;
  /** Only if the portal gives them. Each works once. */
  refreshToken?: string;
}

const grantSchema = z.object({
  access_token: z.string(),
  expires_in: z.number(),
  refresh_token: z.string().optional(),
});

const patienceMs = 10 * 60_000;
const clientIdOf = (url: string) =>
  `${url}/api/auth/.well-known/oauth-client/cli.json`;
const random = () => randomBytes(32).toString('base64url');

export const signedOut = (url: string) =>
  new BreakglassError(
    'unauthenticated',
    `You are not signed in, or no longer. Run: breakglass login ${url}`,
  );

const post = (address: string, body: object) =>
  reach(address, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });

/** `show` gets the address for the browser, and may answer with the one on which that ended. */
export async function signIn(
  url: string,
  show: (address: string, signal: AbortSignal) => Promise<string | undefined>,
): Promise<Tokens> {
  const clientId = await readClientId(url);
  const [verifier, state] = [random(), random()];
  const over = new AbortController();
  let arrive: (answer: URLSearchParams) => void;
  const isOurs = (answer: URLSearchParams) => answer.get('state') === state;
  const server = createServer((request, response) => {
    const answer = new URLSearchParams(request.url?.split('?')[1]);
    response.setHeader('Content-Type', 'text/plain');
    if (!isOurs(answer)) response.writeHead(404).end('Not this sign-in.');
    else
      response.end('You can go back to your terminal.', () => arrive(answer));
  }).listen(0, '127.0.0.1');
  try {
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    const redirect = { redirect_uri: `http://127.0.0.1:${port}/callback` };
    const query = new URLSearchParams({
      client_id: clientId,
      ...redirect,
      response_type: 'code',
      scope: 'openid offline_access',
      state,
      code_challenge: createHash('sha256').update(verifier).digest('base64url'),
      code_challenge_method: 'S256',
    });
    const consentPage = await begin(url, query);
    const answer = await new Promise<URLSearchParams>((resolve, reject) => {
      arrive = resolve;
      const giveUp = (why: string) => reject(new Error(`${why} Try again.`));
      setTimeout(() => giveUp('Nobody signed in in time.'), patienceMs).unref();
      show(consentPage, over.signal).then(pasted => {
        if (!pasted) return;
        const found = new URLSearchParams(pasted.trim().split('?')[1]);
        if (isOurs(found)) resolve(found);
        else giveUp('That is not the address on which this sign-in ended.');
      }, reject);
    });
    const code = answer.get('code');
    if (!code)
      throw new Error(
        `The sign-in was refused: ${answer.get('error_description') ?? answer.get('error')}.`,
      );
    return await exchange(url, {
      grant_type: 'authorization_code',
      code,
      code_verifier: verifier,
      ...redirect,
    });
  } finally {
    over.abort();
    server.close().closeAllConnections();
  }
}

export function refresh(url: string, refreshToken: string): Promise<Tokens> {
  return exchange(url, {
    grant_type: 'refresh_token',
    refresh_token: refreshToken,
  });
}

export async function revoke(url: string, token: string): Promise<void> {
  const client_id = await readClientId(url);
  const response = await post(`${url}/api/auth/v1/revoke`, {
    token,
    client_id,
  });
  if (!response.ok) throw new Error(`The portal answered ${response.status}.`);
}

/** The browser could ask this itself, but a refusal would then be lost to the terminal. */
async function begin(url: string, query: URLSearchParams): Promise<string> {
  const response = await reach(`${url}/api/auth/v1/authorize?${query}`, {
    redirect: 'manual',
  });
  const page = response.headers.get('Location');
  if (page) return page;
  throw new Error(
    `The portal refused to begin a sign-in: ${(await errorOf(response)).message}. Backstage signs a command line in only over HTTPS.`,
  );
}

/** The portal knows itself by one address, which may not be the one that was typed. */
async function readClientId(url: string): Promise<string> {
  const response = await reach(clientIdOf(url));
  const { data } = z
    .object({ client_id: z.url({ protocol: /^https?$/ }) })
    .safeParse(await response.json().catch(() => undefined));
  if (data) return data.client_id;
  throw new Error(
    `${url} offers no sign-in for command lines. Give the address of the portal's backend, or ask an admin to turn on auth.clientIdMetadataDocuments.`,
  );
}

async function exchange(url: string, grant: object): Promise<Tokens> {
  const response = await post(`${url}/api/auth/v1/token`, grant);
  const { data } = grantSchema.safeParse(await response.json().catch(() => {}));
  if (!data)
    throw response.status >= 500
      ? new BreakglassError(
          'portal-unavailable',
          `The portal answered the sign-in with status ${response.status}. Try again.`,
        )
      : signedOut(url);
  return {
    accessToken: data.access_token,
    expiresAt: Date.now() + data.expires_in * 1000,
    refreshToken: data.refresh_token,
  };
}
