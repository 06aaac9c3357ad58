// The harness's cluster as a program, for a benchmark that needs more sessions than a node holds.
import { defaultLabelKeys as keys } from '@tower/plugin-breakglass-node/internal';
import { image } from '../settings';
import { FakeCluster, webPod } from './FakeCluster';

const [app, namespace, pods] = process.argv.slice(2);
const cluster = new FakeCluster();
const labels = { [keys.app]: app, [keys.env]: 'dev', [keys.tier]: 'ground' };
cluster.create({ kind: 'Namespace', metadata: { name: namespace, labels } });
for (let at = 0; at < Number(pods); at++)
  cluster.create(webPod(namespace, `web-${at}`));

const say = value => process.stdout.write(JSON.stringify(value));
void cluster.listen().then(port => say({ port, image }));
process.stdin.on('data', () => say(cluster.calls));
process.stdin.on('end', async () => {
  await Promise.all(cluster.debugContainers.map(each => each.stop()));
  process.exit();
});
