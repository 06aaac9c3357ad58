import { ApiException } from '@kubernetes/client-node';
import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import { unsignedWording } from '@tower/plugin-breakglass-node/internal';
import { reasonOf } from '../reasonOf';
import { statusMessage, statusReason } from './status';

/** A call that failed, in the cluster's own words. `httpStatus` is absent if it never answered. */
export class ClusterError extends BreakglassError {
  constructor(
    private readonly cluster: string,
    action: string,
    readonly words: string,
    readonly httpStatus?: number,
    /** That of a Kubernetes Status, which tells one 409 from another. */
    readonly reason?: string,
  ) {
    const refused =
      httpStatus !== undefined &&
      httpStatus < 500 &&
      httpStatus !== 401 &&
      httpStatus !== 429 &&
      // A 404 that is no Status comes from a proxy that has lost its way to the API server.
      (httpStatus !== 404 || reason !== undefined);
    super(
      refused ? 'cluster-refused' : 'cluster-unavailable',
      refused
        ? `Cluster ${cluster} refused to ${action}: ${words}`
        : `Cluster ${cluster} could not be asked to ${action}: ${words}`,
    );
  }

  static from(cluster: string, action: string, error: unknown): ClusterError {
    if (error instanceof ClusterError) return error;
    return error instanceof ApiException
      ? ClusterError.answered(cluster, action, error.code, error.body)
      : new ClusterError(cluster, action, whyUnanswered(error));
  }

  static answered(
    cluster: string,
    action: string,
    httpStatus: number | undefined,
    body: unknown,
  ): ClusterError {
    return new ClusterError(
      cluster,
      action,
      statusMessage(body) || `it answered ${httpStatus}`,
      httpStatus,
      statusReason(body),
    );
  }

  /** A quota and Pod Security answer 403 too, in other words. */
  get isRbac(): boolean {
    return this.httpStatus === 403 && /cannot \w+ resource/.test(this.words);
  }

  /** Why an eviction is not allowed now. The API server answers 500 for a pod under two budgets. */
  get objection(): string | undefined {
    return this.httpStatus === 429 || /PodDisruptionBudget/.test(this.words)
      ? this.words.replace(/\.$/, '')
      : undefined;
  }

  /** A policy found no such statement before the witness. */
  get isUnsigned(): boolean {
    return this.httpStatus === 403 && this.words.includes(unsignedWording);
  }

  /** For a call that was made with a person's token. */
  asRefusedProof(): BreakglassError {
    const refused = (why: string) =>
      new BreakglassError(
        'proof-refused',
        `Cluster ${this.cluster} does not take the sign-in: ${why}`,
      );
    if (this.httpStatus === 401)
      return refused(
        `its API server does not trust the token. An admin must give it the authentication config that "breakglass manifests" renders.`,
      );
    if (this.isRbac || this.words.includes('not currently held'))
      return refused(
        `none of your groups at the identity provider may sign for this here. An admin binds them with --owners, --responders, --glass-groups or --admins of "breakglass manifests".`,
      );
    return this;
  }
}

/** Such as a kept-alive connection that the other side had just closed. */
export function wasDropped(error: unknown): boolean {
  const { cause = error } = error as { cause?: unknown };
  const { code } = cause as { code?: unknown };
  return ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'].includes(String(code));
}

const untrusted =
  /^(SELF_SIGNED_CERT_IN_CHAIN|DEPTH_ZERO_SELF_SIGNED_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT(_LOCALLY)?|CERT_SIGNATURE_FAILURE)$/;

function whyUnanswered(error: unknown): string {
  const { cause = error } = error as { cause?: unknown };
  const { name, code } = cause as { name?: string; code?: unknown };
  if (name === 'TimeoutError') return 'it did not answer in time';
  return untrusted.test(String(code))
    ? `its certificate is not from the CA that is configured for it (${reasonOf(error)})`
    : reasonOf(error);
}

export const isForbidden = (error: unknown): boolean =>
  error instanceof ClusterError && error.isRbac;

/** Answers undefined if the API server itself gave this reason. */
export async function unless<T>(
  reason: 'NotFound' | 'AlreadyExists' | 'Conflict',
  call: Promise<T>,
): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ClusterError && error.reason === reason)
      return undefined;
    throw error;
  }
}
