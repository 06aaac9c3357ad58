import {
  approvalSchema,
  attestSchema,
  decisionSchema,
  endRequestSchema,
  logsQuerySchema,
  quarantineSchema,
  reviewSchema,
  sessionRequestSchema,
  startRequestSchema,
  type Session,
  type Ticket,
  type Via,
} from '@tower/plugin-breakglass-common/internal';
import type { RequestHandler, Router } from 'express';
import type { z } from 'zod';
import { wrongState } from '../actions/refusals';
import type { SessionRecord } from '../sessions/record';
import { authorizedSession, type Api } from './api';
import type { Caller } from './Callers';
import { limitPerPerson } from './limitPerPerson';
import { noFields, parse } from './parse';
import { isTimely, type Action } from './rules';
import { viewOf } from './view';

export function addSessionRoutes(router: Router, api: Api): void {
  const {
    callers,
    access,
    directory,
    requests,
    sessions,
    glass,
    reviews,
    quarantines,
    tickets,
    settings,
  } = api;
  const startSchema = startRequestSchema(settings.limits.terminalSize);

  /** A route that answers the session as the action leaves it. */
  function sessionHandler<Body>(
    action: Action,
    schema: z.ZodType<Body>,
    act: (
      caller: Caller,
      session: SessionRecord,
      body: Body,
    ) => Promise<SessionRecord>,
  ): RequestHandler {
    return async (request, response) => {
      const { caller, session } = await authorizedSession(
        api,
        action,
        response,
      );
      response.json(
        await view(
          api,
          caller,
          await act(caller, session, parse(schema, request.body)),
        ),
      );
    };
  }

  const limit = limitPerPerson(
    api,
    settings.limits.requestsPerMinute,
    'session requests',
  );
  router.post('/sessions', limit, async (request, response) => {
    const body = parse(sessionRequestSchema, request.body);
    const caller = await callers.admit(
      response,
      body.breakGlass ? 'break the glass' : 'request',
      { entityRef: body.entityRef },
    );
    const { app, requester, onCall } = await access.app(
      caller,
      body.entityRef,
      'request',
    );
    const refusal =
      body.breakGlass && (await access.whyNotGlass(requester, app));
    if (refusal) throw refusal;
    const via: Via = caller.isDelegated ? 'action' : (body.via ?? 'api');
    const asked = { ...body, via, onCall };
    const session = await (body.breakGlass
      ? glass.break(requester, app, asked)
      : requests.ask(requester, app, asked));
    response.status(201).json(await view(api, caller, session));
  });

  router.get(
    '/sessions/:id',
    sessionHandler('see', noFields, async (_caller, session) => session),
  );
  router.post(
    '/sessions/:id/attest',
    sessionHandler('attest', attestSchema, (caller, session, { token }) =>
      requests.attest(caller, session, token),
    ),
  );
  router.post(
    '/sessions/:id/approve',
    sessionHandler('approve', approvalSchema, (caller, session, body) =>
      requests.approve(caller, session, body),
    ),
  );
  router.post(
    '/sessions/:id/deny',
    sessionHandler('deny', decisionSchema, (caller, session, body) =>
      requests.deny(caller, session, body),
    ),
  );
  router.post(
    '/sessions/:id/review',
    sessionHandler('review', reviewSchema, async (caller, session, body) => {
      const { actions } = await view(api, caller, session);
      return reviews.record(caller, session, body, {
        mayPlay: actions.includes('play'),
      });
    }),
  );
  router.post(
    '/sessions/:id/quarantine',
    sessionHandler('quarantine', quarantineSchema, (caller, session, body) =>
      quarantines.add(caller, session, body),
    ),
  );
  router.post(
    '/sessions/:id/cancel',
    sessionHandler('cancel', noFields, (caller, session) =>
      requests.cancel(caller, session),
    ),
  );
  router.post(
    '/sessions/:id/start',
    sessionHandler('start', startSchema, async (caller, session, size) =>
      sessions.start(
        caller,
        await directory.app(session.entityRef),
        session,
        size,
      ),
    ),
  );
  router.post(
    '/sessions/:id/extend',
    sessionHandler('extend', noFields, (caller, session) =>
      sessions.extend(caller, session),
    ),
  );
  router.post(
    '/sessions/:id/end',
    sessionHandler('end', endRequestSchema, (caller, session, body) =>
      sessions.end(caller, session, body),
    ),
  );

  router.get('/sessions/:id/logs', async (request, response) => {
    const { caller, session } = await authorizedSession(api, 'logs', response);
    const query = parse(logsQuerySchema, request.query);
    const log = await api.logs.read(caller, session, query);
    response
      .type('text/plain')
      .set('X-Content-Type-Options', 'nosniff')
      .end(log);
  });

  router.post('/sessions/:id/ticket', async (request, response) => {
    const { session } = await authorizedSession(api, 'attach', response);
    parse(noFields, request.body);
    if (!isTimely('attach', session)) throw wrongState(session, 'attach to');
    response.json({ ticket: await tickets.issue(session.id) } satisfies Ticket);
  });
}

async function view(
  api: Api,
  caller: Caller,
  session: SessionRecord,
): Promise<Session> {
  const actions = await api.access.actions(caller, [session]);
  return viewOf(session, actions.get(session.id) ?? [], api);
}
