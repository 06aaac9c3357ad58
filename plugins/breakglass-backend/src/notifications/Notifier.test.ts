import {
  eachDatabase,
  newSession,
  openStore,
} from '../__testUtils__/databases';
import { followWithNotifier } from '../__testUtils__/notifier';

const hour = 3_600_000;

describe.each(eachDatabase)('on %s', database => {
  async function portal({ webhook = undefined } = {}) {
    const lab = await openStore(database);
    const send = jest.fn();
    return { ...lab, ...followWithNotifier(lab, { send, webhook }), send };
  }

  it('a message that a channel refuses is kept, and delivered once, under the same id, when it recovers', async () => {
    const webhook = jest.fn().mockRejectedValue(new Error('down'));
    const { store, deliverDue, time, send } = await portal({ webhook });
    await store.create(newSession({ state: 'requested' }), {
      state: 'requested',
    });
    for (let attempt = 0; attempt < 30; attempt++, time.now += hour)
      await deliverDue();
    expect([send.mock.calls.length, webhook.mock.calls.length]).toEqual([
      1, 30,
    ]);

    webhook.mockResolvedValue();
    await Promise.all([deliverDue(), deliverDue()]);
    time.now += hour;
    await deliverDue();
    expect(webhook).toHaveBeenCalledTimes(31);
    expect(
      new Set(webhook.mock.calls.map(([message]) => message.id)).size,
    ).toBe(1);
  });

  it('a Ground request is not announced', async () => {
    const { store, deliverDue, send } = await portal();
    await store.create(newSession(), { state: 'approved' });
    await deliverDue();
    expect(send).not.toHaveBeenCalled();
  });
});
