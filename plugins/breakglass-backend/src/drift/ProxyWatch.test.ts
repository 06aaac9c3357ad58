import { mockServices } from '@backstage/backend-test-utils';
import { eachDatabase, openStore } from '../__testUtils__/databases';
import { settingsWith } from '../__testUtils__/settings';
import { days, minutes } from '../clock';
import { ProxyWatch } from './ProxyWatch';

describe.each(eachDatabase)('on %s', database => {
  async function watched(sharedWithKubernetesPlugin) {
    const { db, time, clock, audit } = await openStore(database);
    const logger = mockServices.logger.mock();
    const authorize = jest.fn(async ([{ permission }], { credentials }) => [
      { result: credentials[permission.name] },
    ]);
    const watch = new ProxyWatch({
      settings: settingsWith({
        clusters: {
          dev: { token: 'a', sharedWithKubernetesPlugin },
          prod: { token: 'b' },
        },
      }),
      permissions: { authorize },
      clock,
      audit,
      logger,
    });
    return {
      time,
      logger,
      authorize,
      call: (user, result) =>
        watch.lookAt(user, { 'kubernetes.proxy': result }),
      faults: async () =>
        (await db('audit_events').orderBy('serial').pluck('details')).map(
          details => JSON.parse(details),
        ),
    };
  }

  it('users who are allowed the proxy are each logged, and raise one fault a day', async () => {
    const { call, faults, time, logger } = await watched(true);
    await Promise.all([call('a', 'ALLOW'), call('b', 'ALLOW')]);
    expect(logger.error).toHaveBeenCalledTimes(2);
    expect(await faults()).toEqual([{ user: 'a', clusters: ['dev'] }]);
    time.now += 1 * days;
    await call('b', 'ALLOW');
    expect(await faults()).toMatchObject([{ user: 'a' }, { user: 'b' }]);
  });

  it('a user who is denied it is no fault, and is looked at again a minute later', async () => {
    const { call, faults, time } = await watched(true);
    await call('a', 'DENY');
    await call('a', 'ALLOW');
    expect(await faults()).toEqual([]);
    time.now += 1 * minutes;
    await call('a', 'ALLOW');
    expect(await faults()).toHaveLength(1);
  });

  it('the policy is not asked where nothing is shared', async () => {
    const { call, authorize } = await watched(false);
    await call('a', 'ALLOW');
    expect(authorize).not.toHaveBeenCalled();
  });
});
