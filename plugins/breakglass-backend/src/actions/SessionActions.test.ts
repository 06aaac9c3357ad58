import { termsOf } from '@tower/plugin-breakglass-common/internal';
import {
  eachDatabase,
  newSession,
  openStore,
} from '../__testUtils__/databases';
import { settingsWith } from '../__testUtils__/settings';
import { SessionActions } from './SessionActions';

jest.mock('../cluster/policies');

describe.each(eachDatabase)('on %s, Start', database => {
  let lab;
  beforeAll(async () => {
    lab = await openStore(database);
  });

  /** `meanwhile` happens while Start is looking at the cluster, and may change what it finds. */
  async function start(meanwhile) {
    const session = await lab.store.create(
      newSession({ lapsesAt: lab.time.now + 1000 }),
      {},
    );
    const target = {
      ...session,
      pod: { metadata: { uid: session.podUid } },
      terms: termsOf({}),
      needsApproval: false,
    };
    const drive = jest.fn(() => ({}));
    const sessions = new SessionActions({
      ...lab,
      settings: settingsWith(),
      recorder: { assertConfigured() {} },
      locks: { assertFree() {} },
      clusters: { named() {} },
      runners: { drive, observe() {} },
      targets: {
        resolve: async () => ({ ...target, ...(await meanwhile()) }),
      },
    });
    const refusal = await sessions
      .start({ ref: session.requester }, {}, session, { cols: 80, rows: 24 })
      .then(
        () => undefined,
        error => error.message,
      );
    lab.time.now += 1000;
    await lab.store.lapseDue(lab.time.now);
    return {
      refusal,
      events: await lab.events(session.id),
      runners: drive.mock.calls.length,
    };
  }

  it('that beats the lapse is not lapsed afterwards', async () => {
    expect(await start(() => void (lab.time.now += 999))).toEqual({
      events: ['request', 'start'],
      runners: 1,
    });
  });

  it.each([
    ['has', () => lab.store.lapseDue(lab.time.now)],
    ['has not', () => {}],
  ])('loses to a lapse that the sweep %s seen', async (_seen, sweep) => {
    const outcome = await start(() => {
      lab.time.now += 1000;
      return sweep();
    });
    expect(outcome).toEqual({
      refusal: expect.stringContaining('It is lapsed'),
      events: ['request', 'lapse'],
      runners: 0,
    });
  });

  it.each([
    [{ pod: { metadata: { uid: 'another' } } }, 'has been replaced'],
    [{ needsApproval: true }, 'now needs approval'],
    [{ approval: 'step-up' }, 'at the step-up level'],
    [{ pinnedOwner: 'group:default/another' }, 'pinned owner'],
    [{ terms: termsOf({ processAccess: true }) }, 'would now open more'],
  ])('cancels the session when it finds %j', async (change, why) => {
    expect(await start(() => change)).toEqual({
      refusal: expect.stringContaining(why),
      events: ['request', 'cancel'],
      runners: 0,
    });
  });
});
