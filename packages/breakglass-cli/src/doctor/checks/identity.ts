import { messageOf } from '@tower/plugin-breakglass-common/internal';
import {
  hasOurToken,
  pluginCredentialOf,
} from '@tower/plugin-breakglass-node/internal';
import { fail, ok, tolerated, unknown, warn, type Finding } from '../finding';
import { tokenKubeConfig } from '../../cluster/kubeconfigs';
import type { CheckedCluster } from '../CheckedCluster';
import type { PortalCluster } from '../../config/portalConfig';
import { whoIs } from '../portalIdentity';

/** With these, the Kubernetes plugin passes on each user's own credential. */
const usersOwnProviders = ['aks', 'google', 'oidc'];

export async function checkIdentity(
  checked: CheckedCluster,
): Promise<Finding[]> {
  const { username, finding } = await checked.identity();
  const { cluster } = checked;
  return [
    finding,
    cluster.sharedWithKubernetesPlugin
      ? judgeDeclaredSharing(cluster)
      : await judgeSharing(checked, username),
  ];
}

function judgeDeclaredSharing({ permissionsOff }: PortalCluster): Finding {
  const shares = "Break-glass shares the Kubernetes plugin's credential";
  return permissionsOff
    ? fail(
        `${shares}, and permissions are off, so every user can borrow it.`,
        'Set permission.enabled, with a policy that denies kubernetes.proxy to everyone, or give break-glass an account of its own.',
      )
    : warn(
        `${shares}, so whoever is allowed kubernetes.proxy can borrow it.`,
        'Check that the permission policy denies that to everyone. The backend reports each caller to whom it does not.',
      );
}

async function judgeSharing(
  { api, cluster }: CheckedCluster,
  username: string,
): Promise<Finding> {
  const { entry, otherEntries, credential, otherLocators } = cluster;
  const { provider, token } = pluginCredentialOf(entry ?? {});
  const shared = fail(
    `The Kubernetes plugin is ${username} too, and its proxy lends that credential to users.`,
    'Give break-glass an account of its own, and render the manifests for it.',
  );
  const unseen = (why: string) =>
    tolerated(
      unknown(
        `Who the Kubernetes plugin is here cannot be seen: ${why}.`,
        `Check that it is not ${username}.`,
      ),
    );

  if (
    [entry ?? {}, ...otherEntries].some(each => hasOurToken(each, credential))
  )
    return shared;
  if (token) {
    try {
      const plugin = await whoIs(api.using(tokenKubeConfig(entry, token)));
      if (plugin.username === username) return shared;
      return ok(`The Kubernetes plugin is somebody else, ${plugin.username}.`);
    } catch (error) {
      return unseen(messageOf(error));
    }
  }
  if (provider && !usersOwnProviders.includes(provider))
    return unseen(`its ${provider} credential is not in the configuration`);
  if (otherLocators) return unseen('it has locators other than config');
  return ok(
    'The Kubernetes plugin has no credential of its own for this cluster.',
  );
}
