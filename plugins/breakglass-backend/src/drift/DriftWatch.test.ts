import { mockServices } from '@backstage/backend-test-utils';
import {
  buildGrant,
  defaultLabelKeys,
  defaultNoExecOptions,
  renderManifests,
} from '@tower/plugin-breakglass-node/internal';
import { randomUUID } from 'node:crypto';
import { eachDatabase, openStore } from '../__testUtils__/databases';
import { followWithNotifier } from '../__testUtils__/notifier';
import { image, settingsWith } from '../__testUtils__/settings';
import { ClusterError } from '../cluster/ClusterError';
import { DriftWatch } from './DriftWatch';
import { SnapshotStore } from './SnapshotStore';

const identity = { kind: 'User', name: 'portal' };
const render = (options = {}) =>
  renderManifests({
    identity,
    image,
    groundCluster: false,
    keys: defaultLabelKeys,
    ...options,
  }).flatMap(({ objects }) => objects);
const grant = () =>
  buildGrant({
    sessionId: randomUUID(),
    namespace: 'shop',
    mode: 'live',
    identity,
    requester: 'a',
    ttlMinutes: 30,
  });

describe.each(eachDatabase)('on %s, with two backends', database => {
  async function watched() {
    const lab = await openStore(database);
    const world = { objects: render(), failure: undefined };
    const find = (kind, name) =>
      world.objects.find(
        object => object.kind === kind && object.metadata.name === name,
      );
    const cluster = {
      name: 'lab',
      isGround: false,
      identity: async () => identity,
      object: async ({ kind, name }) => find(kind, name),
      async bindings() {
        if (world.failure) throw world.failure;
        return world.objects.filter(({ roleRef }) => roleRef);
      },
    };
    const send = jest.fn();
    const admins = { ownersAndAdmins: async () => [{ ref: 'admin' }] };
    const logger = mockServices.logger.mock();
    const { deliverDue } = followWithNotifier(lab, { send, directory: admins });
    const deps = {
      ...lab,
      snapshots: new SnapshotStore(lab),
      logger,
      settings: settingsWith(),
      clusters: { all: [cluster] },
    };
    const watches = [new DriftWatch(deps), new DriftWatch(deps)];

    /** Looks twice from each backend, and answers what the admins were told. */
    async function told() {
      send.mockClear();
      for (let round = 0; round < 2; round++) {
        lab.time.now += 60_000;
        await Promise.all(watches.map(watch => watch.lookIfDue()));
      }
      await deliverDue();
      return send.mock.calls.map(
        ([{ payload }]) => `${payload.severity}: ${payload.description}`,
      );
    }
    const events = () => lab.db('audit_events').orderBy('serial').pluck('type');
    return { world, find, told, events };
  }
  const once = words => [
    expect.stringMatching(new RegExp(`^critical: .*${words}`, 's')),
  ];

  it('each change to a role is told once, even one that reads like the last, and its repair is only audited', async () => {
    const { world, find, told, events } = await watched();
    expect(await told()).toEqual([]);
    const { rules } = find('ClusterRole', 'tower-breakglass-debug-live');
    rules[0].verbs.push('update');
    expect(await told()).toEqual(once('debug-live differs at rules'));
    rules[0].verbs.push('*');
    expect(await told()).toEqual(once('debug-live differs at rules'));
    world.objects = render();
    expect(await told()).toEqual([]);
    expect(await events()).toEqual(['drift', 'drift', 'drift-cleared']);
  });

  it('a grant is no drift, and any other binding of its role is', async () => {
    const { world, told } = await watched();
    world.objects.push(grant());
    expect(await told()).toEqual([]);
    const stray = grant();
    stray.subjects.push({ kind: 'User', name: 'someone' });
    world.objects.push(stray);
    expect(await told()).toEqual(once('binds tower-breakglass-debug-live'));
    stray.subjects.push({ kind: 'User', name: 'someone-else' });
    expect(await told()).toEqual(once('binds tower-breakglass-debug-live'));
  });

  it('a deleted policy and a new exemption from no-exec are told', async () => {
    const { world, find, told } = await watched();
    const gone = find(
      'ValidatingAdmissionPolicy',
      'tower-breakglass-attestation',
    );
    world.objects = world.objects.filter(object => object !== gone);
    expect(await told()).toEqual(once('attestation is missing'));
    world.objects = render({
      noExec: { ...defaultNoExecOptions, operatorGroups: ['everyone'] },
    });
    expect(await told()).toEqual(once('now open to everyone'));
  });

  it('a change to the namespaces in which no-exec only warns is told, and their order is none', async () => {
    const { world, told } = await watched();
    const warnIn = (...exceptions) => {
      world.objects = render({
        noExec: { ...defaultNoExecOptions, exceptions },
      });
      return told();
    };
    expect(await warnIn()).toEqual([]);
    expect(await warnIn('shop', 'ledger')).toEqual(
      once('in ledger, shop to everyone, with a warning'),
    );
    expect(await warnIn('ledger', 'shop')).toEqual([]);
    expect(await warnIn('shop')).toEqual(once('and in shop to everyone'));
  });

  it('a cluster that is down is no drift, and one that refuses to be read is', async () => {
    const { world, told } = await watched();
    world.failure = new ClusterError('lab', 'list bindings', 'ECONNREFUSED');
    expect(await told()).toEqual([]);
    world.failure = new ClusterError(
      'lab',
      'list bindings',
      'User cannot list resource',
      403,
    );
    expect(await told()).toEqual(once('may no longer read'));
  });
});
