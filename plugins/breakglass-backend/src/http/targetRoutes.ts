import {
  failureOf,
  isSensitive,
  previewRequestSchema,
  surveyQuerySchema,
  targetsQuerySchema,
  type Failure,
  type Preview,
  type Targets,
} from '@tower/plugin-breakglass-common/internal';
import type { Router } from 'express';
import type { Api } from './api';
import { parse } from './parse';

export function addTargetRoutes(
  router: Router,
  {
    callers,
    access,
    targets,
    environments,
    requests,
    namespaceSurvey,
    settings,
  }: Api,
): void {
  router.get('/targets', async (request, response) => {
    const caller = await callers.admit(response, 'list targets');
    const { entityRef, fresh } = parse(targetsQuerySchema, request.query);
    const { app, requester } = await access.app(caller, entityRef, 'display');
    const [list, noGlass] = await Promise.all([
      environments.list(requester, app, fresh ? 'fresh' : 'recent'),
      access.whyNotGlass(requester, app),
    ]);
    // A thousand environments are of only a few kinds, and each question reads the locks.
    const refusals = new Map<string, Failure | undefined>();
    for (const environment of list.environments) {
      const { cluster, tier, approval } = environment;
      const kind = `${tier} ${approval} ${cluster}`;
      if (!refusals.has(kind)) {
        const place = { cluster, tier, approval };
        const refusal = await requests.whyRefused(caller, app, place);
        refusals.set(kind, refusal && failureOf(refusal));
      }
      environment.refusal ??= refusals.get(kind);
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
    const target = await targets.preview(requester, app, body);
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
