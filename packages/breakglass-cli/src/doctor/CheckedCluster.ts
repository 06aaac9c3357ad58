import { quoteWords } from '@tower/plugin-breakglass-common/internal';
import {
  identityIn,
  identityOf,
  usernameOf,
  type Installation,
} from '@tower/plugin-breakglass-node/internal';
import type { Api } from '../cluster/Api';
import type { PortalCluster, PortalConfig } from '../config/portalConfig';
import { findPortalIdentity, type PortalIdentity } from './portalIdentity';

/** A cluster that is being checked, reached with the operator's credential. */
export class CheckedCluster {
  private found?: Promise<PortalIdentity>;

  constructor(
    readonly api: Api,
    readonly cluster: PortalCluster,
    readonly portal: PortalConfig,
    /** As doctor's flags have them. */
    private readonly given: {
      config?: string[];
      image?: string;
      identity?: Record<string, string>;
    } = {},
  ) {}

  identity(): Promise<PortalIdentity> {
    return (this.found ??= findPortalIdentity(
      this.api,
      this.cluster,
      this.given.identity?.[this.cluster.name],
    ));
  }

  async installation(): Promise<Installation> {
    const { image, keys } = this.portal;
    const { username } = await this.identity();
    return {
      identity: identityOf(username),
      image,
      keys,
      groundCluster: this.cluster.ground,
      approval: this.cluster.approval,
      jwtPrefix: this.cluster.jwtPrefix,
    };
  }

  /** The fix for anything that `breakglass manifests` renders. */
  async reinstall(): Promise<string> {
    const { name, manifests } = this.cluster;
    const { config = [], image } = this.given;
    const { username } = await this.identity();
    const named = identityIn(manifests ?? {});
    const command = [
      ...['breakglass', 'manifests'],
      ...config.flatMap(file => ['--config', file]),
      ...['--cluster', name],
      ...(image ? ['--image', image] : []),
      ...(named && usernameOf(named) === username ? [] : ['--user', username]),
    ];
    const flags = manifests ? '' : ' with your other flags,';
    return `Render it again,${flags} for \`kubectl apply\` (\`kubectl replace\` where a field was added), or with --helm-values for \`helm upgrade\`: ${quoteWords(command)}`;
  }
}
