import { samplePods } from '../../testing';
import {
  app,
  besideHeld,
  copyOf,
  held,
  heldSpec,
  holdVolume,
  installer,
  name,
  seeing,
} from './__testUtils__/expected';

it("reads a StatefulSet's claim on its node, runs no init step and takes no DNS name", () => {
  const matchFields = [
    { key: 'metadata.name', operator: 'In', values: ['node-1'] },
  ];
  expect(copyOf(samplePods.stateful, seeing).spec).toEqual({
    ...heldSpec,
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchFields }],
        },
      },
    },
    containers: [
      installer,
      {
        ...held,
        env: [{ name: 'POD', value: 'web-0' }],
        volumeMounts: [
          {
            name: 'data',
            mountPath: '/data',
            subPath: 'pods/web-0',
            readOnly: true,
          },
          { name: 'scratch', mountPath: '/scratch' },
          { name: 'vault', mountPath: '/vault', readOnly: true },
          ...held.volumeMounts,
        ],
      },
      besideHeld,
    ],
    volumes: [
      {
        name: 'data',
        persistentVolumeClaim: { claimName: 'data-web-0', readOnly: true },
      },
      { name: 'scratch', emptyDir: {} },
      {
        name: 'vault',
        csi: { driver: 'secrets-store.csi.k8s.io', readOnly: true },
      },
      holdVolume,
    ],
  });
});

it('gives the shell the whole volume where a subPathExpr depends on a Secret', () => {
  expect(
    copyOf(samplePods.downward, { volumeAccess: true }).spec.containers[0]
      .volumeMounts,
  ).toEqual([
    { name: 'info', mountPath: '/mnt/app/info', readOnly: true },
    { name: 'shards', mountPath: '/mnt/volumes/shards', readOnly: true },
  ]);
});

it('mounts whole what lies inside a claim in which the original never made a place for it', () => {
  const spec = {
    containers: [
      {
        ...app,
        volumeMounts: [
          { name: 'data', mountPath: '/data' },
          { name: 'config', mountPath: '/data/config' },
        ],
      },
    ],
    volumes: [
      { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
      { name: 'config', configMap: { name: 'web' } },
    ],
  };
  const pathsWith = status =>
    copyOf(
      { spec, status: { containerStatuses: [{ name: 'app', ...status }] } },
      { volumeAccess: true },
    ).spec.containers[0].volumeMounts.map(({ mountPath }) => mountPath);
  expect(pathsWith({})).toEqual(['/mnt/app/data', '/mnt/volumes/config']);
  expect(pathsWith({ containerID: 'containerd://1' })).toEqual([
    '/mnt/app/data',
    '/mnt/app/data/config',
  ]);
});
