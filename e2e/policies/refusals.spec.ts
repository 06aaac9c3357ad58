import type { V1Pod, V1PodList } from '@kubernetes/client-node';
import { expect, test } from '@playwright/test';
import { kubectl, kubectlJson } from '../support/kubectl.ts';
import {
  addNamespace,
  allowAll,
  type Cluster,
  refusedBy,
  verdictOf,
  versions,
} from './cluster.ts';
import { flight, installation, operatorGroup, stage } from './installation.ts';
import { type Call, objects } from './objects.ts';
import { testSessions } from './sessions.ts';
import { withStagedCluster } from './staged.ts';
import { checkTiers } from './tiers.ts';

const { bindingsPath, dryRun, podsPath, staged } = objects;
const probes = objects.probesOf(stage, { operatorGroup, now: new Date() });
const barePod = {
  metadata: { name: 'web' },
  spec: { containers: [{ name: 'app', image: 'app' }] },
};

function withoutLabels(call: Call): Call {
  const body: V1Pod = call.body ?? {};
  return {
    ...call,
    body: { ...body, metadata: { ...body.metadata, labels: undefined } },
  };
}

for (const { version, tag } of versions) {
  test.describe(`Kubernetes ${version}`, { tag }, () => {
    let cluster: Cluster;
    const verdict = async (call: Call) => verdictOf(await cluster.send(call));
    withStagedCluster(version, started => (cluster = started));

    test('the control plane has that version, and no node', async () => {
      const { kubeconfig } = cluster;
      const { serverVersion } = await kubectlJson(['version'], { kubeconfig });
      expect(`${serverVersion.major}.${serverVersion.minor}`).toBe(version);
      expect(
        (await kubectlJson(['get', 'nodes'], { kubeconfig })).items,
      ).toEqual([]);
    });

    for (const policy of new Set(probes.map(probe => probe.policy))) {
      test(`${policy} refuses each fault in its own words, and admits each twin`, async () => {
        for (const { what, message, refused, admitted } of probes.filter(
          probe => probe.policy === policy,
        )) {
          expect
            .soft(await verdict(refused), what)
            .toMatch(refusedBy(policy, message));
          expect
            .soft(await verdict(admitted), `the twin of ${what}`)
            .toBe('admitted');
        }
      });
    }

    test('leaving the labels off a grant or a copy evades nothing', async () => {
      const unlabelled: Record<string, string> = {
        rolebinding: 'must carry the label',
        'copy-pod': 'may create only a copy',
      };
      const judgedByLabels = /must expire|activeDeadlineSeconds|never restart/;
      const creations = probes.filter(
        ({ policy, refused, what }) =>
          policy in unlabelled &&
          refused.method === 'POST' &&
          !what.includes('witness'),
      );
      for (const { policy, what, message, refused, admitted } of creations) {
        const expected = judgedByLabels.test(message)
          ? unlabelled[policy]
          : message;
        expect
          .soft(await verdict(withoutLabels(refused)), what)
          .toMatch(refusedBy(policy, expected));
        expect
          .soft(await verdict(withoutLabels(admitted)), `the twin of ${what}`)
          .toMatch(refusedBy(policy, unlabelled[policy]));
      }
    });

    test('deleting a whole collection evades nothing', async () => {
      const removeAll = (path: string) =>
        verdict(dryRun({ method: 'DELETE', path, as: stage.portal }));
      const role = {
        rules: [
          {
            apiGroups: ['*'],
            resources: ['pods', 'rolebindings'],
            verbs: ['deletecollection'],
          },
        ],
        metadata: { name: 'sweep' },
      };
      const binding = {
        metadata: role.metadata,
        roleRef: { kind: 'Role', name: 'sweep' },
        subjects: [installation.identity],
      };
      await cluster.settle({
        method: 'POST',
        path: '/apis/rbac.authorization.k8s.io/v1/namespaces/stage/roles',
        body: role,
      });
      await cluster.settle({
        method: 'POST',
        path: bindingsPath('stage'),
        body: binding,
      });

      await expect
        .poll(() => removeAll(podsPath('stage')))
        .toMatch(refusedBy('pod-delete', 'only a copy'));
      expect(await removeAll(bindingsPath('stage'))).toMatch(
        refusedBy('rolebinding', 'only its own grants'),
      );
    });

    test("the eviction policy leaves a node's drain alone, and after it is installed again still knows new pods", async () => {
      const evict = (name: string, as?: Call['as']) =>
        verdict(
          dryRun({
            method: 'POST',
            path: podsPath('drain', name, 'eviction'),
            body: {
              apiVersion: 'policy/v1',
              kind: 'Eviction',
              metadata: { name },
            },
            as,
          }),
        );
      const create = (name: string) =>
        cluster.settle({
          method: 'POST',
          path: podsPath('drain'),
          body: { ...barePod, metadata: { name } },
        });
      const asPortal = (name: string) =>
        expect.poll(() => evict(name, stage.portal));
      await addNamespace(cluster, 'drain', flight);
      await allowAll(cluster, 'drain', stage.portal.username);
      expect(await evict('web')).toContain('not found');
      await create('web');
      await asPortal('web').toMatch(refusedBy('pod-evict'));
      expect(await evict('web')).toBe('admitted');

      const { kubeconfig } = cluster;
      const policy = 'validatingadmissionpolicy/tower-breakglass-pod-evict';
      const input = await kubectl(['get', policy, '--output=json'], {
        kubeconfig,
      });
      await kubectl(['delete', policy], { kubeconfig });
      await asPortal('web').toBe('admitted');
      await kubectl(['create', '--filename=-'], { kubeconfig, input });
      await asPortal('web').toMatch(refusedBy('pod-evict'));
      await create('newer');
      await asPortal('newer').toMatch(refusedBy('pod-evict'));
    });

    test('the policies decide each tier as the backend does', () =>
      checkTiers(cluster, installation));

    test('at rest the identity cannot attach, add a container, touch a pod, or read Secrets or logs', async () => {
      await addNamespace(cluster, 'rest', flight);
      await cluster.settle({
        method: 'POST',
        path: podsPath('rest'),
        body: barePod,
      });
      const rest = new objects.Stage(installation, 'rest');
      const edit = {
        ...rest.grant(),
        roleRef: {
          apiGroup: 'rbac.authorization.k8s.io',
          kind: 'ClusterRole',
          name: 'cluster-admin',
        },
      };
      const calls: Call[] = [
        {
          method: 'POST',
          path: podsPath(
            'rest',
            'web',
            `attach?stdout=true&container=${staged.debugContainer}`,
          ),
        },
        rest.addContainer('web', rest.shell()),
        { method: 'POST', path: podsPath('rest'), body: rest.copy() },
        { method: 'DELETE', path: podsPath('rest', 'web') },
        { method: 'POST', path: podsPath('rest', 'web', 'eviction') },
        { method: 'GET', path: podsPath('rest', 'web', 'log') },
        { method: 'GET', path: '/api/v1/namespaces/rest/secrets' },
      ];
      for (const call of calls) {
        expect
          .soft(await verdict({ ...call, as: rest.portal }), call.path)
          .toMatch(/is forbidden: User .* cannot /);
      }
      expect(
        await verdict({
          method: 'POST',
          path: bindingsPath('rest'),
          body: edit,
          as: rest.portal,
        }),
      ).toContain('not currently held');
      expect(
        await verdict({
          method: 'GET',
          path: podsPath('rest', 'web'),
          as: rest.portal,
        }),
      ).toBe('admitted');
    });

    test("other callers' ordinary work on Flight is untouched", async () => {
      await addNamespace(cluster, 'work', flight);
      await allowAll(cluster, 'work', 'developer');
      const robot = 'system:serviceaccount:work:backup';
      await allowAll(cluster, 'work', robot);
      const as = { username: 'developer' };
      const privileged = {
        name: 'app',
        image: 'app',
        securityContext: { privileged: true },
      };
      const binding = {
        metadata: { name: 'view' },
        roleRef: { kind: 'ClusterRole', name: 'view' },
      };
      const exec: Call = {
        method: 'POST',
        path: podsPath('work', 'web', 'exec?stdout=true'),
      };
      const calls: Call[] = [
        {
          method: 'POST',
          path: podsPath('work'),
          body: { ...barePod, spec: { containers: [privileged] } },
          as,
        },
        {
          method: 'PATCH',
          path: podsPath('work', 'web'),
          body: { metadata: { labels: { a: 'b' } } },
          as,
        },
        exec,
        { ...exec, as: { username: robot } },
        { method: 'DELETE', path: podsPath('work', 'web'), as },
        { method: 'POST', path: bindingsPath('work'), body: binding, as },
        { method: 'DELETE', path: bindingsPath('work', 'view'), as },
      ];
      for (const call of calls) await cluster.settle(call);
      const clusterRoles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';
      const metadata = { name: 'no-rules-yet' };
      const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
      await cluster.settle({
        method: 'POST',
        path: clusterRoles,
        body: { metadata },
      });
      await cluster.settle({
        method: 'PATCH',
        path: `${clusterRoles}/${metadata.name}`,
        body: { rules },
      });

      const options = { kubeconfig: cluster.kubeconfig, namespace: 'work' };
      await kubectl(
        ['--as=developer', 'create', 'deployment', 'web', '--image=app:1'],
        options,
      );
      await kubectl(
        [
          '--as=developer',
          'patch',
          'deployment',
          'web',
          '--patch={"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}',
        ],
        options,
      );
      await kubectl(
        ['--as=developer', 'set', 'image', 'deployment/web', 'app=app:2'],
        options,
      );
      const images = async () => {
        const { body } = await cluster.send<V1PodList>({
          method: 'GET',
          path: podsPath('work'),
        });
        return body.items.map(pod => pod.spec?.containers[0].image);
      };
      await expect.poll(images).toEqual(['app:2']);
    });

    test("anyone whom RBAC allows may exec outside the apps' namespaces", async () => {
      await addNamespace(cluster, 'tools', { 'hangar.io/tier': 'flight' });
      await allowAll(cluster, 'tools', 'developer');
      const as = { username: 'developer' };
      await cluster.settle({
        method: 'POST',
        path: podsPath('tools'),
        body: barePod,
        as,
      });
      expect(
        await verdict({
          method: 'POST',
          path: podsPath('tools', 'web', 'exec?stdout=true'),
          as,
        }),
      ).toBe('admitted');
    });

    testSessions(() => cluster);

    // Last, since it leaves the cluster unguarded.
    test('without the policies, every fault is admitted', async () => {
      await kubectl(['delete', 'validatingadmissionpolicybindings', '--all'], {
        kubeconfig: cluster.kubeconfig,
      });
      for (const { refused } of probes) await cluster.settle(refused);
    });
  });
}
