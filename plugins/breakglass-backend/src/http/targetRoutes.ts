import {
  failureOf,
  isSensitive,
  previewRequestSchema,
  surveyQuerySchema,
  targetsQuerySchema,
  type Preview,
  type Targets,
} from '@tower/plugin-breakglass-common/internal';
import type { Router } from 'express';
import type { Api } from './api';
import { parse } from './parse';

export function addTargetRoutes(
  router: Router,
  { callers, access, targets, requests, namespaceSurvey, settings }: Api,
): void {
  router.get('/targets', async (request, response) => {
    const caller = await callers.admit(response, 'list targets');
    const { entityRef } = parse(targetsQuerySchema, request.query);
    const { app, requester } = await access.app(caller, entityRef, 'display');
    const [list, noGlass] = await Promise.all([
      targets.list(requester, app),
      access.whyNotGlass(requester, app),
    ]);
    for (const environment of list.environments) {
      const refusal = await requests.whyRefused(caller, app, environment);
      environment.refusal ??= refusal && failureOf(refusal);
    }
    response.json({
      ...list,
      sessionsPerPerson: settings.limits.sessionsPerPerson,
      glass: noGlass
        ? undefined
        : {
            webhook: settings.webhook !== undefined,
            overrulesHooks: caller.isAdmin,
          },
    } satisfies Targets);
  });

  router.get('/survey', async (request, response) => {
    const caller = await callers.admit(response, 'survey');
    await access.assertAdmin(caller, 'survey');
    const { cluster } = parse(surveyQuerySchema, request.query);
    response.json(await namespaceSurvey.take(cluster));
  });

  router.post('/preview', async (request, response) => {
    const caller = await callers.admit(response, 'list targets');
    const body = parse(previewRequestSchema, request.body);
    const { app, requester } = await access.app(
      caller,
      body.entityRef,
      'display',
    );
    const target = await targets.resolve(requester, app, body);
    const refusal =
      (await requests.whyRefused(caller, app, target)) ?? target.refusal;
    response.json({
      terms: target.terms,
      sensitive: isSensitive(target.terms),
      notices: target.notices,
      whyHeldCopy: target.whyHeldCopy,
      refusal: refusal && failureOf(refusal),
    } satisfies Preview);
  });
}
