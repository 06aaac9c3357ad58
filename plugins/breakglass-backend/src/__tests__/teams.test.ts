import { quarterOf } from '@tower/plugin-breakglass-common/internal';
import { entity } from '../__testUtils__/backstage';
import { startHarness, until } from '../__testUtils__/harness';
import { FakeWebhook } from '../__testUtils__/harness/FakeWebhook';
import { days, minutes } from '../clock';

const flight = { namespace: 'shop-prod' };

/** Each pair is a child and its parent. */
function nest({ backstage: { catalog } }, ...pairs) {
  const groups = [...new Set(pairs.flat())].map(name => ({
    ...entity('Group', name),
    relations: pairs.flatMap(([child, parent]) => [
      ...(child === name
        ? [{ type: 'childOf', targetRef: `group:default/${parent}` }]
        : []),
      ...(parent === name
        ? [{ type: 'parentOf', targetRef: `group:default/${child}` }]
        : []),
    ]),
  }));
  catalog.add(...groups);
}
const throughACycle = [
  ['another-team', 'squad'],
  ['squad', 'team'],
  ['team', 'another-team'],
  ['on-call', 'admins'],
];

describe('ownership', () => {
  it('that is direct refuses a member of a child group, and says why', async () => {
    const harness = await startHarness();
    nest(harness, ...throughACycle);
    const { id } = await harness.owner.ask(flight);
    const [child, ofAdmins] = ['outsider', 'responder'].map(name =>
      harness.backend.as(name),
    );
    for (const call of [
      () => child.ask(),
      () => child.post(`/sessions/${id}/approve`),
      () => ofAdmins.ask({ ...flight, breakGlass: true }),
      () => ofAdmins.get('/locks'),
      () => ofAdmins.get('/report'),
    ])
      await expect(call()).rejects.toMatchObject({
        status: 403,
        message: expect.stringContaining(
          'Only direct members of a group count',
        ),
      });
  });

  it('that is nested follows parents through a cycle, for owners and for the configured groups, and never downwards', async () => {
    const harness = await startHarness({ settings: { ownership: 'nested' } });
    const { backend, owner, backstage } = harness;
    nest(harness, ...throughACycle, ['admins', 'auditors']);
    const child = backend.as('outsider');
    expect((await child.ask()).state).toBe('approved');
    expect((await backend.as('responder').get('/locks')).items).toEqual([]);
    await expect(backend.as('auditor').get('/locks')).rejects.toMatchObject({
      message: 'Only an admin can see and change locks.',
    });

    const { id } = await owner.ask(flight);
    await until(() =>
      expect(
        backstage.notify.mock.lastCall[0].recipients.entityRef.sort(),
      ).toEqual(['user:default/outsider', 'user:default/requester']),
    );
    expect((await child.get('/sessions?can=approve')).items).toMatchObject([
      { id },
    ]);
    await child.post(`/sessions/${id}/approve`);
    expect((await owner.start(id)).approver).toBe('user:default/outsider');
  });
});

describe("a group's webhook", () => {
  let receivers;
  afterEach(() => Object.values(receivers).forEach(each => each.close()));

  async function withWebhooks() {
    receivers = { team: new FakeWebhook(), 'another-team': new FakeWebhook() };
    const groupWebhooks = [];
    for (const [group, receiver] of Object.entries(receivers)) {
      const { url } = await receiver.link();
      groupWebhooks.push({
        group,
        url: `${url}/alerts`,
        secret: receiver.secret,
      });
    }
    return startHarness({ settings: { groupWebhooks } });
  }

  it("hears of its own apps' requests, with their terms and link, after an outage too, beside the global one", async () => {
    const { owner, webhook, backend, clock } = await withWebhooks();
    const { team } = receivers;
    team.down();
    const { id, link } = await owner.ask({ ...flight, volumeAccess: true });
    await until(() => expect(webhook.alertsOf(id)).toEqual(['request']));
    await backend.sweep();
    await team.up();
    await clock.advanceUntil(
      until(() => expect(team.alerts).toHaveLength(1)),
      5 * minutes,
    );
    expect(team.alerts).toMatchObject([
      { link, session: { id, volumeAccess: true } },
    ]);
    expect(receivers['another-team'].alerts).toEqual([]);
  });

  it("is called once, however often another group's must be called again", async () => {
    const { admin, cluster, backstage, backend, clock } = await withWebhooks();
    cluster.get('namespaces', 'shop-prod').metadata.annotations = {
      'hangar.io/owner': 'another-team',
    };
    const inBoth = entity('User', 'owner', 'memberOf', 'team');
    inBoth.relations.push({
      type: 'memberOf',
      targetRef: 'group:default/another-team',
    });
    backstage.catalog.add(inBoth);
    const answered = jest.spyOn(receivers.team, 'answer');
    const refused = jest
      .spyOn(receivers['another-team'], 'answer')
      .mockResolvedValue({ status: 410 });

    await admin.ask(flight);
    await until(async () => {
      clock.advance(2000);
      await backend.sweep();
      expect(refused.mock.calls.length).toBeGreaterThan(2);
    });
    expect(answered).toHaveBeenCalledTimes(1);
  });

  it('follows the pinned owner, and not one that was changed in the catalog', async () => {
    const { admin, cluster, backstage } = await withWebhooks();
    cluster.get('namespaces', 'shop-prod').metadata.annotations = {
      'hangar.io/owner': 'team',
    };
    backstage.catalog.add(
      entity('Component', 'shop', 'ownedBy', 'another-team'),
    );
    const { id } = await admin.ask(flight);
    await until(() => expect(receivers.team.alertsOf(id)).toEqual(['request']));
    await admin.ask({ ...flight, breakGlass: true });
    await until(() => expect(receivers.team.alerts).toHaveLength(3));
    expect(receivers['another-team'].alerts).toEqual([]);
  });
});

describe('what needs attention', () => {
  it('is a request that lapsed unanswered, for those who may see it, and not one that was approved or never needed to be', async () => {
    const { backend, owner, admin, clock } = await startHarness();
    const teammate = backend.as('requester');
    const unanswered = await owner.ask(flight);
    await owner.post(`/sessions/${(await teammate.ask(flight)).id}/approve`);
    await teammate.ask();
    await admin.ask({ ...flight, breakGlass: true });
    clock.advance(31 * minutes);
    await backend.sweep();

    const listed = {
      unanswered: [{ sessionId: unanswered.id, namespace: 'shop-prod' }],
    };
    const ofRequest = `/report?quarter=${quarterOf(Date.parse(unanswered.createdAt))}`;
    expect(await admin.get(ofRequest)).toMatchObject(listed);
    expect(await teammate.get('/attention')).toMatchObject(listed);
    expect(await backend.as('outsider').get('/attention')).toMatchObject({
      unanswered: [],
    });
    clock.advance(7 * days);
    expect(await teammate.get('/attention')).toMatchObject({ unanswered: [] });
  });

  it('is a Flight namespace with fewer than two owners who could approve, and a cluster that could not be asked', async () => {
    const { backend, owner, admin, cluster, clock } = await startHarness();
    const afresh = (person, path = '/attention') => {
      clock.advance(1 * minutes);
      return person.get(path);
    };
    expect((await owner.get('/attention')).fewApprovers).toEqual([]);
    await admin.post('/locks', {
      kind: 'user',
      target: 'requester',
      reason: 'A stolen laptop',
    });
    const thin = {
      entityRef: 'component:default/shop',
      cluster: 'lab',
      namespace: 'shop-prod',
      admins: 1,
    };
    expect((await afresh(owner)).fewApprovers).toEqual([
      { ...thin, owners: 1 },
    ]);
    expect(
      (await backend.as('outsider').get('/attention')).fewApprovers,
    ).toEqual([]);

    cluster.get('namespaces', 'shop-prod').metadata.annotations = {
      'hangar.io/owner': 'another-team',
    };
    expect((await afresh(admin, '/report')).fewApprovers).toEqual([
      { ...thin, owners: 0 },
    ]);
    expect(`${await admin.download('/report?format=csv')}`).toMatch(
      /"fewApprovers".*"shop-prod".*,0,1\r\n/,
    );

    cluster.down();
    expect((await afresh(admin, '/report')).notSurveyed).toEqual([
      { why: expect.stringContaining('lab') },
    ]);
  });
});
