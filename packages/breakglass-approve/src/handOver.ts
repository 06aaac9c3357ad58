import {
  proofMessageType,
  proofParameter,
  type ProofMessage,
} from '@tower/plugin-breakglass-common/internal';
import type { Asked } from './asked';
import type { PageConfig } from './config';

/** The portal closes the popup once it has the token. */
const patienceMs = 3000;

/** The session's page, or the list of sessions, in the configured portal. */
export function portalPage({ portalUrl }: PageConfig, asked?: Asked): URL {
  const path = asked ? `/sessions/${asked.statement.terms.session}` : '';
  return new URL(`${portalUrl.replace(/\/+$/, '')}/breakglass${path}`);
}

/** Gives the token to the configured portal, whoever opened this window. */
export function handOver(
  config: PageConfig,
  asked: Asked,
  token: string,
): void {
  const session = portalPage(config, asked);
  session.hash = `${proofParameter}=${token}`;
  const redirect = () => window.location.replace(session);

  // A provider's Cross-Origin-Opener-Policy cuts a popup off from its opener.
  if (!asked.popup || !window.opener) {
    redirect();
    return;
  }
  const message: ProofMessage = {
    type: proofMessageType,
    token,
  };
  window.opener.postMessage(message, session.origin);
  setTimeout(redirect, patienceMs);
}
