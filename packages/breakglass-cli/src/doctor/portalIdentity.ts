import type {
  V1ClusterRoleBinding,
  V1SelfSubjectReview,
} from '@kubernetes/client-node';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import {
  identityOf,
  installedName,
  usernameOf,
} from '@tower/plugin-breakglass-node/internal';
import { accountGroupsOf } from '../cluster/access';
import { rbacApi, Refusal, type Api, type Caller } from '../cluster/Api';
import { fail, ok, tolerated, unknown, type Finding } from './finding';
import { portalKubeConfig } from '../cluster/kubeconfigs';
import type { PortalCluster } from '../config/portalConfig';

export interface PortalIdentity extends Caller {
  /** How it is known. */
  finding: Finding;
}

export async function whoIs(api: Api): Promise<Caller> {
  const { status } = await api.create<V1SelfSubjectReview>(
    '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    {},
  );
  const { username, groups = [] } = status?.userInfo ?? {};
  if (!username)
    throw new Error('the cluster does not say whose the credential is');
  return { username, groups };
}

/** With the groups that follow from the name alone. */
function callerNamed(username: string): Caller {
  const accounts = accountGroupsOf(identityOf(username));
  return { username, groups: [...accounts, 'system:authenticated'] };
}

/** By the operator's word, else by the portal's own credential, else by whom the cluster gave break-glass's roles. */
export async function findPortalIdentity(
  api: Api,
  cluster: PortalCluster,
  given?: string,
): Promise<PortalIdentity> {
  if (given)
    return {
      ...callerNamed(given),
      finding: ok(`Break-glass is ${given}, as --identity says.`),
    };
  try {
    const caller = await whoIs(api.using(portalKubeConfig(cluster)));
    return {
      ...caller,
      finding: ok(`Break-glass's credential works, and is ${caller.username}.`),
    };
  } catch (error) {
    const problem = `Break-glass's credential cannot be used from here (${messageOf(error)})`;
    const flag = `--identity ${cluster.name}=USERNAME`;
    const username = await holderOfRoles(api);
    if (!username)
      throw new Error(
        `${problem}, and no role is bound to it. Name it with ${flag}`,
      );
    const finding =
      error instanceof Refusal && error.answer.status === 401
        ? fail(
            "The cluster does not accept break-glass's credential.",
            `Renew glidepath.breakglass.clusters.${cluster.name}.`,
          )
        : tolerated(
            unknown(
              `${problem}. The checks assume ${username}, which holds its roles.`,
              `Confirm it with ${flag}.`,
            ),
          );
    return { ...callerNamed(username), finding };
  }
}

async function holderOfRoles(api: Api): Promise<string | undefined> {
  for (const role of ['binder', 'reader']) {
    const binding = await api.find<V1ClusterRoleBinding>(
      `${rbacApi}/clusterrolebindings/${installedName(role)}`,
    );
    const [subject] = binding?.subjects ?? [];
    if (subject?.kind === 'User') return subject.name;
    if (subject?.kind === 'ServiceAccount')
      return usernameOf({
        kind: 'ServiceAccount',
        namespace: subject.namespace ?? '',
        name: subject.name,
      });
  }
  return undefined;
}
