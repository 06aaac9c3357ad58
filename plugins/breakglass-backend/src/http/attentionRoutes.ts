import type { Attention } from '@tower/plugin-breakglass-common/internal';
import type { Router } from 'express';
import { days } from '../clock';
import { toReportedSession } from '../evidence/report';
import { wentUnanswered } from '../sessions/record';
import type { Api } from './api';
import { noFields, parse } from './parse';

const recently = 7 * days;

export function addAttentionRoutes(router: Router, api: Api): void {
  const { callers, access, store, approverSurvey, settings, clock } = api;

  router.get('/attention', async (request, response) => {
    const caller = await callers.admit(response, 'list targets');
    parse(noFields, request.query);
    const visibleTo = await access.visibleTo(caller);
    const lapsed = await store.list({
      states: ['lapsed'],
      visibleTo,
      limit: settings.limits.pageSize,
    });
    const unanswered = lapsed.filter(
      session =>
        wentUnanswered(session) && session.createdAt > clock() - recently,
    );
    const [seen, { fewApprovers, notSurveyed }] = await Promise.all([
      access.actions(caller, unanswered),
      approverSurvey.recent(),
    ]);
    response.json({
      unanswered: unanswered
        .filter(({ id }) => seen.has(id))
        .map(toReportedSession),
      fewApprovers: fewApprovers.filter(
        ({ entityRef }) => visibleTo?.entityRefs.includes(entityRef) ?? true,
      ),
      notSurveyed: visibleTo?.entityRefs.length === 0 ? [] : notSurveyed,
    } satisfies Attention);
  });
}
