import type { V1Pod } from '@kubernetes/client-node';
import { expect } from '@playwright/test';
import { readFromCluster, webPodSpec } from 'lab';
import { ownerOf, requestFor } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';
import type { TestApp } from '../support/app.ts';
import { listPods } from '../support/namespace.ts';
import { apply, kubectl, tryKubectl } from '../support/kubectl.ts';
import { test } from './admission.ts';

const ground = { 'hangar.io/tier': 'ground' };

/** The cluster's words on a plain pod, or the pod as it would be stored. */
async function tryPod({ namespace }: TestApp, spec: object = webPodSpec()) {
  const { stdout, stderr } = await tryKubectl(
    ['create', '--dry-run=server', '--output=json', '--filename=-'],
    {
      namespace,
      input: JSON.stringify({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'try' },
        spec,
      }),
    },
  );
  return stdout + stderr;
}

async function whyFailed(app: TestApp, choices = {}): Promise<string> {
  const owner = ownerOf(app);
  const { id } = await owner.post('/sessions', requestFor(app, choices));
  await owner.post(`/sessions/${id}/start`);
  const { error } = await owner.reaches(id, 'failed');
  await owner.settles(id);
  return error.message;
}

test("under OpenShift's restricted-v2, each question gets its shell, and the reaper's pod is admitted", async ({
  admission,
  newApp,
}) => {
  // As its MustRunAsRange strategy does: a container with no user gets the first of the range, and any other user must be in it.
  const first = 1000650000;
  await admission.mutate(({ spec }) => {
    for (const container of spec.containers)
      container.securityContext = {
        runAsUser: spec.securityContext?.runAsUser ?? first,
        ...container.securityContext,
      };
  });
  await admission.demand(
    `(dyn(object.spec.containers) + dyn(object.spec.?ephemeralContainers.orValue([]))).all(c,
      !has(c.securityContext.runAsUser) || (c.securityContext.runAsUser >= ${first} && c.securityContext.runAsUser < ${first + 10000}))`,
    'runAsUser must be in the range',
  );
  const podSpec = webPodSpec();
  podSpec.securityContext = {
    ...podSpec.securityContext,
    runAsUser: first,
    runAsGroup: undefined,
  };
  const app = await newApp({
    podSpec,
    labels: { ...ground, ...admission.labels },
    annotations: { 'openshift.io/sa.scc.uid-range': `${first}/10000` },
  });
  await expect.poll(() => tryPod(app)).toContain('must be in the range');

  for (const [choices, uid] of [
    [{}, first + 9999],
    [{ volumeAccess: true }, first],
    [{ processAccess: true }, first],
    [{ mode: 'live' }, first + 9999],
  ] as const) {
    const shell = await openShell(app, choices);
    expect(await shell.run('id -u')).toBe(String(uid));
    await shell.client.end(shell.id, { restart: false });
  }

  const reaper = await readFromCluster(
    '/apis/batch/v1/namespaces/tower-breakglass/cronjobs/tower-breakglass-reaper',
  );
  const { containers } = reaper.spec.jobTemplate.spec.template.spec;
  expect(await tryPod(app, { containers })).toContain(`"runAsUser": ${first}`);
});

/** As New Relic's metadata injection does, with no way to opt out. */
function newRelic({ spec }: V1Pod) {
  const field = (fieldPath: string) => ({
    valueFrom: { fieldRef: { fieldPath } },
  });
  for (const container of spec.containers) {
    const added = Object.entries({
      CLUSTER_NAME: { value: 'lab' },
      NODE_NAME: field('spec.nodeName'),
      NAMESPACE_NAME: field('metadata.namespace'),
      POD_NAME: field('metadata.name'),
      CONTAINER_NAME: { value: container.name },
      CONTAINER_IMAGE_NAME: { value: container.image },
    }).map(([name, source]) => ({
      name: `NEW_RELIC_METADATA_KUBERNETES_${name}`,
      ...source,
    }));
    const { env = [] } = container;
    container.env = [
      ...env,
      ...added.filter(each => !env.some(({ name }) => name === each.name)),
    ];
  }
}

/** As k8tz does, with an emptyDir that its init container would fill. */
function k8tz({ metadata, spec }: V1Pod) {
  if (metadata.annotations?.['k8tz.io/inject'] === 'false') return;
  (spec.volumes ??= []).push({ name: 'k8tz', emptyDir: {} });
  for (const container of spec.containers) {
    (container.env ??= []).push({ name: 'TZ', value: 'UTC' });
    (container.volumeMounts ??= []).push({
      name: 'k8tz',
      mountPath: '/usr/share/zoneinfo',
      readOnly: true,
    });
  }
}

test("a copy opens under New Relic's and k8tz's webhooks, and not under one that gives the shell a Secret", async ({
  admission,
  newApp,
}) => {
  let isGenerous = false;
  await admission.mutate(pod => {
    k8tz(pod);
    newRelic(pod);
    if (isGenerous)
      pod.spec.containers.at(-1).env.push({
        name: 'NEW_RELIC_METADATA_KEY',
        valueFrom: { secretKeyRef: { name: 'web', key: 'database-password' } },
      });
  });
  const app = await newApp({ labels: { ...ground, ...admission.labels } });
  await expect.poll(() => tryPod(app)).toContain('NEW_RELIC_METADATA');

  for (const choices of [{}, { hold: false }]) {
    const shell = await openShell(app, choices);
    expect(
      await shell.run('echo $NEW_RELIC_METADATA_KUBERNETES_NAMESPACE_NAME'),
    ).toBe(app.namespace);
    await shell.client.end(shell.id);
  }

  isGenerous = true;
  expect(await whyFailed(app)).toContain('no env or envFrom');
});

test('a copy carries the label that the cluster demands, unless a Service would select it, and asks Karpenter to leave it', async ({
  admission,
  newApp,
  newPortal,
}) => {
  const portal = await newPortal({
    config: { glidepath: { breakglass: { copyLabels: ['team'] } } },
  });
  const app = await newApp({
    portal,
    labels: { ...ground, ...admission.labels },
  });
  const { namespace } = app;
  await kubectl(['label', 'pod', app.pod, 'team=shop'], { namespace });
  await admission.demand(
    '"team" in object.metadata.?labels.orValue({})',
    'each pod needs a team',
  );
  await expect.poll(() => tryPod(app)).toContain('needs a team');

  const shell = await openShell(app);
  const [{ metadata }] = await listPods(namespace, 'hangar.io/breakglass-copy');
  expect(metadata.labels).toMatchObject({ team: 'shop' });
  expect(metadata.labels).not.toHaveProperty('app');
  expect(metadata.annotations).toMatchObject({
    'karpenter.sh/do-not-disrupt': 'true',
  });
  await shell.client.end(shell.id);

  const matchLabels = { team: 'shop' };
  const template = { metadata: { labels: matchLabels }, spec: webPodSpec() };
  for (const [apiVersion, kind, spec] of [
    ['networking.k8s.io/v1', 'NetworkPolicy', { podSelector: { matchLabels } }],
    ['policy/v1', 'PodDisruptionBudget', { selector: { matchLabels } }],
    [
      'apps/v1',
      'ReplicaSet',
      { replicas: 0, selector: { matchLabels }, template },
    ],
    ['v1', 'Service', { selector: matchLabels, ports: [{ port: 80 }] }],
  ] as const) {
    await apply([{ apiVersion, kind, metadata: { name: 'all' }, spec }], {
      namespace,
    });
    const { reason: _, ...choices } = requestFor(app);
    expect(
      (await ownerOf(app).post('/preview', choices)).notices,
    ).toContainEqual(
      expect.stringContaining(`label team, because ${kind} all selects`),
    );
  }
  expect(await whyFailed(app)).toContain('each pod needs a team');
});
