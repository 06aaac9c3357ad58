import { samplePods } from '@tower/plugin-breakglass-node/internal-testing';
import { settingsWith } from '../__testUtils__/settings';
import { NamespaceSurvey } from './NamespaceSurvey';

const id = 'backstage.io/kubernetes-id';
const component = (
  name,
  annotations = {},
  { owner = `team-${name}`, inCatalog = 'default' } = {},
) => ({
  ref: `component:${inCatalog}/${name}`,
  owners: [`group:default/${owner}`],
  entity: { metadata: { name, annotations } },
});
const podOf = (name, labels = {}, spec = {}) => ({
  ...samplePods.plain,
  metadata: { name, labels },
  spec: { ...samplePods.plain.spec, ...spec },
});

async function surveyed({
  name = 'shop-prod',
  labels,
  annotations,
  pods = [],
  catalog = [],
  isGround = false,
}) {
  const cluster = {
    name: 'eu west',
    isGround,
    namespaces: async () => [
      { metadata: { name, uid: 'uid', labels, annotations } },
    ],
    pods: async () => pods,
    limitRanges: async () => [],
  };
  const { namespaces, unreachable } = await new NamespaceSurvey({
    clusters: { all: [cluster] },
    directory: { components: async () => catalog },
    approvers: { count: async () => [] },
    settings: settingsWith(),
  }).take();
  expect(unreachable).toEqual([]);
  return namespaces[0];
}

const shop = {
  pods: [podOf('web', { [id]: 'shop' })],
  catalog: [component('shop'), component('ledger')],
};
const asShop = {
  'hangar.io/app': 'shop',
  'hangar.io/env': 'prod',
  'hangar.io/tier': 'flight',
};
const pinned = { 'hangar.io/owner': 'group:default/team-shop' };
const saying = (...words) => words.map(each => expect.stringContaining(each));

it.each([
  ['its name', {}, { [id]: 'shop' }],
  ['its id', { [id]: 'storefront' }, { [id]: 'storefront' }],
  [
    'its label selector',
    { 'backstage.io/kubernetes-label-selector': 'app in (a,b)' },
    { app: 'b' },
  ],
  [
    'a selector with no value',
    { 'backstage.io/kubernetes-label-selector': 'shop' },
    { shop: '' },
  ],
])(
  'a component that finds the pods by %s is suggested, on Flight and with its owner pinned',
  async (_, annotations, labels) => {
    expect(
      await surveyed({
        pods: [podOf('web', labels)],
        catalog: [component('shop', annotations), component('ledger')],
      }),
    ).toMatchObject({
      isTarget: false,
      patch: { labels: asShop, annotations: pinned },
      components: ['component:default/shop'],
      tier: 'flight',
      problems: [],
    });
  },
);

it.each([
  { 'backstage.io/kubernetes-namespace': 'other' },
  { 'backstage.io/kubernetes-cluster': 'other' },
])('a component with %j is not', async annotations => {
  const { patch } = await surveyed({
    ...shop,
    catalog: [component('shop', annotations)],
  });
  expect(patch).toBeUndefined();
});

it('a name such as dev is never taken for Ground, and a Ground cluster keeps its default', async () => {
  expect(await surveyed({ ...shop, name: 'shop-dev' })).toMatchObject({
    environment: 'dev',
    tier: 'flight',
  });
  expect(
    await surveyed({ ...shop, name: 'shop', isGround: true }),
  ).toMatchObject({ environment: 'eu-west', tier: 'ground' });
});

it("the platform's own namespaces are left out, whatever the catalog claims", async () => {
  const catalog = [
    component('shop', { 'backstage.io/kubernetes-namespace': 'kube-system' }),
  ];
  expect(await surveyed({ name: 'kube-system', catalog })).toBeUndefined();
});

it('pods that no annotation selects are named, because the patch would open them too', async () => {
  const catalog = [
    component('shop', { 'backstage.io/kubernetes-namespace': 'shop-prod' }),
  ];
  const { problems } = await surveyed({ catalog, pods: [podOf('vault')] });
  expect(problems).toEqual(saying('do not select vault'));
});

it('half-set labels are reported and completed, and no value is replaced', async () => {
  const labels = { 'hangar.io/app': 'ledger', 'hangar.io/tier': 'Ground' };
  const { patch, problems } = await surveyed({ ...shop, labels });
  expect(patch).toEqual({
    labels: { 'hangar.io/env': 'prod' },
    annotations: {},
  });
  expect(problems).toEqual(
    saying(
      'lacks the label hangar.io/env',
      '"Ground", which counts as flight',
      'point shop here',
    ),
  );
});

it('a target gets no patch, and its faults are still reported', async () => {
  const annotations = { 'hangar.io/owner': 'others' };
  const pods = [podOf('web', { [id]: 'shop' }, { hostPID: true })];
  expect(
    await surveyed({ ...shop, labels: asShop, annotations, pods }),
  ).toMatchObject({
    isTarget: true,
    patch: undefined,
    problems: saying('pins the owner', "web shares the node's processes"),
  });
  expect((await surveyed({ labels: asShop })).problems).toEqual(
    saying('no component shop'),
  );
});

it("two teams' components make it shared, with no pin, and one whose id is not its name is told how to get its pods", async () => {
  expect(
    await surveyed({
      pods: [...shop.pods, podOf('books', { [id]: 'books' })],
      catalog: [component('shop'), component('ledger', { [id]: 'books' })],
    }),
  ).toMatchObject({
    patch: { annotations: { 'hangar.io/shared': 'true' } },
    problems: saying(
      'no component books',
      'hangar.io/entity: component:default/ledger',
    ),
  });
});

it("a component outside the catalog's default namespace is named in full", async () => {
  const catalog = [component('shop', {}, { inCatalog: 'retail' })];
  expect((await surveyed({ ...shop, catalog })).components).toEqual([
    'component:retail/shop',
  ]);
});
