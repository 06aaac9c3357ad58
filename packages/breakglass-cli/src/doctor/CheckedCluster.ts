import {
  defaultLabelKeys,
  identityOf,
  type Installation,
  type LabelKeys,
} from '@tower/plugin-breakglass-node/internal';
import type { Api } from './Api';
import type { PortalCluster, PortalConfig } from './portalConfig';
import { findPortalIdentity, type PortalIdentity } from './portalIdentity';

/** A cluster that is being checked, reached with the operator's credential. */
export class CheckedCluster {
  private found?: Promise<PortalIdentity>;

  constructor(
    readonly api: Api,
    readonly cluster: PortalCluster,
    readonly portal: PortalConfig,
    private readonly username?: string,
  ) {}

  identity(): Promise<PortalIdentity> {
    return (this.found ??= findPortalIdentity(
      this.api,
      this.cluster,
      this.username,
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
    };
  }

  /** The fix for anything that `breakglass manifests` renders. */
  async reinstall(): Promise<string> {
    const { identity, image, keys, groundCluster, approval } =
      await this.installation();
    const changed = Object.entries(keys).filter(
      ([purpose, key]) => defaultLabelKeys[purpose as keyof LabelKeys] !== key,
    );
    const command = [
      'breakglass manifests',
      identity.kind === 'User'
        ? `--user '${identity.name.replaceAll("'", "'\\''")}'`
        : `--service-account ${identity.namespace}/${identity.name}`,
      `--image ${image}`,
      ...(groundCluster ? ['--ground'] : []),
      ...(approval === 'cluster' ? ['--approval cluster'] : []),
      ...changed.map(([purpose, key]) => `--label ${purpose}=${key}`),
    ].join(' ');
    return `Render it again, with your other options, for \`kubectl apply\`, or \`kubectl replace\` where a field was added: ${command}`;
  }
}
