// A second cluster, with no node and one unlabelled namespace. Its arguments are the app, and where to write its kubeconfig.
import { readFileSync, writeFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { startControlPlane } from '../cluster/bareControlPlane.ts';
import { webPodSpec } from '../demo/workload.ts';
import { succeeds, waitFor } from '../poll.ts';
import { run } from '../process/run.ts';

const [app, file] = process.argv.slice(2);
const { kubeconfig } = await startControlPlane('1.34');
const create = (object: object) =>
  run(['kubectl', '--kubeconfig', kubeconfig, 'create', '--filename=-'], {
    input: JSON.stringify({ apiVersion: 'v1', ...object }),
  });

const namespace = `${app}-prod`;
const labels = { 'backstage.io/kubernetes-id': app };
await create({ kind: 'Namespace', metadata: { name: namespace } });
await waitFor('the default service account', () =>
  succeeds(
    create({
      kind: 'Pod',
      metadata: { name: 'web', namespace, labels },
      spec: webPodSpec(),
    }),
  ),
);

// Under names of its own, so that it can be merged with the lab's.
const { clusters, users } = load(readFileSync(kubeconfig, 'utf8')) as Record<
  string,
  object[]
>;
const name = 'further';
writeFileSync(
  file,
  JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ ...clusters[0], name }],
    users: [{ ...users[0], name }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  }),
  { mode: 0o600 },
);
