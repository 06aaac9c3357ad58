/** Every `code` that the API answers with, and its HTTP status. */
export const errorStatus = {
  malformed: 400,
  unauthenticated: 401,
  'not-allowed': 403,
  'not-a-target': 403,
  locked: 403,
  'proof-needed': 403,
  'proof-refused': 403,
  'hook-refused': 403,
  'not-found': 404,
  'wrong-state': 409,
  busy: 409,
  cancelled: 409,
  'target-unusable': 409,
  'target-changed': 409,
  'cluster-refused': 409,
  'start-failed': 409,
  expired: 410,
  'too-large': 413,
  'bad-range': 416,
  'rate-limited': 429,
  internal: 500,
  'not-configured': 503,
  'policies-differ': 503,
  'cluster-unavailable': 503,
  'provider-unavailable': 503,
  'store-unavailable': 503,
  'portal-unavailable': 503,
  'log-unavailable': 503,
  'hook-unavailable': 503,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** Why something was refused or failed. The message is written for the user. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

const passingCodes: readonly ErrorCode[] = [
  'rate-limited',
  'cluster-unavailable',
  'provider-unavailable',
  'store-unavailable',
  'portal-unavailable',
  'log-unavailable',
  'hook-unavailable',
];

/** Whether the same call may work a little later, with nothing changed by anyone. */
export function isPassing({ code }: Pick<Failure, 'code'>): boolean {
  return passingCodes.includes(code);
}

export class BreakglassError extends Error implements Failure {
  readonly name = 'BreakglassError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }

  /** Backstage's error middleware reads this. */
  get statusCode(): number {
    return errorStatus[this.code];
  }
}

export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return String(error);
  // A connection that failed on every address is an AggregateError, which has only a code.
  const { message, code, name } = error as Record<string, unknown>;
  return String(message || code || name);
}

export function failureOf(error: unknown): Failure {
  return {
    code: error instanceof BreakglassError ? error.code : 'internal',
    message: messageOf(error),
  };
}
