import type { V1RoleBinding, V1TokenReview } from '@kubernetes/client-node';
import {
  acts,
  type ApprovalLevel,
} from '@tower/plugin-breakglass-common/internal';
import {
  approvalLevel,
  bindingsPath,
  dryRun,
  findPolicyDrift,
  noWarrantWording,
  signerPrefixOf,
  Stage,
  statementApi,
  usernameOf,
  witness,
} from '@tower/plugin-breakglass-node/internal';
import { accountGroupsOf, isAllowed } from '../../cluster/access';
import type { Api } from '../../cluster/Api';
import { fail, ok, warn, withItems, type Finding } from '../finding';
import type { CheckedCluster } from '../CheckedCluster';
import { readerOf } from './installed';
import { flightNamespacesOf } from './namespaces';

interface Place {
  name: string;
  asks: ApprovalLevel;
}

/** What stands between a namespace and the level that it asks for. */
interface Gap {
  /** `weaker` lets the portal in alone; `closed` keeps the owners out. */
  effect: 'weaker' | 'closed';
  why: string;
}

/** Which level really holds in each Flight namespace, whatever its label says. */
export async function checkLevels(checked: CheckedCluster): Promise<Finding[]> {
  const { cluster, portal } = checked;
  const { keys } = portal;
  const places = (await flightNamespacesOf(checked)).map(
    ({ name, labels }) => ({
      name,
      asks: approvalLevel(labels[keys.approval], cluster.approval),
    }),
  );
  const everywhere = places.some(({ asks }) => asks === 'cluster')
    ? await gapsOfCluster(checked)
    : [];

  const items = {
    holds: [] as string[],
    weaker: [] as string[],
    closed: [] as string[],
  };
  for (const place of places) {
    const gaps = await gapsOf(checked, place, everywhere);
    const gap = gaps.find(({ effect }) => effect === 'weaker') ?? gaps[0];
    if (!gap) items.holds.push(`${place.name}: ${place.asks}`);
    else
      items[gap.effect].push(
        `${place.name} asks for ${place.asks}, but ${gap.why}`,
      );
  }
  const problems = withItems([
    fail(
      'These namespaces enforce step-up at most: a compromised portal could open a shell there.',
      await checked.reinstall(),
      items.weaker,
    ),
    warn(
      'The owners cannot get a session in these namespaces.',
      'Set glidepath.breakglass.stepUp. For the cluster level, render the manifests with --owners and --authentication-config, and give that file to the API server.',
      items.closed,
    ),
    warn(
      "The portal signs command lines and agents in, and their tokens cannot be told from a browser's. In these namespaces an approver's agent could approve, and an admin's could break the glass.",
      `Only a second factor stops that. Label each ${keys.approval}=step-up.`,
      places
        .filter(({ asks }) => asks === 'portal' && portal.signsClientsIn)
        .map(({ name }) => name),
    ),
  ]);
  return items.holds.length === 0 && problems.length > 0
    ? problems
    : [
        ok(
          `Flight namespaces that enforce the level they ask for: ${items.holds.length}.`,
          items.holds,
        ),
        ...problems,
      ];
}

const gapIf = (found: boolean, effect: Gap['effect'], why: string): Gap[] =>
  found ? [{ effect, why }] : [];

async function gapsOfCluster(checked: CheckedCluster): Promise<Gap[]> {
  const { api, portal } = checked;
  const drift = await findPolicyDrift(
    readerOf(api),
    await checked.installation(),
  );
  const { stepUp } = portal;
  return [
    ...gapIf(
      drift.length > 0,
      'weaker',
      'the policies are not the expected ones',
    ),
    ...gapIf(
      stepUp !== undefined && !(await trustsIssuer(api, stepUp.issuer)),
      'closed',
      `the API server does not take tokens of ${stepUp?.issuer}`,
    ),
  ];
}

async function gapsOf(
  checked: CheckedCluster,
  { name, asks }: Place,
  everywhere: Gap[],
): Promise<Gap[]> {
  const { api, portal } = checked;
  const unconfigured = gapIf(
    asks !== 'portal' && !portal.stepUp,
    'closed',
    'the portal has no stepUp settings',
  );
  if (asks !== 'cluster') return unconfigured;
  return [
    ...gapIf(
      await admitsInventedApprover(checked, name),
      'weaker',
      'it admits a grant with an invented approver',
    ),
    ...unconfigured,
    ...everywhere,
    ...gapIf(
      await witnessSaysAnything(api, name),
      'closed',
      `${usernameOf(witness)} is allowed statements that nobody made`,
    ),
    ...gapIf(
      !(await hasOwners(checked, name)),
      'closed',
      'no group is bound as its owners',
    ),
  ];
}

async function admitsInventedApprover(
  checked: CheckedCluster,
  namespace: string,
): Promise<boolean> {
  const stage = new Stage(await checked.installation(), namespace);
  const { status, message } = await checked.api.send(
    dryRun({
      method: 'POST',
      path: bindingsPath(namespace),
      body: stage.grant(),
      as: stage.portal,
    }),
  );
  if (status < 300) return true;
  // The namespace may have gone since it was listed.
  if (
    message.includes(noWarrantWording) ||
    status === 404 ||
    message.includes('being terminated')
  )
    return false;
  throw new Error(
    `a grant in ${namespace} was refused for another reason than its lack of a warrant: ${message}`,
  );
}

async function witnessSaysAnything(
  api: Api,
  namespace: string,
): Promise<boolean> {
  const caller = {
    username: usernameOf(witness),
    groups: accountGroupsOf(witness),
  };
  for (const verb of acts) {
    const statement = { ...statementApi, namespace, verb, name: 'nobody' };
    if (await isAllowed(api, caller, statement)) return true;
  }
  return false;
}

async function hasOwners(
  { api, cluster }: CheckedCluster,
  namespace: string,
): Promise<boolean> {
  const bindings = await api.list<V1RoleBinding>(bindingsPath(namespace));
  return bindings.some(({ subjects }) =>
    subjects?.some(({ name }) => name.startsWith(signerPrefixOf(cluster))),
  );
}

/** No API shows the authentication config. But only an authenticator of this issuer looks at such a token, and says what it lacks. */
async function trustsIssuer(api: Api, issuer: string): Promise<boolean> {
  const token = [{ alg: 'RS256' }, { iss: issuer }, 'unsigned']
    .map(part => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const { status } = await api.create<V1TokenReview>(
    '/apis/authentication.k8s.io/v1/tokenreviews',
    { spec: { token } },
  );
  return status?.error?.includes('oidc: verify token') ?? false;
}
