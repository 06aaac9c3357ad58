import {
  defaultLabelKeys,
  renderManifests,
} from '@tower/plugin-breakglass-node/internal';
import { image, settingsWith } from '../__testUtils__/settings';
import { ClusterError } from './ClusterError';
import { inspectInstallation } from './inspection';
import { fingerprintOf } from './outgoing';
import { assertPoliciesHold, withPinnedImage } from './policies';

jest.mock('../clock', () => ({
  ...jest.requireActual('../clock'),
  pause: async () => {},
}));

const pinnedImage = (cluster, settings) =>
  withPinnedImage(cluster, settings, async pinned => pinned);
const identity = { kind: 'User', name: 'portal' };
const installation = {
  identity,
  image,
  groundCluster: false,
  approval: 'portal',
  keys: defaultLabelKeys,
};
const newImage = image.replace(/a{64}/, 'b'.repeat(64));
const render = (changes = {}) =>
  renderManifests({ ...installation, ...changes }).flatMap(
    ({ objects }) => objects,
  );
const named = (objects, name) =>
  objects.filter(
    ({ metadata }) => metadata.name === `tower-breakglass-${name}`,
  );

const clusterWith = (objects, more = {}) => ({
  name: 'lab',
  isGround: false,
  approval: 'portal',
  identity: async () => identity,
  object: async ({ kind, name }) =>
    objects.find(each => each.kind === kind && each.metadata.name === name),
  bindings: async () => objects.filter(({ roleRef }) => roleRef),
  ...more,
});
const replacing = outgoing =>
  settingsWith({
    image: newImage,
    clusters: { lab: { token: 'a-token', outgoing } },
  });

/** The settings of a backend with a new image, filled in from what the present one says. */
async function changeover() {
  const cluster = clusterWith(render());
  return replacing(
    (await inspectInstallation(cluster, settingsWith())).asOutgoing,
  );
}

it('a backend launches the old image until the cluster pins the new one, and neither is drift', async () => {
  const settings = await changeover();
  for (const pinned of [image, newImage]) {
    const cluster = clusterWith(render({ image: pinned }));
    expect(await pinnedImage(cluster, settings)).toBe(pinned);
    expect((await inspectInstallation(cluster, settings)).problems).toEqual([]);
  }
});

it('a change of image alone needs no fingerprint, and admits no third image', async () => {
  const settings = replacing({ image });
  for (const pinned of [image, newImage])
    expect(
      await pinnedImage(clusterWith(render({ image: pinned })), settings),
    ).toBe(pinned);
  await expect(
    pinnedImage(clusterWith(render({ image: `other/${image}` })), settings),
  ).rejects.toMatchObject({ code: 'policies-differ' });
});

it('a start waits for an apply that is half done, and for admission to catch up with it', async () => {
  const [objects, next] = [render(), render({ image: newImage })];
  const update = name =>
    Object.assign(named(objects, name)[0], named(next, name)[0]);
  update('debug-container');
  const { object } = clusterWith(objects);
  let reads = 0;
  const cluster = clusterWith(objects, {
    async object(ref) {
      if (++reads === 100) update('copy-pod');
      return object(ref);
    },
  });
  const launch = jest
    .fn(async pinned => pinned)
    .mockRejectedValueOnce(
      new ClusterError(
        'lab',
        'create the copy',
        `a debug container must run the pinned image, ${image}`,
        403,
      ),
    );
  expect(await withPinnedImage(cluster, replacing({ image }), launch)).toBe(
    newImage,
  );
  expect(launch.mock.calls).toEqual([[newImage], [newImage]]);
});

it("an earlier release's policies are accepted, though they lack one that the backend may not yet read, and drift is still seen", async () => {
  const added = named(render(), 'pod-delete').map(each => each.metadata.name);
  const earlier = render().filter(each => !added.includes(each.metadata.name));
  named(earlier, 'copy-pod')[0].spec.validations.pop();
  const { object } = clusterWith(earlier);
  const policies = await fingerprintOf(object, installation);
  const cluster = clusterWith(earlier, {
    async object(ref) {
      if (!added.includes(ref.name)) return object(ref);
      throw new ClusterError('lab', 'read', 'User cannot get resource', 403);
    },
  });
  const settings = replacing({ image, policies });
  expect(await assertPoliciesHold(cluster, settings)).toBe(image);

  named(earlier, 'binder')[0].rules.push({ verbs: ['*'], resources: ['*'] });
  expect((await inspectInstallation(cluster, settings)).problems).toEqual([
    expect.stringContaining('ClusterRole tower-breakglass-binder'),
  ]);
});

it.each([
  ['is weakened', ([policy]) => policy.spec.validations.pop()],
  ['only warns', ([, binding]) => (binding.spec.validationActions = ['Warn'])],
  ['is unbound', ([, binding]) => (binding.metadata = { name: 'another' })],
])(
  'an outgoing policy that %s stops sessions, is drift, and gets no fingerprint',
  async (_, weaken) => {
    const settings = await changeover();
    const objects = render();
    weaken(named(objects, 'rolebinding'));
    const cluster = clusterWith(objects);
    await expect(pinnedImage(cluster, settings)).rejects.toMatchObject({
      code: 'policies-differ',
    });
    expect(await inspectInstallation(cluster, settings)).toMatchObject({
      problems: expect.arrayContaining([expect.stringMatching(/rolebinding/)]),
      asOutgoing: undefined,
    });
  },
);

it.each([{ approval: 'cluster' }, { isGround: true }])(
  'the outgoing policies do not stand in for those of a cluster with %j',
  async changed => {
    await expect(
      assertPoliciesHold(clusterWith(render(), changed), await changeover()),
    ).rejects.toMatchObject({ code: 'policies-differ' });
  },
);

it('the fingerprint is the one that earlier releases logged', async () => {
  const read = async ({ name }) =>
    name === 'tower-breakglass-reaper'
      ? { spec: { b: [2, 1], a: 1 } }
      : undefined;
  expect(await fingerprintOf(read, installation)).toBe(
    'b8901d92aad7efcc8e98c67dcc1736bb1914944a38b86c16f453fb2bbc4d5406',
  );
});
