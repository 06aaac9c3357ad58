import { coreServices } from '@backstage/backend-plugin-api';
import { NotFoundError } from '@backstage/errors';
import { entity, providing } from '../__testUtils__/backstage';
import { startHarness } from '../__testUtils__/harness';
import { minutes, seconds } from '../clock';

const targets = '/targets?entityRef=shop';
const choices = {
  entityRef: 'shop',
  cluster: 'lab',
  namespace: 'shop-dev',
  pod: 'web-1',
};
const flightFile = 'environments: { shop-dev: flight }';

/** The shop has a cicd.yaml, and time passes only when the test says so. */
async function startPages() {
  const source = { text: '', reads: 0, isDown: false };
  async function readUrl(url: string) {
    source.reads++;
    if (source.isDown) throw new Error('The host is down');
    if (!url.endsWith('/cicd.yaml')) throw new NotFoundError();
    return { buffer: async () => Buffer.from(source.text) };
  }
  const harness = await startHarness({
    features: [providing(coreServices.urlReader, { readUrl })],
  });
  const { backstage, backend, clock, cluster, owner } = harness;
  const shop = entity('Component', 'shop', 'ownedBy', 'team');
  shop.metadata.annotations = {
    'backstage.io/source-location': 'url:https://git.example/shop/',
  };
  backstage.catalog.add(shop);
  clock.stop();
  await backend.sweep();

  return {
    ...harness,
    source,
    catalogSearches: jest.spyOn(backstage.catalog, 'getEntities'),
    /** What the cluster was asked to list while `work` ran. */
    async listsOf(work: () => Promise<unknown>) {
      cluster.lists.length = 0;
      await work();
      return cluster.lists.toSorted();
    },
    dev: async (client = owner, query = '') =>
      (await client.get(targets + query)).environments[0],
  };
}

function addNamespaces(cluster, count: number, annotations = {}) {
  const labels = { 'hangar.io/app': 'shop', 'hangar.io/env': 'test' };
  for (let at = 0; at < count; at++) {
    const name = `shop-${at}`;
    cluster.create({
      kind: 'Namespace',
      metadata: { name, labels, annotations },
    });
    addPod(cluster, name, 'web-1');
  }
}

function addPod(cluster, namespace: string, name: string) {
  const labels = { 'backstage.io/kubernetes-id': 'shop' };
  return cluster.create({
    kind: 'Pod',
    metadata: { name, namespace, labels },
    spec: { containers: [{ name: 'web', image: 'web:1' }] },
  });
}

const podsIn = ({ pods }) => pods.map(({ name }) => name);

describe('open pages', () => {
  it("thirty tabs of three people cost the cluster, the source host and the catalog's search what one does", async () => {
    const { backend, source, catalogSearches, listsOf } = await startPages();
    const people = ['owner', 'admin', 'responder'];
    const poll = (_, tab: number) => backend.as(people[tab % 3]).get(targets);
    const lists = await listsOf(async () => {
      await Promise.all(Array.from({ length: 15 }, poll));
      await Promise.all(Array.from({ length: 15 }, poll));
    });
    await backend.as('owner').post('/preview', choices);

    expect(lists).toEqual([
      'namespaces',
      'networkpolicies in shop-dev',
      'networkpolicies in shop-prod',
      'pods in shop-dev',
      'pods in shop-prod',
    ]);
    expect(source.reads).toBe(1);
    expect(catalogSearches).toHaveBeenCalledTimes(1);
  });

  it('show a new pod and a new namespace after five seconds, and a new cicd.yaml after two minutes', async () => {
    const { owner, cluster, clock, source, dev } = await startPages();
    await dev();
    addPod(cluster, 'shop-dev', 'web-3');
    addNamespaces(cluster, 1);
    source.text = flightFile;

    clock.advance(5 * seconds + 1);
    expect((await owner.get(targets)).environments).toMatchObject([
      { tier: 'ground', pods: { length: 3 } },
      { namespace: 'shop-prod' },
      { namespace: 'shop-0' },
    ]);
    clock.advance(2 * minutes - 5 * seconds);
    expect((await dev()).tier).toBe('flight');
  });

  it('show a change at once to whoever asks for a fresh list, and then to everyone', async () => {
    const { owner, admin, cluster, source, dev } = await startPages();
    await dev();
    addPod(cluster, 'shop-dev', 'web-3');
    source.text = flightFile;
    const changed = { tier: 'flight', pods: { length: 3 } };
    expect(await dev(owner, '&fresh=true')).toMatchObject(changed);
    expect(await dev(admin)).toMatchObject(changed);
  });

  it('keep no outage of the cluster or of the source host', async () => {
    const { owner, cluster, source, dev } = await startPages();
    cluster.down();
    source.isDown = true;
    expect((await owner.get(targets)).unreachable).toHaveLength(1);
    await cluster.up();
    source.isDown = false;
    expect((await dev()).tier).toBe('ground');
  });

  it('ask only every half minute for a cicd.yaml that stays unreadable', async () => {
    const { clock, source, dev } = await startPages();
    source.isDown = true;
    for (let poll = 0; poll < 5; poll++)
      expect((await dev()).tier).toBe('flight');
    expect(source.reads).toBe(2);
    source.isDown = false;
    clock.advance(30 * seconds + 1);
    expect((await dev()).tier).toBe('ground');
  });

  it("share nothing that is one person's", async () => {
    const { admin, backend, cluster, dev } = await startPages();
    cluster.get('namespaces', 'shop-dev').metadata.annotations = {
      'hangar.io/owner': 'user:owner',
    };
    expect(await dev()).toMatchObject({
      needsApproval: false,
      pods: { length: 2 },
    });
    expect(await dev(backend.as('responder'))).toMatchObject({
      needsApproval: true,
      approvers: { owners: 1, admins: 1 },
    });
    const { environments } = await backend.as('requester').get(targets);
    expect(environments).toMatchObject([
      { refusal: { code: 'not-allowed' }, pods: [] },
      { pods: { length: 2 } },
    ]);
    expect((await dev(admin)).refusal).toBeUndefined();
  });

  it('show a lock, and the loss of a group, at once', async () => {
    const { owner, admin, backstage, dev } = await startPages();
    await dev();
    const lock = await admin.post('/locks', {
      kind: 'cluster',
      target: 'lab',
      reason: 'The cluster is being moved',
    });
    expect((await dev()).refusal.code).toBe('locked');
    await admin.call('DELETE', `/locks/${lock.id}`);
    expect((await dev()).refusal).toBeUndefined();

    backstage.catalog.add(entity('User', 'owner', 'memberOf', 'another-team'));
    await expect(owner.get(targets)).rejects.toMatchObject({ status: 403 });
  });
});

describe('whatever the pages have just shown', () => {
  it('a request reads cicd.yaml afresh, and the pages then show what it found', async () => {
    const { owner, source, dev } = await startPages();
    expect((await dev()).tier).toBe('ground');
    source.text = flightFile;
    expect(await owner.ask()).toMatchObject({
      state: 'requested',
      tier: 'flight',
    });
    expect((await dev()).tier).toBe('flight');
  });

  it('a request reads the namespace afresh, and the pages then show what it found', async () => {
    const { owner, cluster, dev } = await startPages();
    expect((await dev()).tier).toBe('ground');
    const { labels } = cluster.get('namespaces', 'shop-dev').metadata;
    labels['hangar.io/tier'] = 'flight';
    expect((await owner.ask()).state).toBe('requested');
    expect((await dev()).tier).toBe('flight');
  });

  it('Start reads cicd.yaml afresh', async () => {
    const { owner, source, dev } = await startPages();
    const { id } = await owner.ask();
    expect((await dev()).tier).toBe('ground');
    source.text = flightFile;
    await expect(owner.start(id)).rejects.toMatchObject({
      code: 'target-changed',
      message: expect.stringContaining('declares shop-dev Flight'),
    });
  });

  it('the glass reads cicd.yaml afresh', async () => {
    const { admin, source, dev } = await startPages();
    source.text = flightFile;
    expect((await dev()).tier).toBe('flight');
    source.text = '';
    await expect(admin.ask({ breakGlass: true })).rejects.toThrow(
      'there is no glass to break',
    );
  });

  it('a request is refused if the tier is not the one that its form showed', async () => {
    const { owner, source } = await startPages();
    source.text = flightFile;
    await expect(owner.ask({ expectedTier: 'ground' })).rejects.toMatchObject({
      code: 'target-changed',
      message: expect.stringContaining('declares shop-dev Flight'),
    });
    expect((await owner.get('/sessions')).items).toEqual([]);
    expect((await owner.ask({ expectedTier: 'flight' })).state).toBe(
      'requested',
    );
  });
});

describe('an app with many namespaces', () => {
  const oneByOne = (lists: string[]) =>
    lists.filter(list => list.startsWith('pods in '));

  it('is listed by the page, and not by the namespace', async () => {
    const { owner, cluster, listsOf } = await startPages();
    addNamespaces(cluster, 600);
    addPod(cluster, 'elsewhere', 'not-ours');
    cluster.create({
      kind: 'NetworkPolicy',
      metadata: { name: 'tower-breakglass-egress-db', namespace: 'shop-599' },
      spec: {
        podSelector: { matchLabels: { 'hangar.io/breakglass-egress': 'db' } },
        policyTypes: ['Egress'],
      },
    });
    expect(await listsOf(() => owner.get(targets))).toEqual([
      ...Array(2).fill('namespaces'),
      ...Array(2).fill('networkpolicies'),
      ...Array(3).fill('pods'),
    ]);
    const { environments } = await owner.get(targets);
    expect(environments.slice(2).map(podsIn)).toEqual(
      Array(600).fill(['web-1']),
    );
    expect(environments.flatMap(each => each.egressProfiles)).toHaveLength(1);
    expect(environments.at(-1).egressProfiles).toEqual([{ name: 'db' }]);
  });

  it('is listed by the namespace in a cluster that is much larger', async () => {
    const { owner, cluster, listsOf } = await startPages();
    addNamespaces(cluster, 10);
    for (let at = 0; at < 300; at++) addPod(cluster, 'elsewhere', `pod-${at}`);
    expect(oneByOne(await listsOf(() => owner.get(targets)))).toHaveLength(12);
  });

  it('is listed by the namespace where the whole cluster may not be', async () => {
    const { owner, cluster, listsOf } = await startPages();
    addNamespaces(cluster, 10);
    const refusalOf = cluster.refusalOf.bind(cluster);
    cluster.refusalOf = call =>
      refusalOf(
        call.resource === 'pods' && !call.namespace
          ? { ...call, verb: 'forbidden' }
          : call,
      );
    expect(oneByOne(await listsOf(() => owner.get(targets)))).toHaveLength(12);
  });

  it("asks the catalog once, and afresh, whose the shared namespaces' pods are", async () => {
    const { owner, cluster, backstage, catalogSearches } = await startPages();
    addNamespaces(cluster, 5, { 'hangar.io/shared': 'true' });
    const shared = async () =>
      (await owner.get(targets)).environments.slice(2).flatMap(podsIn);
    expect(await shared()).toHaveLength(5);

    const rival = entity('Component', 'rival', 'ownedBy', 'another-team');
    rival.metadata.annotations = { 'backstage.io/kubernetes-id': 'shop' };
    backstage.catalog.add(rival);
    catalogSearches.mockClear();
    expect(await shared()).toEqual([]);
    expect(catalogSearches).toHaveBeenCalledTimes(1);
  });
});
