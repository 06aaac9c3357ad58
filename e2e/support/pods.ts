import { randomBytes } from 'node:crypto';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { expect } from '@playwright/test';
import { BUSYBOX_IMAGE } from 'lab';
import type { TestApp } from './app.ts';
import { listPods } from './namespace.ts';

/** A pod of one container, named `web`, that sleeps unless it is told otherwise. */
export function podOf(
  container: Partial<V1Container> = {},
  spec: Partial<V1PodSpec> = {},
): V1PodSpec {
  const sleeper = { image: BUSYBOX_IMAGE, command: ['sleep', '3600'] };
  return {
    terminationGracePeriodSeconds: 1,
    containers: [
      { name: 'web', ...(!container.image && sleeper), ...container },
    ],
    ...spec,
  };
}

/** Waits until the status of one of the app's containers has this in it. */
export async function containerReaches(
  app: TestApp,
  name: string,
  status: Record<string, unknown>,
): Promise<void> {
  await expect
    .poll(
      async () => {
        const [pod] = await listPods(app.namespace, 'app=web');
        const { containerStatuses = [], initContainerStatuses = [] } =
          pod.status ?? {};
        return (
          [...containerStatuses, ...initContainerStatuses].find(
            each => each.name === name,
          ) ?? {}
        );
      },
      { timeout: 90_000, intervals: [250] },
    )
    .toMatchObject(status);
}

/** A claim, and the volume behind it. */
export function claimOf(name: string): object[] {
  const volume = `claim-${randomBytes(4).toString('hex')}`;
  const storage = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  return [
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: volume },
      spec: {
        ...storage,
        capacity: { storage: '1Mi' },
        hostPath: { path: `/run/${volume}`, type: 'DirectoryOrCreate' },
      },
    },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name },
      spec: {
        ...storage,
        volumeName: volume,
        resources: { requests: { storage: '1Mi' } },
      },
    },
  ];
}

export async function debugImageOf(namespace: string, sessionId: string) {
  return (await listPods(namespace))
    .flatMap(({ spec }) => [
      ...(spec?.containers ?? []),
      ...(spec?.ephemeralContainers ?? []),
    ])
    .find(({ name }) => name === `breakglass-${sessionId}`)?.image;
}
