import type { Knex } from 'knex';
import type { Cluster } from '../cluster/Cluster';
import { guardsOf, loweringsOf, type Guards } from '../targets/guards';
import { ClusterRounds } from './ClusterRounds';
import type { DriftWatchDeps } from './DriftWatch';

const mostProblems = 50;

/** A label decides how well a namespace is protected. This tells of each one that is lowered, once, however many backends see it. */
export class NamespaceWatch {
  private readonly rounds: ClusterRounds;

  constructor(private readonly deps: DriftWatchDeps) {
    this.rounds = new ClusterRounds(deps, 'Drift of the namespaces');
  }

  lookIfDue(): Promise<void> {
    return this.rounds.ifDue(cluster => this.lookAt(cluster));
  }

  private async lookAt(cluster: Cluster): Promise<void> {
    const { db, audit, settings } = this.deps;
    const keys = settings.labels;
    const key = { cluster: cluster.name };
    // Read first, so that a backend with an older view of the cluster loses the update below.
    await db('namespace_guards')
      .insert({ ...key, seen: '[]' })
      .onConflict()
      .ignore();
    const row = await db('namespace_guards').where(key).first();
    const before = new Map<string, Guards>(JSON.parse(row.seen));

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
    const seen = JSON.stringify([...now]);
    if (seen === row.seen) return;

    const claim = async (trx: Knex) =>
      (await trx('namespace_guards').where(row).update({ seen })) || undefined;
    if (lowered.size === 0) {
      await claim(db);
      return;
    }
    const problems = [...lowered].map(
      ([name, changes]) => `Namespace ${name} ${changes.join(', and ')}`,
    );
    if (problems.length > mostProblems)
      problems.splice(
        mostProblems,
        Infinity,
        `and ${problems.length - mostProblems} more`,
      );
    await audit.recordWith(
      {
        type: 'drift',
        details: { ...key, problems, namespaces: [...lowered.keys()] },
      },
      claim,
    );
  }
}
