import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import { termsOf } from '@tower/plugin-breakglass-common/internal';
import { randomUUID } from 'node:crypto';
import { AuditLog } from '../audit/AuditLog';
import { openDatabase } from '../database/connection';
import { LeaseStore } from '../runner/LeaseStore';
import { timesFrom } from '../sessions/clocks';
import { started, type NewSession } from '../sessions/record';
import { SessionStore } from '../sessions/SessionStore';
import { Typists } from '../Typists';
import { settingsWith } from './settings';

jest.setTimeout(60_000);

// PostgreSQL takes part when its connection string is set, as it is in the lab.
const databases = TestDatabases.create({
  ids: ['SQLITE_3', 'POSTGRES_17'],
  disableDocker: true,
});

export const eachDatabase = databases.eachSupportedId();
export const emptyDatabase = id => databases.init(id);
export const leaseLength = 10_000;

export function newSession(overrides: Partial<NewSession> = {}): NewSession {
  const id = randomUUID();
  return {
    id,
    state: 'approved',
    requester: `user:default/${id}`,
    entityRef: 'component:default/shop',
    cluster: 'lab',
    namespace: 'shop-dev',
    environment: 'dev',
    pod: 'web-1',
    podUid: randomUUID(),
    container: 'web',
    image: 'web:1',
    ...termsOf({}),
    reason: 'Orders fail with a 503',
    notices: [],
    glassBroken: false,
    tier: 'ground',
    tierReason: 'It is labelled so.',
    tierEnforcedBy: 'cluster',
    createdAt: 1_800_000_000_000,
    ...overrides,
  };
}

/** A migrated database, the classes that sit right on it, and a clock that the test moves. */
export async function openStore(
  id: (typeof eachDatabase)[number][0],
  sessionsPerPerson = 1,
) {
  const db = await openDatabase(
    mockServices.database({ knex: await emptyDatabase(id) }),
  );
  const time = { now: 1_800_000_000_000 };
  const clock = () => time.now;
  const auditor = mockServices.auditor.mock({
    createEvent: async () => ({ success: jest.fn(), fail: jest.fn() }),
  });
  const audit = new AuditLog({
    db,
    auditor,
    logger: mockServices.logger.mock(),
    clock,
  });
  const store = new SessionStore({ db, audit, sessionsPerPerson });
  const leases = new LeaseStore({ store, audit, clock, lengthMs: leaseLength });

  async function start(overrides: Partial<NewSession> = {}) {
    const created = await store.create(newSession(overrides), {});
    const changes = {
      ...timesFrom(time.now, 15, settingsWith().clocks),
      ...leases.next(created),
      terminalSize: { cols: 100, rows: 30 },
      channelKey: 'the private key',
    };
    const session = started(
      (await store.move(created.id, 'start', { changes }))!,
    );
    return { session, lease: leases.held(session) };
  }

  const events = (sessionId: string) =>
    db('audit_events')
      .where({ session_id: sessionId })
      .orderBy('serial')
      .pluck('type');
  const typists = new Typists(clock);
  return {
    db,
    time,
    clock,
    typists,
    auditor,
    audit,
    store,
    leases,
    start,
    events,
  };
}
