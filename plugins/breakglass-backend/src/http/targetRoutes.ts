import {
  failureOf,
  isSensitive,
  previewRequestSchema,
  targetsQuerySchema,
  type Preview,
  type Targets,
} from '@tower/plugin-breakglass-common/internal';
import type { Router } from 'express';
import type { Api } from './api';
import { parse } from './parse';

export function addTargetRoutes(
  router: Router,
  { callers, access, targets, requests, settings }: Api,
): void {
  router.get('/targets', async (request, response) => {
    const caller = await callers.admit(response, 'list targets');
    const { entityRef } = parse(targetsQuerySchema, request.query);
    const app = await access.app(caller, entityRef);
    const [list, noGlass] = await Promise.all([
      targets.list(caller, app),
      access.whyNotGlass(caller, app),
    ]);
    for (const environment of list.environments) {
      const refusal = await requests.whyRefused(caller, app, environment);
      environment.refusal ??= refusal && failureOf(refusal);
    }
    response.json({
      ...list,
      glass: noGlass ? undefined : { webhook: settings.webhook !== undefined },
    } satisfies Targets);
  });

  router.post('/preview', async (request, response) => {
    const caller = await callers.admit(response, 'list targets');
    const body = parse(previewRequestSchema, request.body);
    const app = await access.app(caller, body.entityRef);
    const target = await targets.resolve(caller, app, body);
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
