import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import type { RequestHandler } from 'express';
import { rateLimit } from 'express-rate-limit';
import { minutes } from '../clock';
import type { Api } from './api';

/** Each backend counts for itself. */
export function limitPerPerson(
  { callers }: Api,
  limit: number,
  what: string,
): RequestHandler {
  return rateLimit({
    windowMs: 1 * minutes,
    limit,
    keyGenerator: async request =>
      (await callers.credentials(request)).principal.userEntityRef,
    handler: (_request, _response, next) =>
      next(
        new BreakglassError(
          'rate-limited',
          `One person can make ${limit} ${what} a minute. Wait, then try again.`,
        ),
      ),
  });
}
