import type { Cluster } from '../cluster/Cluster';
import { inspectInstallation, type Inspection } from '../cluster/inspection';
import type { Outgoing } from '../cluster/outgoing';
import { ClusterRounds, type WatchDeps } from './ClusterRounds';

/** Tells of each change to the roles and policies that hold the portal in, once, however many backends see it. */
export class DriftWatch {
  private readonly rounds: ClusterRounds;
  private readonly logged = new Map<string, string>();

  constructor(private readonly deps: WatchDeps) {
    const firstAt = deps.clock() + deps.settings.clocks.drift;
    this.rounds = new ClusterRounds(deps, 'Drift', firstAt);
  }

  lookIfDue(): Promise<void> {
    return this.rounds.ifDue(cluster => this.lookAt(cluster));
  }

  private async lookAt(cluster: Cluster): Promise<void> {
    const { snapshots, settings } = this.deps;
    // Read first, so that a backend with an older view of the cluster cannot replace it.
    const { before, replace } = await snapshots.installation<Inspection>(
      cluster.name,
    );
    const { asOutgoing, ...inspection } = await inspectInstallation(
      cluster,
      settings,
    );
    if (asOutgoing) this.logOnce(cluster, asOutgoing);
    const now = {
      ...inspection,
      exemptions: inspection.exemptions ?? before?.exemptions,
    };
    const problems = [...now.problems, ...changedExemptions(before, now)];
    const where = { cluster: cluster.name };
    if (problems.length > 0)
      await replace(now, { type: 'drift', details: { ...where, problems } });
    else if (before?.problems.length)
      await replace(now, { type: 'drift-cleared', details: where });
    else await replace(now);
  }

  private logOnce(
    { name }: Cluster,
    { image, policies }: Required<Outgoing>,
  ): void {
    if (this.logged.get(name) === policies) return;
    this.logged.set(name, policies);
    this.deps.logger.info(
      `The policies of cluster ${name} are as rendered. To replace them with no outage, set clusters.${name}.outgoing: { image: '${image}', policies: '${policies}' }`,
    );
  }
}

/** The portal is not told whom `no-exec` was rendered to let through, so it can only tell of a change. */
function changedExemptions(
  before: Inspection | undefined,
  now: Inspection,
): string[] {
  return before?.exemptions && before.exemptions !== now.exemptions
    ? [
        `Exec on Flight is now open to ${now.exemptions}, and was open to ${before.exemptions}`,
      ]
    : [];
}
