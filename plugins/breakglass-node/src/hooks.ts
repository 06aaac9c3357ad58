import { createExtensionPoint } from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';

/** Who asks, and on which app. */
export interface OnCallQuery {
  /** A user's entity ref, in lower case. */
  person: string;
  /** The refs of their groups, as break-glass counts them. */
  groups: string[];
  entityRef: string;
  entity: Entity;
}

/** `responder` may ask, with approval. `glass` may break the glass, if they own the app. */
export type OnCallRole = 'responder' | 'glass';

/** The terms as they would be granted, by the names that `POST /sessions` has for them. */
export interface RequestedTerms {
  mode: 'copy' | 'live';
  hold: boolean;
  restart: boolean;
  processAccess: boolean;
  processControl: boolean;
  volumeAccess: boolean;
  runAs?: string;
  network: string;
  destinations: string[];
  downloads: boolean;
  forwarding: boolean;
  minutes: number;
}

export interface HookRequest extends OnCallQuery {
  cluster: string;
  namespace: string;
  environment: string;
  tier: 'ground' | 'flight';
  pod: string;
  container: string;
  terms: RequestedTerms;
  reason: string;
  incidentUrl?: string;
  breakGlass: boolean;
  /** The id of the running session from which more is asked for. */
  replaces?: string;
}

/** No verdict takes the second person away. A message is shown to people, and kept in the manifest. */
export type HookVerdict =
  | { outcome: 'allow'; message?: string }
  | { outcome: 'require-approval' | 'refuse'; message: string };

export interface HookOptions {
  /** Aborted after five seconds, when the hook counts as failed. */
  signal: AbortSignal;
}

/** If a method throws, hangs or gives any other answer, the request is refused, unless it is an admin's glass. */
export interface RequestHook {
  /** Names it in refusals and in the manifest. */
  name: string;
  /** Called for each request. */
  check?(request: HookRequest, options: HookOptions): Promise<HookVerdict>;
  /** Called for each request, and to learn what a page may offer. It is not called for an admin. */
  onCall?(query: OnCallQuery, options: HookOptions): Promise<OnCallRole[]>;
}

export interface RequestHooksExtensionPoint {
  addHook(hook: RequestHook): void;
}

export const requestHooksExtensionPoint =
  createExtensionPoint<RequestHooksExtensionPoint>({
    id: 'breakglass.request-hooks',
  });
