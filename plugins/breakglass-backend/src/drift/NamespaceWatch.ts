import type { Cluster } from '../cluster/Cluster';
import { capProblems } from '../cluster/inspection';
import { guardsOf, loweringsOf, type Guards } from '../targets/guards';
import { ClusterRounds, type WatchDeps } from './ClusterRounds';

/** A label decides how well a namespace is protected. This tells of each one that is lowered, once, however many backends see it. */
export class NamespaceWatch {
  private readonly rounds: ClusterRounds;

  constructor(private readonly deps: WatchDeps) {
    this.rounds = new ClusterRounds(deps, 'Drift of the namespaces');
  }

  lookIfDue(): Promise<void> {
    return this.rounds.ifDue(cluster => this.lookAt(cluster));
  }

  private async lookAt(cluster: Cluster): Promise<void> {
    const { snapshots, settings } = this.deps;
    const keys = settings.labels;
    // Read first, so that a backend with an older view of the cluster cannot replace it.
    const snapshot = await snapshots.namespaces<[string, Guards][]>(
      cluster.name,
    );
    const before = new Map(snapshot.before);

    const now = new Map<string, Guards>();
    const lowered = new Map<string, string[]>();
    for (const namespace of await cluster.namespaces()) {
      const name = namespace.metadata?.name ?? '';
      const [was, is] = [before.get(name), guardsOf(namespace, keys)];
      // One that has stopped being an app's is still followed, or it could come back lowered.
      if (was || is.isApp) now.set(name, is);
      const changes = was ? loweringsOf(was, is, cluster, keys) : [];
      if (changes.length > 0) lowered.set(name, changes);
    }
    if (lowered.size === 0) {
      await snapshot.replace([...now]);
      return;
    }
    const problems = [...lowered].map(
      ([name, changes]) => `Namespace ${name} ${changes.join(', and ')}`,
    );
    await snapshot.replace([...now], {
      type: 'drift',
      details: {
        cluster: cluster.name,
        problems: capProblems(problems),
        namespaces: [...lowered.keys()],
      },
    });
  }
}
