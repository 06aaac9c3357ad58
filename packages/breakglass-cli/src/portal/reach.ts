import {
  BreakglassError,
  messageOf,
} from '@tower/plugin-breakglass-common/internal';

const patienceMs = 60_000;

/** A fetch that gives up, and whose failure says why. */
export async function reach(
  address: string,
  init: RequestInit = {},
): Promise<Response> {
  try {
    return await fetch(address, {
      ...init,
      signal: init.signal ?? AbortSignal.timeout(patienceMs),
    });
  } catch (error) {
    const { cause = error } = error as Error;
    const way = /cert/i.test(messageOf(cause))
      ? 'Name its CA in NODE_EXTRA_CA_CERTS.'
      : 'Check the address and your connection.';
    throw new BreakglassError(
      'portal-unavailable',
      `${new URL(address).origin} did not answer (${messageOf(cause)}). ${way}`,
    );
  }
}

/** The portal's backend, from an address as people type or paste it. */
export function portalUrlOf(text: string): string {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username)
    throw new Error(
      "That is not a portal's address, such as https://backstage.example.com.",
    );
  const base = url.pathname.replace(/\/((api\/)?breakglass(\/.*)?)?$/, '');
  return url.origin + base;
}
