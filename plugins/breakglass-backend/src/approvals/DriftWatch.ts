import type { Knex } from 'knex';
import type { AuditLog } from '../audit/AuditLog';
import type { Cluster } from '../cluster/Cluster';
import type { Outgoing } from '../cluster/outgoing';
import { surveyInstallation, type Survey } from '../cluster/survey';
import type { Ports } from '../sessions/ports';
import { ClusterRounds } from './ClusterRounds';

export interface DriftWatchDeps extends Pick<
  Ports,
  'settings' | 'clock' | 'clusters' | 'logger'
> {
  db: Knex;
  audit: AuditLog;
}

/** Tells of each change to the roles and policies that hold the portal in, once, however many backends see it. */
export class DriftWatch {
  private readonly rounds: ClusterRounds;
  private readonly logged = new Map<string, string>();

  constructor(private readonly deps: DriftWatchDeps) {
    const firstAt = deps.clock() + deps.settings.clocks.drift;
    this.rounds = new ClusterRounds(deps, 'Drift', firstAt);
  }

  lookIfDue(): Promise<void> {
    return this.rounds.ifDue(cluster => this.lookAt(cluster));
  }

  private async lookAt(cluster: Cluster): Promise<void> {
    const { db, audit, settings } = this.deps;
    const key = { cluster: cluster.name };
    // Read first, so that a backend with an older view of the cluster loses the update below.
    const row = await db<{ cluster: string; seen: string }>('drift')
      .where(key)
      .first();
    const before: Survey | undefined = row && JSON.parse(row.seen);
    const { asOutgoing, ...survey } = await surveyInstallation(
      cluster,
      settings,
    );
    if (asOutgoing) this.logOnce(cluster, asOutgoing);
    const now = {
      ...survey,
      exemptions: survey.exemptions ?? before?.exemptions,
    };
    const seen = JSON.stringify(now);
    if (seen === row?.seen) return;

    const claim = async (trx: Knex) => {
      const claimed = row
        ? await trx('drift').where(row).update({ seen }).returning('cluster')
        : await trx('drift')
            .insert({ ...key, seen })
            .onConflict()
            .ignore()
            .returning('cluster');
      return claimed.length > 0 || undefined;
    };
    const problems = [...now.problems, ...changedExemptions(before, now)];
    if (problems.length > 0)
      await audit.recordWith(
        { type: 'drift', details: { ...key, problems } },
        claim,
      );
    else if (before?.problems.length)
      await audit.recordWith({ type: 'drift-cleared', details: key }, claim);
    else await claim(db);
  }

  private logOnce({ name }: Cluster, { image, policies }: Outgoing): void {
    if (this.logged.get(name) === policies) return;
    this.logged.set(name, policies);
    this.deps.logger.info(
      `The policies of cluster ${name} are as rendered. To replace them with no outage, set clusters.${name}.outgoing: { image: '${image}', policies: '${policies}' }`,
    );
  }
}

/** The portal is not told whom `no-exec` was rendered to let through, so it can only tell of a change. */
function changedExemptions(before: Survey | undefined, now: Survey): string[] {
  return before?.exemptions && before.exemptions !== now.exemptions
    ? [
        `Exec on Flight is now open to ${now.exemptions}, and was open to ${before.exemptions}`,
      ]
    : [];
}
