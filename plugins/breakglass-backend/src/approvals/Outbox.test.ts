import { mockServices } from '@backstage/backend-test-utils';
import { termsOf } from '@tower/plugin-breakglass-common/internal';
import {
  eachDatabase,
  newSession,
  openStore,
} from '../__testUtils__/databases';
import { Turns } from '../sessions/Turns';
import { Glass } from './Glass';
import { notificationChannel } from './notifications';
import { Outbox } from './Outbox';

const hour = 3_600_000;

describe.each(eachDatabase)('on %s', database => {
  async function portal({ send = jest.fn(), webhook = undefined } = {}) {
    const lab = await openStore(database);
    const people = [
      { ref: 'owner', refs: ['team'] },
      { ref: 'admin', refs: [], isAdmin: true },
    ];
    const directory = {
      owners: async refs => new Map([[refs[0], ['team']]]),
      ownersAndAdmins: async () => people,
    };
    const channels = [
      notificationChannel({ send }, directory),
      ...(webhook ? [{ name: 'webhook', deliver: webhook }] : []),
    ];
    const outbox = new Outbox(
      lab.db,
      lab.store,
      channels,
      mockServices.logger.mock(),
      lab.clock,
    );
    // Without the delivery at commit, so that each test says when one happens.
    lab.audit.follow({
      within: (event, trx) => outbox.within(event, trx),
      committed() {},
    });
    const create = jest.fn();
    const glass = new Glass({
      ...lab,
      outbox,
      turns: new Turns(lab.db, lab.clock),
      settings: {
        webhook,
        clocks: {
          approval: hour,
          reviewReminder: 24 * hour,
          reviewEscalation: 72 * hour,
        },
      },
      recorder: { assertConfigured() {} },
      targets: {
        resolve: async () => ({ needsApproval: true, terms: termsOf({}) }),
      },
      requests: { create, whyRefused() {} },
    });
    const breakGlass = () =>
      glass.break(
        { ref: 'user:default/admin' },
        { ref: 'component:default/shop' },
        newSession(),
      );
    return { ...lab, outbox, glass, breakGlass, create, send };
  }
  const failing = message => jest.fn(() => Promise.reject(new Error(message)));

  it('news that a channel refuses is kept, and delivered once, under the same id, when it recovers', async () => {
    const webhook = failing('down');
    const { store, outbox, time, send } = await portal({ webhook });
    await store.create(newSession({ state: 'requested' }), {
      state: 'requested',
    });
    for (let attempt = 0; attempt < 30; attempt++, time.now += hour)
      await outbox.deliverDue();
    expect([send.mock.calls.length, webhook.mock.calls.length]).toEqual([
      1, 30,
    ]);

    webhook.mockResolvedValue();
    await Promise.all([outbox.deliverDue(), outbox.deliverDue()]);
    time.now += hour;
    await outbox.deliverDue();
    expect(webhook).toHaveBeenCalledTimes(31);
    expect(new Set(webhook.mock.calls.map(([news]) => news.id)).size).toBe(1);
  });

  it('a Ground request is no news', async () => {
    const { store, outbox, send } = await portal();
    await store.create(newSession(), { state: 'approved' });
    await outbox.deliverDue();
    expect(send).not.toHaveBeenCalled();
  });

  it('the glass is broken only after everyone has been notified', async () => {
    const { breakGlass, send, create } = await portal();
    await breakGlass();
    expect(send).toHaveBeenCalledWith({
      recipients: { type: 'broadcast' },
      payload: expect.objectContaining({ severity: 'critical' }),
    });
    expect(send.mock.invocationCallOrder[0]).toBeLessThan(
      create.mock.invocationCallOrder[0],
    );
  });

  it('the glass is not broken with neither channel, and is with a webhook alone', async () => {
    const send = failing('Request failed with status 404');
    const mute = await portal({ send });
    await expect(mute.breakGlass()).rejects.toThrow('nobody would hear of it');
    expect(mute.create).not.toHaveBeenCalled();

    const hooked = await portal({ send, webhook: failing('down') });
    await hooked.breakGlass();
    expect(hooked.create).toHaveBeenCalled();
    for (let attempt = 0; attempt < 25; attempt++, hooked.time.now += hour)
      await hooked.outbox.deliverDue();
    expect(await hooked.db('outbox').pluck('channel')).toEqual(['webhook']);
  });

  it('a glass that is broken twice at once raises one alarm, and gives one session', async () => {
    const { store, db, breakGlass, create, send } = await portal();
    create.mockImplementation(id => store.create(newSession({ id }), {}));
    const alarms = () =>
      db('audit_events').where({ type: 'alarm' }).pluck('session_id');

    const [first, second] = await Promise.all([breakGlass(), breakGlass()]);
    expect([second.id, await alarms()]).toEqual([first.id, [first.id]]);
    expect(send).toHaveBeenCalledTimes(1);

    await store.move(first.id, 'cancel');
    const next = await breakGlass();
    expect(await alarms()).toEqual(expect.arrayContaining([first.id, next.id]));
    expect(next.id).not.toBe(first.id);
  });

  it('a glass that nobody heard of is not broken by asking again, until they have', async () => {
    const send = failing('down');
    const { breakGlass, create } = await portal({ send });
    for (let attempt = 0; attempt < 2; attempt++)
      await expect(breakGlass()).rejects.toThrow('nobody would hear of it');
    send.mockResolvedValue();
    await breakGlass();
    expect(create).toHaveBeenCalledTimes(1);
  });

  it('an unreviewed glass brings one reminder to the owners at 24 hours, and one escalation to the admins at 72', async () => {
    const { store, outbox, glass, time, send } = await portal();
    const createdAt = time.now;
    await store.create(
      newSession({ state: 'ended', glassBroken: true, createdAt }),
      {},
    );
    await store.create(
      newSession({
        state: 'ended',
        glassBroken: true,
        createdAt,
        review: { verdict: 'ok' },
      }),
      {},
    );
    const told = [];
    for (const hours of [23, 24, 25, 71, 72, 100]) {
      time.now = createdAt + hours * hour;
      await Promise.all([glass.chaseReviews(), glass.chaseReviews()]);
      await outbox.deliverDue();
      told.push(
        ...send.mock.calls
          .splice(0)
          .map(([{ recipients, payload }]) => [
            hours,
            payload.topic,
            recipients.entityRef,
          ]),
      );
    }
    expect(told).toEqual([
      [24, 'review-reminder', ['owner']],
      [72, 'review-escalation', ['admin']],
    ]);
  });
});
