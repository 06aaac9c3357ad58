import { termsOf } from '@tower/plugin-breakglass-common/internal';
import {
  eachDatabase,
  newSession,
  openStore,
} from '../__testUtils__/databases';
import { followWithNotifier } from '../__testUtils__/notifier';
import { DbMutex } from '../database/DbMutex';
import { Glass } from './Glass';
import { Reviews } from './Reviews';

const hour = 3_600_000;

describe.each(eachDatabase)('on %s', database => {
  async function portal({ send = jest.fn(), webhook = undefined } = {}) {
    const lab = await openStore(database);
    const { notifier, deliverDue } = followWithNotifier(lab, {
      send,
      webhook,
    });
    const create = jest.fn();
    const deps = {
      ...lab,
      notifier,
      mutex: new DbMutex(lab),
      settings: {
        webhook,
        limits: { sessionsPerPerson: 1 },
        clocks: {
          approval: hour,
          reviewReminder: 24 * hour,
          reviewEscalation: 72 * hour,
        },
      },
      recorder: { assertConfigured() {} },
      targets: { pinnedOwnerOf: async () => {} },
      requests: {
        create,
        whyRefused() {},
        replacedBy() {},
        resolve: async () => ({
          needsApproval: true,
          terms: termsOf({}),
          pod: {},
        }),
      },
    };
    const glass = new Glass(deps);
    const reviews = new Reviews(deps);
    const breakGlass = () =>
      glass.break(
        { ref: 'user:default/admin', isAdmin: true },
        { ref: 'component:default/shop' },
        newSession(),
      );
    return { ...lab, deliverDue, reviews, breakGlass, create, send };
  }
  const failing = message => jest.fn(() => Promise.reject(new Error(message)));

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
      await hooked.deliverDue();
    expect(await hooked.db('jobs').pluck('kind')).toEqual(['call the webhook']);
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

  it('a portal with no channel does not wear down, however often the glass is tried', async () => {
    const send = failing('Request failed with status 404');
    const { breakGlass } = await portal({ send });
    for (let attempt = 0; attempt < 25; attempt++)
      await expect(breakGlass()).rejects.toThrow('nobody would hear of it');
  });

  it('an unreviewed glass brings one reminder to the owners at 24 hours, and one escalation to the admins at 72', async () => {
    const { store, deliverDue, reviews, time, send } = await portal();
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
      await Promise.all([reviews.chase(), reviews.chase()]);
      await deliverDue();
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
