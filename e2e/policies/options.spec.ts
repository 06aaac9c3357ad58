import { expect, test } from '@playwright/test';
import { run } from 'lab';
import { writeFileSync } from 'node:fs';
import { configOf, linesOf, runChecks } from '../doctor/doctor.ts';
import { kubectl } from '../support/kubectl.ts';
import {
  addNamespace,
  allowAll,
  type Cluster,
  refusedBy,
  startCluster,
  verdictOf,
  versions,
} from './cluster.ts';
import { type Call, type Installation, objects, samples } from './objects.ts';
import { setStage } from './stage.ts';
import { checkTiers } from './tiers.ts';

const { podsPath, staged } = objects;
const { image } = samples.launchOf();
const username = 'oidc:"break\\glass"@example.com';
const keys = { app: 'example.com/app', env: 'stage', tier: 'example.com/tier' };
const installation: Installation = {
  identity: { kind: 'User', name: username },
  image,
  groundCluster: true,
  jwtPrefix: 'aks:jwt:',
  keys: { ...objects.defaultLabelKeys, ...keys },
};
const flags = [
  ...['--user', username, '--image', image, '--ground'],
  ...['--jwt-prefix', 'aks:jwt:'],
  ...['--operator-group', 'sre', '--exec-service-account', 'stage/backup'],
  ...Object.entries(keys).flatMap(([purpose, key]) => [
    '--label',
    `${purpose}=${key}`,
  ]),
];
const stage = new objects.Stage(installation, 'stage');
const exec = (as: Call['as']): Call => ({
  method: 'POST',
  path: podsPath('stage', staged.plainPod, 'exec?stdout=true'),
  as,
});

const pathOf = ({
  apiVersion,
  kind,
  name,
}: {
  apiVersion: string;
  kind: string;
  name: string;
}) => `/apis/${apiVersion}/${kind.toLowerCase().replace(/y$/, 'ie')}s/${name}`;

for (const { version, tag } of versions) {
  test.describe(
    `Kubernetes ${version}, rendered for a user on a Ground cluster with other label keys`,
    { tag },
    () => {
      test.describe.configure({ mode: 'default' });
      let cluster: Cluster;
      const verdict = async (call: Call) => verdictOf(await cluster.send(call));

      /** As the portal sees it, with the reader's rights. */
      async function drift() {
        const read = async (ref: Parameters<typeof pathOf>[0]) => {
          const { status, message, body } = await cluster.send<object>({
            method: 'GET',
            path: pathOf(ref),
            as: stage.portal,
          });
          if (status !== 200 && status !== 404) throw new Error(message);
          return status === 200 ? body : undefined;
        };
        return [
          ...(await objects.findPolicyDrift(read, installation)),
          ...(await objects.findRoleDrift(read, installation)),
        ];
      }

      test.beforeAll(async () => {
        // A control plane starts slowly on a busy machine.
        test.setTimeout(600_000);
        cluster = await startCluster(version);
        await cluster.install(flags);
        await setStage(cluster, installation, 'sre');
      });
      test.afterAll(() => cluster?.stop());

      test('every probe is refused and every twin admitted', async () => {
        for (const {
          policy,
          what,
          message,
          refused,
          admitted,
        } of objects.probesOf(stage, {
          operatorGroup: 'sre',
          now: new Date(),
        })) {
          expect
            .soft(await verdict(refused), what)
            .toMatch(refusedBy(policy, message));
          expect
            .soft(await verdict(admitted), `the twin of ${what}`)
            .toBe('admitted');
        }
      });

      test('the policies decide each tier as the backend does', () =>
        checkTiers(cluster, installation));

      test('only the listed service accounts may exec on Flight', async () => {
        const [listed, other] = ['backup', 'other'].map(name => ({
          username: `system:serviceaccount:stage:${name}`,
        }));
        await allowAll(cluster, 'stage', other.username);
        await allowAll(cluster, 'stage', listed.username);
        await cluster.settle(exec(listed));
        expect(await verdict(exec(other))).toMatch(
          refusedBy('no-exec', 'closed on Flight'),
        );
      });

      // 1.30's checker knows neither image volumes nor a subject's namespace, though both evaluate there.
      if (version !== '1.30') {
        test('the API server finds no fault in the types of any policy', async () => {
          const policies = (field: string) =>
            kubectl(
              [
                'get',
                'validatingadmissionpolicies',
                `--output=jsonpath={.items[*].${field}}`,
              ],
              { kubeconfig: cluster.kubeconfig },
            );
          await expect
            .poll(() => policies('status.observedGeneration'))
            .toBe(await policies('metadata.generation'));
          expect(
            await policies('status.typeChecking.expressionWarnings[*].warning'),
          ).toBe('');
        });
      }

      test('what the server stores is no drift, and a weakened or deleted object is', async () => {
        expect(await drift()).toEqual([]);

        const options = { kubeconfig: cluster.kubeconfig };
        await kubectl(
          [
            'patch',
            'validatingadmissionpolicy/tower-breakglass-copy-pod',
            '--patch={"spec":{"failurePolicy":"Ignore"}}',
          ],
          options,
        );
        await kubectl(
          [
            'delete',
            'validatingadmissionpolicybinding/tower-breakglass-pod-delete',
            'clusterrole/tower-breakglass-debug-copy',
          ],
          options,
        );
        expect(await drift()).toEqual([
          {
            kind: 'ValidatingAdmissionPolicy',
            name: 'tower-breakglass-copy-pod',
            problem: 'differs at spec.failurePolicy',
          },
          {
            kind: 'ValidatingAdmissionPolicyBinding',
            name: 'tower-breakglass-pod-delete',
            problem: 'is missing',
          },
          {
            kind: 'ClusterRole',
            name: 'tower-breakglass-debug-copy',
            problem: 'is missing',
          },
        ]);
      });

      test('a gradual rollout warns in some namespaces and refuses in others, and doctor lists those that only warn', async () => {
        await addNamespace(cluster, 'pilot', {
          [keys.app]: 'a',
          [keys.env]: 'b',
          [keys.tier]: 'flight',
        });
        await allowAll(cluster, 'pilot', staged.person.username);
        const pod = {
          metadata: { name: staged.plainPod },
          spec: { containers: [{ name: 'app', image }] },
        };
        await cluster.settle({
          method: 'POST',
          path: podsPath('pilot'),
          body: pod,
        });
        const execIn = (namespace: string) => ({
          ...exec(staged.person),
          path: podsPath(namespace, staged.plainPod, 'exec?stdout=true'),
        });
        const doctor = async (manifests?: object) =>
          linesOf(
            await runChecks({
              config: [
                configOf({
                  image,
                  labels: keys,
                  groundClusters: ['test'],
                  clusters: { test: { jwtPrefix: 'aks:jwt:', manifests } },
                }),
              ],
              kubeconfig: cluster.kubeconfig,
              context: {
                test: (
                  await kubectl(['config', 'current-context'], cluster)
                ).trim(),
              },
              only: ['policies'],
              timeout: 60,
            }),
          );

        for (const [rollout, warning, refusing] of [
          [['--warn-in', 'pilot'], 'pilot', 'stage'],
          [['--warn-only', '--refuse-in', 'pilot'], 'stage', 'pilot'],
        ] as const) {
          await cluster.install([...flags, ...rollout]);
          await cluster.settle(execIn(warning));
          expect((await cluster.send(execIn(warning))).warning).toContain(
            'closed on Flight',
          );
          expect(await verdict(execIn(refusing))).toMatch(
            refusedBy('no-exec', 'closed on Flight'),
          );
          expect(await drift()).toEqual([]);
          const lines = await doctor();
          expect(lines).toContain(`warn: ${warning}`);
          expect(lines).not.toContain(`warn: ${refusing}`);
        }

        const configured = {
          operatorGroups: ['sre'],
          execServiceAccounts: ['stage/backup'],
          warnOnly: true,
        };
        const differs = expect.stringMatching(
          /^fail: .* but the configuration opens it to/,
        );
        expect(await doctor(configured)).toContainEqual(differs);
        expect(
          await doctor({ ...configured, refuseIn: ['pilot'] }),
        ).not.toContainEqual(differs);
      });

      test('a warn-only rollout by Kustomize warns people, still refuses the portal, and installs the egress profiles', async () => {
        const [file, out] = ['egress.yaml', 'out'].map(name =>
          test.info().outputPath(name),
        );
        writeFileSync(
          file,
          'profiles: [{name: dns, description: Names, namespaces: [stage], egress: [{ports: [{port: 53}]}]}]',
        );
        await run([
          'breakglass',
          'manifests',
          ...flags,
          '--warn-only',
          '--egress-profiles',
          file,
          '--out',
          out,
        ]);
        await kubectl(['apply', '--kustomize', out], {
          kubeconfig: cluster.kubeconfig,
        });

        await cluster.settle(exec(staged.person));
        expect((await cluster.send(exec(staged.person))).warning).toContain(
          'closed on Flight',
        );
        expect(await verdict(exec(stage.portal))).toMatch(
          refusedBy('no-exec-portal', 'never execs'),
        );
        expect(await drift()).toEqual([]);

        const path =
          '/apis/networking.k8s.io/v1/namespaces/stage/networkpolicies';
        const { body } = await cluster.send<{ items: object[] }>({
          method: 'GET',
          path,
          as: stage.portal,
        });
        expect(objects.egressProfilesOf(body.items)).toEqual({
          defaultDeny: true,
          profiles: [{ name: 'dns', description: 'Names' }],
        });
      });
    },
  );
}
