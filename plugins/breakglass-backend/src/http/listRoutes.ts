import {
  pageQuerySchema,
  sessionQuerySchema,
  type SessionEventPage,
  type SessionPage,
} from '@tower/plugin-breakglass-common/internal';
import type { Router } from 'express';
import { normalRef } from '../targets/Directory';
import { authorizedSession, type Api } from './api';
import { page, withoutSerials } from './paging';
import { parse } from './parse';
import { viewOf } from './view';

export function addListRoutes(router: Router, api: Api): void {
  const { callers, access, audit, store, settings } = api;

  router.get('/sessions', async (request, response) => {
    const caller = await callers.admit(response, 'see');
    const {
      entityRef,
      requester,
      state,
      tier,
      glassBroken,
      reviewDue,
      can,
      ...query
    } = parse(sessionQuerySchema, request.query);
    const requesterRef = requester && normalRef(requester, 'user');
    const filter = {
      entityRef: entityRef && normalRef(entityRef, 'component'),
      requester: requesterRef,
      states: state,
      tier,
      glassBroken,
      reviewDue,
      visibleTo: await access.visibleTo(caller, requesterRef),
    };
    const { rows, nextCursor } = await page(
      settings,
      query,
      (beforeSerial, limit) => store.list({ ...filter, beforeSerial, limit }),
    );
    const actions = await access.actions(caller, rows);
    const items = rows.flatMap(session => {
      const allowed = actions.get(session.id);
      return allowed && (!can || allowed.includes(can))
        ? viewOf(session, allowed, api)
        : [];
    });
    response.json({ items, nextCursor } satisfies SessionPage);
  });

  router.get('/sessions/:id/events', async (request, response) => {
    const { session } = await authorizedSession(api, 'see', response);
    const { rows, nextCursor } = await page(
      settings,
      parse(pageQuerySchema, request.query),
      (after = 0, limit) => audit.ofSession(session.id, after, limit),
    );
    response.json({
      items: withoutSerials(rows),
      nextCursor,
    } satisfies SessionEventPage);
  });
}
