import { pause, seconds } from '../clock';
import type { Cluster } from '../cluster/Cluster';
import { ClusterError } from '../cluster/ClusterError';

const patience = 2 * seconds;

/**
 * Asks every cluster at once. After the first answer, the others have a short while to show any sign of life.
 * One that does is waited for, however much it has to list.
 */
export function queryClusters<T>(
  clusters: Cluster[],
  ask: (cluster: Cluster) => Promise<T>,
): Promise<T>[] {
  const answers = clusters.map(ask);
  if (clusters.length < 2) return answers;
  const outwaited = Promise.any(answers)
    .catch(() => {})
    .then(() => pause(patience));
  return clusters.map(async (cluster, index) => {
    const answer = answers[index];
    const isAlive = await Promise.race([
      Promise.race([answer, cluster.identity()]).then(
        () => true,
        () => true,
      ),
      outwaited.then(() => false),
    ]);
    if (isAlive) return answer;
    throw new ClusterError(
      cluster.name,
      'list namespaces',
      `it had not answered ${patience / seconds} seconds after another cluster did`,
    );
  });
}
