import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Clock } from '../clock';
import type { Cluster } from '../cluster/Cluster';
import { ClusterError } from '../cluster/ClusterError';
import type { Clusters } from '../cluster/Clusters';
import type { Settings } from '../settings';
import type { SnapshotStore } from './SnapshotStore';

export interface WatchDeps {
  clusters: Clusters;
  snapshots: SnapshotStore;
  settings: Settings;
  clock: Clock;
  logger: LoggerService;
}

/** Visits every cluster once in each `clocks.drift`. One that does not answer is left for the next round. */
export class ClusterRounds {
  constructor(
    private readonly deps: WatchDeps,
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
