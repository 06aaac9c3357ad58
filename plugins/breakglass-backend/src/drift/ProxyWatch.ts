import type {
  BackstageCredentials,
  LoggerService,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import {
  AuthorizeResult,
  createPermission,
} from '@backstage/plugin-permission-common';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import type { AuditLog } from '../audit/AuditLog';
import { days, type Clock } from '../clock';
import type { Settings } from '../settings';

export interface ProxyWatchDeps {
  settings: Settings;
  clock: Clock;
  logger: LoggerService;
  permissions: PermissionsService;
  audit: AuditLog;
}

/** As the Kubernetes plugin declares it. */
const proxyPermission = createPermission({
  name: 'kubernetes.proxy',
  attributes: {},
});

/**
 * Where break-glass shares the Kubernetes plugin's credential, whoever may use that plugin's proxy can act as it.
 * A policy can be asked only with a user's own credentials, so each is looked at when they call.
 */
export class ProxyWatch {
  private readonly clusters: string[];
  private readonly lookedAt = new Set<string>();
  private forgetAt = 0;
  private reporting: Promise<unknown> = Promise.resolve();

  constructor(private readonly deps: ProxyWatchDeps) {
    this.clusters = Object.entries(deps.settings.clusters)
      .filter(([, cluster]) => cluster.sharedWithKubernetesPlugin)
      .map(([name]) => name);
  }

  /** Never rejects, so a caller need not wait for it. */
  async lookAt(user: string, credentials: BackstageCredentials): Promise<void> {
    if (this.clusters.length === 0 || !this.isDue(user)) return;
    const { permissions, logger } = this.deps;
    try {
      const [{ result }] = await permissions.authorize(
        [{ permission: proxyPermission }],
        { credentials },
      );
      if (result !== AuthorizeResult.ALLOW) return;
      // In turn, so that two users who come together raise one alert.
      const report = this.reporting.then(() => this.report(user));
      this.reporting = report.catch(() => {});
      await report;
    } catch (error) {
      logger.warn(
        `Whether ${user} is allowed kubernetes.proxy could not be checked: ${messageOf(error)}`,
      );
    }
  }

  private isDue(user: string): boolean {
    const { clock, settings } = this.deps;
    if (clock() >= this.forgetAt) {
      this.lookedAt.clear();
      this.forgetAt = clock() + settings.clocks.drift;
    }
    if (this.lookedAt.has(user)) return false;
    this.lookedAt.add(user);
    return true;
  }

  /** The log names everyone. People are told once a day, since under an allow-all policy it is every user. */
  private async report(user: string): Promise<void> {
    const { audit, logger } = this.deps;
    const { clusters } = this;
    logger.error(
      `${user} is allowed kubernetes.proxy, and so can act as break-glass in: ${clusters.join(', ')}.`,
    );
    if (!(await audit.hasRecent('proxy-open', 1 * days)))
      await audit.record({ type: 'proxy-open', details: { user, clusters } });
  }
}
