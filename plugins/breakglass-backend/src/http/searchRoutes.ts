import {
  searchQuerySchema,
  type SearchPage,
} from '@tower/plugin-breakglass-common/internal';
import type { Router } from 'express';
import { search } from '../search/search';
import { isExpired } from '../sessions/retention';
import { normalRef } from '../targets/Directory';
import type { Api } from './api';
import { page, withoutSerials } from './paging';
import { parse } from './parse';

export function addSearchRoutes(router: Router, api: Api): void {
  const { callers, access, audit, index, store, settings, clock } = api;

  // A query may be a leaked secret. In a body, it is in no proxy's log.
  router.post('/search', async (request, response) => {
    const caller = await callers.admit(response, 'search');
    const { q, entityRef, commandsOnly, ...query } = parse(
      searchQuerySchema,
      request.body,
    );

    async function playable(ids: string[]) {
      const sessions = await store.getMany(ids);
      const actions = await access.actions(caller, sessions);
      return sessions.filter(
        session =>
          actions.get(session.id)?.includes('play') &&
          !session.quarantine &&
          !isExpired(session, settings, clock()),
      );
    }
    const own = caller.isAdmin
      ? undefined
      : await access.visibilityScope(caller);
    const scope = {
      entityRef: entityRef && normalRef(entityRef, 'component'),
      commandsOnly,
      visibleTo: caller.isAuditor ? undefined : own,
      sensitiveTo: own,
    };
    const { rows, nextCursor } = await page(settings, query, (before, limit) =>
      search(index, { q, playable, ...scope }, before, limit),
    );

    const sessions = [...new Set(rows.map(hit => hit.sessionId))];
    const event = { type: 'search', actor: caller.ref } as const;
    await audit.recordOnce({ ...event, details: { sessions } });
    // A hit shows a part of its recording, which belongs on that session's own timeline.
    for (const sessionId of sessions)
      await audit.recordOnce({ ...event, sessionId });
    response.json({
      items: withoutSerials(rows),
      nextCursor,
    } satisfies SearchPage);
  });
}
