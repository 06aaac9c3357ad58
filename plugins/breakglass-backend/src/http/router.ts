import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import express from 'express';
import PromiseRouter from 'express-promise-router';
import { addActivityRoutes } from './activityRoutes';
import type { Api } from './api';
import { addAttentionRoutes } from './attentionRoutes';
import { addAuditRoutes } from './auditRoutes';
import { addEvidenceRoutes } from './evidenceRoutes';
import { failureHandler } from './failures';
import { limitPerPerson } from './limitPerPerson';
import { addListRoutes } from './listRoutes';
import { addLockRoutes } from './lockRoutes';
import { addRecordingRoutes } from './recordingRoutes';
import { addSearchRoutes } from './searchRoutes';
import { addSessionRoutes } from './sessionRoutes';
import { addStreamRoutes } from './streamRoutes';
import { addTargetRoutes } from './targetRoutes';

export function createRouter(api: Api): express.Router {
  const { bodyBytes, callsPerMinute } = api.settings.limits;
  const router = PromiseRouter();
  router.use(limitPerPerson(api, callsPerMinute, 'calls to break-glass'));
  // Whatever its declared type: a body that was passed over would drop a "restart: false" in silence.
  router.use(express.json({ limit: bodyBytes, type: () => true }));
  router.use(async (request, response, next) => {
    response.set('Cache-Control', 'no-store');
    const { principal } = await api.callers.credentials(request);
    api.audit.during(request, principal.userEntityRef.toLowerCase(), next);
  });

  addTargetRoutes(router, api);
  addSessionRoutes(router, api);
  addStreamRoutes(router, api);
  addListRoutes(router, api);
  addAttentionRoutes(router, api);
  addRecordingRoutes(router, api);
  addActivityRoutes(router, api);
  addEvidenceRoutes(router, api);
  addSearchRoutes(router, api);
  addAuditRoutes(router, api);
  addLockRoutes(router, api);

  router.use(request => {
    const { method, path } = request;
    // Backstage logs this field, and a search that is sent as a GET has its words in the query.
    request.originalUrl = request.originalUrl.split('?')[0];
    throw new BreakglassError(
      'not-found',
      `There is no route ${method} ${path}.`,
    );
  });
  router.use(failureHandler(api.audit, api.logger, bodyBytes));
  return router;
}
