import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  BreakglassError,
  messageOf,
} from '@tower/plugin-breakglass-common/internal';
import type { ErrorRequestHandler, Response } from 'express';
import type { AuditLog } from '../audit/AuditLog';
import { isDatabaseDown } from '../database/connection';

/** What a route has learnt before it fails, for the refusal's audit event. */
interface Attempt {
  actor: string;
  action: string;
  sessionId?: string;
  entityRef?: string;
}

/** From here on, a refusal of this request is an audit event. */
export function auditRefusal(response: Response, attempt: Attempt): void {
  response.locals.attempt = attempt;
}

/** Gives every failure a code from the closed list, and audits refusals. Backstage's own handler writes the body. */
export function failureHandler(
  audit: AuditLog,
  logger: LoggerService,
  bodyBytes: number,
): ErrorRequestHandler {
  return async (thrown, _request, response, next) =>
    next(
      await noteFailure(
        { audit, logger, bodyBytes },
        thrown,
        response.locals.attempt,
      ),
    );
}

/** Answers what the caller is told. */
export async function noteFailure(
  {
    audit,
    logger,
    bodyBytes,
  }: { audit: AuditLog; logger: LoggerService; bodyBytes: number },
  thrown: Error,
  attempt?: Attempt,
): Promise<BreakglassError> {
  const error = classify(thrown, bodyBytes);
  if (error.code === 'internal' || isDatabaseDown(thrown))
    logger.error(`A request failed: ${thrown.stack ?? messageOf(thrown)}`);

  if (
    attempt &&
    !isDatabaseDown(thrown) &&
    [403, 409, 503].includes(error.statusCode)
  ) {
    const { actor, action, sessionId, entityRef } = attempt;
    await audit
      .recordOnce({
        type: 'refusal',
        actor,
        sessionId,
        // `deed` is its name in the stored trail, and in the API.
        details: {
          deed: action,
          entityRef,
          code: error.code,
          message: error.message,
        },
      })
      .catch(failure =>
        logger.error(`A refusal could not be audited: ${messageOf(failure)}`),
      );
  }
  return error;
}

function classify(
  error: Error & { type?: string; status?: number },
  bodyBytes: number,
): BreakglassError {
  if (error instanceof BreakglassError) return error;
  if (isDatabaseDown(error))
    return new BreakglassError(
      'portal-unavailable',
      "The portal's database did not answer.",
    );
  if (error.name === 'AuthenticationError')
    return new BreakglassError('unauthenticated', error.message);
  if (error.name === 'NotAllowedError')
    return new BreakglassError(
      'not-allowed',
      'Only a signed-in person can use break-glass.',
    );
  if (error.type === 'entity.too.large')
    return new BreakglassError(
      'too-large',
      `A request body has at most ${bodyBytes} bytes.`,
    );
  if (error.type === 'entity.parse.failed')
    return new BreakglassError('malformed', 'body: must be a JSON object.');
  // What else Express and its body parser refuse: a bad encoding, charset or escape.
  if (error.status === 400 || error.status === 415)
    return new BreakglassError('malformed', error.message);
  return new BreakglassError(
    'internal',
    "Break-glass failed unexpectedly. The portal's log has the cause.",
  );
}
