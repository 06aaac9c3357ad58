import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { mockServices } from '@backstage/backend-test-utils';
import { eachDatabase, emptyDatabase } from './__testUtils__/databases';
import { followWithNotifier } from './__testUtils__/notifier';
import { AuditChain } from './audit/AuditChain';
import { AuditLog } from './audit/AuditLog';
import { eventsDestination } from './audit/destinations';
import { Shipper } from './audit/Shipper';
import { JobQueue } from './database/JobQueue';

const directory = resolvePackagePath(
  '@tower/plugin-breakglass-backend',
  'migrations',
);
const clock = () => 2000;
const logger = mockServices.logger.mock();

describe.each(eachDatabase)('on %s, after an upgrade from 0.1.0', database => {
  async function upgraded(fill) {
    const db = await emptyDatabase(database);
    for (let released = 0; released < 4; released++)
      await db.migrate.up({ directory });
    await fill(db);
    await db.migrate.latest({ directory });
    const auditor = mockServices.auditor.mock();
    return { db, clock, audit: new AuditLog({ db, auditor, logger, clock }) };
  }

  it('the messages that waited are delivered under their ids, and an unheard alarm still holds the glass up', async () => {
    const alarm = {
      type: 'alarm',
      sessionId: 'a-session',
      details: {
        requester: 'user:default/admin',
        entityRef: 'component:default/shop',
        cluster: 'lab',
        mode: 'copy',
      },
    };
    const letter = {
      id: 'a-letter',
      session_id: 'a-session',
      event: JSON.stringify(alarm),
      at: 1000,
    };
    const lab = await upgraded(db =>
      db('outbox').insert([
        { ...letter, channel: 'notifications', attempts: 3, due_at: 9000 },
        { ...letter, channel: 'webhook', attempts: 0, due_at: 1000 },
      ]),
    );
    const [send, webhook] = [jest.fn(), jest.fn(async () => {})];
    const { notifier, deliverDue } = followWithNotifier(lab, { send, webhook });

    await deliverDue();
    expect(webhook.mock.calls).toEqual([
      [{ id: 'a-letter', at: 1000, event: alarm, subject: alarm.details }],
    ]);
    send.mockRejectedValueOnce(new Error('down'));
    await expect(notifier.deliverAlarm('a-session')).rejects.toThrow('down');
    await notifier.deliverAlarm('a-session');
    expect(send.mock.lastCall[0].payload.scope).toBe('a-letter');
    expect(await lab.db('jobs')).toEqual([]);
  });

  it('the work that waited is done, with its failures counted', async () => {
    const { db } = await upgraded(old =>
      old('chores').insert({
        kind: 'index',
        subject: 'a-session',
        failures: 2,
        due_at: 1000,
      }),
    );
    const work = jest.fn(async () => {});
    await new JobQueue({
      db,
      clock,
      logger,
      kind: 'index',
      longestWait: 1,
      work,
    }).runDue();
    expect(work.mock.calls).toEqual([
      [expect.objectContaining({ key: 'a-session', failures: 2 })],
    ]);
  });

  it('subscribers hear of new events, and of no old one', async () => {
    const { db, audit } = await upgraded(async old => {
      await old('audit_events').insert({
        at: 1000,
        type: 'alarm',
        details: '{}',
      });
      await new AuditChain(old).link();
    });
    const chain = new AuditChain(db);
    await audit.record({ type: 'lock' });
    await chain.link();
    const publish = jest.fn(async () => {});
    const destination = eventsDestination({ publish }, Promise.resolve());
    await new Shipper({ db, chain, destination, clock }).ship();
    expect(
      publish.mock.calls.map(([{ eventPayload }]) => eventPayload.type),
    ).toEqual(['lock']);
  });
});
