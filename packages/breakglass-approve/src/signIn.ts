// The authorization code flow with PKCE, whose nonce is the statement.
import { writeStatement } from '@tower/plugin-breakglass-common/internal';
import * as oauth from 'oauth4webapi';
import type { Asked } from './asked';
import type { PageConfig } from './config';

export interface Pending {
  asked: Asked;
  state: string;
  verifier: string;
}

const storageKey = 'breakglass-sign-in';
const redirectUri = window.location.origin + window.location.pathname;
const isLocal = (url = '') => new URL(url).hostname === 'localhost';

export function isReturning(address: URL): boolean {
  return address.searchParams.has('state');
}

export async function beginSignIn(config: PageConfig, asked: Asked) {
  const server = await discover(config);
  const pending: Pending = {
    asked,
    state: oauth.generateRandomState(),
    verifier: oauth.generateRandomCodeVerifier(),
  };
  const url = new URL(server.authorization_endpoint ?? '');
  const parameters = {
    ...config.parameters,
    client_id: config.clientId,
    redirect_uri: redirectUri,
    response_type: 'code',
    scope: config.scope ?? 'openid email',
    state: pending.state,
    nonce: writeStatement(asked.statement),
    code_challenge: await oauth.calculatePKCECodeChallenge(pending.verifier),
    code_challenge_method: 'S256',
    // Each asks for a new sign-in, and providers differ in which they heed.
    max_age: String(config.maxAge ?? 0),
    prompt: 'login',
  };
  for (const [name, value] of Object.entries(parameters))
    url.searchParams.set(name, value);
  sessionStorage.setItem(storageKey, JSON.stringify(pending));
  window.location.assign(url);
}

/** The sign-in that a click on this page began. Anyone can send a browser here with the code of another. */
export function takePending(): Pending {
  const stored = sessionStorage.getItem(storageKey);
  sessionStorage.removeItem(storageKey);
  if (!stored)
    throw new Error(
      "This sign-in did not begin on this page, so it was discarded. Start from the session's page in the portal.",
    );
  return JSON.parse(stored);
}

/** Redeems the code in the address for an ID token. */
export async function finishSignIn(
  config: PageConfig,
  { asked, state, verifier }: Pending,
  address: URL,
): Promise<string> {
  const server = await discover(config);
  const client = { client_id: config.clientId };

  const response = await oauth.authorizationCodeGrantRequest(
    server,
    client,
    // eslint-disable-next-line new-cap -- The library's name for a client with no secret.
    oauth.None(),
    oauth.validateAuthResponse(server, client, address, state),
    redirectUri,
    verifier,
    {
      [oauth.allowInsecureRequests]: isLocal(server.token_endpoint),
      [oauth.customFetch]: askProvider,
    },
  );
  const { id_token: token } = await oauth.processAuthorizationCodeResponse(
    server,
    client,
    response,
    { expectedNonce: writeStatement(asked.statement), requireIdToken: true },
  );
  return token!;
}

/** In the provider's words, where it gave any. */
export function whyFailed(error: unknown): string {
  if (
    error instanceof oauth.AuthorizationResponseError ||
    error instanceof oauth.ResponseBodyError
  )
    return `The identity provider refused: ${error.error_description ?? error.error}`;
  return error instanceof Error ? error.message : String(error);
}

async function discover({ issuer, metadataUrl }: PageConfig) {
  const url =
    metadataUrl ??
    `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  return oauth.processDiscoveryResponse(
    new URL(issuer),
    await askProvider(url),
  );
}

/** A browser does not tell a page whether a server is down or has not allowed its origin. */
function askProvider(url: string, options?: RequestInit): Promise<Response> {
  return fetch(url, options).catch(() => {
    throw new Error(
      `The identity provider does not answer at ${new URL(url).origin}, or does not allow requests from ${window.location.origin} (CORS). Try again, or tell an admin.`,
    );
  });
}
