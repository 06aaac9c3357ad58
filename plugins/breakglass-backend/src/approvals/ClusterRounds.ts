import type { Cluster } from '../cluster/Cluster';
import { ClusterError } from '../cluster/ClusterError';
import type { Ports } from '../sessions/ports';

/** Visits every cluster once in each `clocks.drift`. One that does not answer is left for the next round. */
export class ClusterRounds {
  constructor(
    private readonly deps: Pick<
      Ports,
      'settings' | 'clock' | 'clusters' | 'logger'
    >,
    private readonly subject: string,
    private dueAt = 0,
  ) {}

  async ifDue(visit: (cluster: Cluster) => Promise<void>): Promise<void> {
    const { clock, settings, clusters, logger } = this.deps;
    if (clock() < this.dueAt) return;
    this.dueAt = clock() + settings.clocks.drift;
    await Promise.all(
      clusters.all.map(cluster =>
        visit(cluster).catch(error => {
          if (!(error instanceof ClusterError)) throw error;
          logger.warn(`${this.subject} was not checked. ${error.message}`);
        }),
      ),
    );
  }
}
