import {
  auditQuerySchema,
  BreakglassError,
  exportQuerySchema,
  messageOf,
  quarterOf,
  reportQuerySchema,
  type AuditPage,
} from '@tower/plugin-breakglass-common/internal';
import type { Response, Router } from 'express';
import {
  eventRangeOf,
  quarterArchive,
  writeArchive,
} from '../evidence/archives';
import { reportOf } from '../evidence/report';
import { reportCsv } from '../evidence/reportCsv';
import { normalRef } from '../targets/Directory';
import type { Api } from './api';
import { page, withoutSerials } from './paging';
import { parse } from './parse';
import type { AnyAction } from './rules';

export function addAuditRoutes(router: Router, api: Api): void {
  const { callers, access, audit, chain, heads, settings, clock, logger } = api;

  async function auditor(response: Response, action: AnyAction) {
    const caller = await callers.admit(response, action);
    await access.assertAuditor(caller, action);
    return caller;
  }
  const downloaded = (actor: string, what: string, quarter: string) =>
    audit.record({ type: 'download', actor, details: { what, quarter } });

  router.get('/audit', async (request, response) => {
    await auditor(response, 'read the audit trail');
    const { type, actor, sessionId, ...query } = parse(
      auditQuerySchema,
      request.query,
    );
    const filter = {
      type,
      actor: actor && normalRef(actor, 'user'),
      sessionId,
    };
    await chain.link();
    const { rows, nextCursor } = await page(
      settings,
      query,
      async (before, limit) =>
        (await chain.list(filter, before, limit)).map(event => ({
          ...event,
          serial: event.seq,
        })),
    );
    response.json({
      items: withoutSerials(rows),
      nextCursor,
      anchored: await heads.newestAnchored(),
    } satisfies AuditPage);
  });

  router.get('/report', async (request, response) => {
    const caller = await auditor(response, 'report');
    const { quarter = quarterOf(clock()), format } = parse(
      reportQuerySchema,
      request.query,
    );
    const report = await reportOf(api, quarter);
    if (format === 'json') {
      const details = { what: 'report', quarter };
      await audit.recordOnce({ type: 'view', actor: caller.ref, details });
      response.json(report);
      return;
    }
    await downloaded(caller.ref, 'report', quarter);
    response.attachment(`breakglass-${quarter}.csv`).send(reportCsv(report));
  });

  router.get('/export', async (request, response) => {
    const caller = await auditor(response, 'export');
    const { quarter = quarterOf(clock()) } = parse(
      exportQuerySchema,
      request.query,
    );
    await downloaded(caller.ref, 'export', quarter);
    const range = await eventRangeOf({ chain, heads }, quarter);
    if (!range)
      throw new BreakglassError(
        'not-found',
        `Nothing happened in ${quarter}, so there is nothing to export.`,
      );
    response.attachment(`breakglass-${quarter}.tar.gz`);
    await writeArchive(quarterArchive(api, range), response).catch(error =>
      logger.warn(
        `The export of ${quarter} was cut short: ${messageOf(error)}`,
      ),
    );
  });
}
