import {
  lockRequestSchema,
  type LockList,
} from '@tower/plugin-breakglass-common/internal';
import type { Response, Router } from 'express';
import type { Api } from './api';
import type { Caller } from './Callers';
import { parse } from './parse';
import type { AnyAction } from './rules';

export function addLockRoutes(
  router: Router,
  { callers, access, locks }: Api,
): void {
  async function admin(response: Response, action: AnyAction): Promise<Caller> {
    const caller = await callers.admit(response, action);
    await access.assertAdmin(caller, action);
    return caller;
  }

  router.get('/locks', async (_request, response) => {
    await admin(response, 'list locks');
    response.json({ items: await locks.list() } satisfies LockList);
  });

  router.post('/locks', async (request, response) => {
    const caller = await admin(response, 'lock');
    response
      .status(201)
      .json(await locks.add(caller, parse(lockRequestSchema, request.body)));
  });

  router.delete('/locks/:id', async (request, response) => {
    await locks.lift(await admin(response, 'unlock'), request.params.id);
    response.status(204).end();
  });
}
