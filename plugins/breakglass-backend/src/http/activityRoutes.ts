import {
  pageQuerySchema,
  type ActivityEvent,
  type ActivityPage,
  type ActivitySummary,
} from '@tower/plugin-breakglass-common/internal';
import type { Router } from 'express';
import { summarizeActivity } from '../evidence/activitySummary';
import { retainedOf } from '../sessions/sealed';
import { authorizedSession, type Api } from './api';
import { page, withoutSerials } from './paging';
import { parse } from './parse';

/** Arguments can hold secrets that never were on screen, so all of this is as closed as the recording. */
export function addActivityRoutes(router: Router, api: Api): void {
  const { activity, audit, settings, clock } = api;

  router.get('/sessions/:id/activity', async (request, response) => {
    const query = parse(pageQuerySchema, request.query);
    const { caller, session } = await authorizedSession(api, 'play', response);
    const sealed = retainedOf(session, settings, clock());
    const { rows, nextCursor } = await page(
      settings,
      { limit: settings.limits.pageSize, ...query },
      async (after = 0, limit) => {
        const found: (ActivityEvent & { serial: number })[] = [];
        for await (const event of activity.events(sealed, after)) {
          found.push({ ...event, serial: after + found.length + 1 });
          if (found.length === limit) break;
        }
        return found;
      },
    );
    await audit.recordPartialRead(caller.ref, session.id, { part: 'activity' });
    response.json({
      items: withoutSerials(rows),
      nextCursor,
    } satisfies ActivityPage);
  });

  router.get('/sessions/:id/activity/summary', async (_request, response) => {
    const { caller, session } = await authorizedSession(api, 'play', response);
    const summary = await summarizeActivity(
      activity.events(retainedOf(session, settings, clock())),
    );
    await audit.recordPartialRead(caller.ref, session.id, { part: 'activity' });
    response.json(summary satisfies ActivitySummary);
  });
}
