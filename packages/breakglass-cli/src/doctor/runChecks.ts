import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { Api } from '../cluster/Api';
import { checkAnchor } from './checks/anchor';
import { checkIdentity } from './checks/identity';
import { checkPolicies, checkReaper, checkRoles } from './checks/installed';
import { checkLevels } from './checks/levels';
import { checkNamespaces, checkOwners } from './checks/namespaces';
import { checkRights } from './checks/rights';
import { checkSignatures } from './checks/signatures';
import { checkStore } from './checks/store';
import { judgeVersion } from './checks/version';
import {
  checkNames,
  clusterChecks,
  unknown,
  type CheckName,
  type ClusterCheck,
  type Finding,
} from './finding';
import { operatorKubeConfig } from '../cluster/kubeconfigs';
import { CheckedCluster } from './CheckedCluster';
import {
  clusterNamed,
  loadPortalConfig,
  type PortalCluster,
  type PortalConfig,
} from '../config/portalConfig';
import { checkEgress } from './probes/egress';
import { checkRefusals } from './probes/refusals';
import type { CheckedFinding, ClusterReport, Report } from './report';

export interface CheckOptions {
  config?: string[];
  image?: string;
  kubeconfig?: string;
  cluster?: string[];
  /** By cluster. */
  context?: Record<string, string>;
  identity?: Record<string, string>;
  only?: CheckName[];
  skip?: CheckName[];
  /** Seconds for each request. */
  timeout: number;
  interrupt?: AbortSignal;
}

const checks: Record<
  Exclude<ClusterCheck, 'version'>,
  (checked: CheckedCluster) => Promise<Finding[]>
> = {
  identity: checkIdentity,
  policies: checkPolicies,
  roles: checkRoles,
  rights: checkRights,
  reaper: checkReaper,
  namespaces: checkNamespaces,
  owners: checkOwners,
  levels: checkLevels,
  signatures: checkSignatures,
  refusals: checkRefusals,
  egress: checkEgress,
};

const under = (check: CheckName, findings: Finding[]): CheckedFinding[] =>
  findings.map(finding => ({ check, ...finding }));

export async function runChecks(options: CheckOptions): Promise<Report> {
  const { only = checkNames, skip = [] } = options;
  const wanted = only.filter(check => !skip.includes(check));
  if (wanted.length === 0)
    throw new Error('--only and --skip leave no check to run');
  const portal = await loadPortalConfig(options.config ?? [], options.image);
  const perCluster = clusterChecks.filter(check => wanted.includes(check));
  const chosen = chosenClusters(portal, options);

  const [clusters, store, anchor] = await Promise.all([
    Promise.all(
      perCluster.length > 0
        ? chosen.map(cluster =>
            checkCluster(cluster, portal, perCluster, options),
          )
        : [],
    ),
    wanted.includes('store')
      ? checkStore(portal.store, process.env, options.timeout)
      : [],
    wanted.includes('anchor')
      ? checkAnchor(portal.anchor, process.env, options.timeout)
      : [],
  ]);
  return {
    clusters,
    store: [...under('store', store), ...under('anchor', anchor)],
    skipped: checkNames.filter(check => !wanted.includes(check)),
  };
}

function chosenClusters(
  portal: PortalConfig,
  { cluster, context = {}, identity = {} }: CheckOptions,
): PortalCluster[] {
  for (const name of [
    ...(cluster ?? []),
    ...Object.keys(context),
    ...Object.keys(identity),
  ])
    clusterNamed(portal, name);
  return portal.clusters.filter(({ name }) => cluster?.includes(name) ?? true);
}

async function checkCluster(
  cluster: PortalCluster,
  portal: PortalConfig,
  wanted: ClusterCheck[],
  options: CheckOptions,
): Promise<ClusterReport> {
  const { name } = cluster;
  let place: Pick<ClusterReport, 'context' | 'server'> = {};
  try {
    const kubeConfig = operatorKubeConfig(
      cluster,
      options.kubeconfig,
      options.context?.[name],
    );
    const api = new Api(kubeConfig, options.timeout, options.interrupt);
    place = { context: kubeConfig.getCurrentContext(), server: api.server };
    // First and alone, so that a cluster that is down costs one timeout.
    const { gitVersion } = await api.get<{ gitVersion?: string }>('/version');

    const checked = new CheckedCluster(api, cluster, portal, options);
    const findings = await Promise.all(
      wanted.map(async check =>
        under(
          check,
          check === 'version'
            ? [judgeVersion(gitVersion)]
            : await checks[check](checked).catch(notChecked),
        ),
      ),
    );
    return { name, ...place, findings: findings.flat() };
  } catch (error) {
    const finding = unknown(
      `Nothing was checked: ${messageOf(error)}.`,
      `Check your access, or choose a context with --context ${name}=CONTEXT.`,
    );
    return {
      name,
      ...place,
      findings: wanted.flatMap(check => under(check, [finding])),
    };
  }
}

function notChecked(error: unknown): Finding[] {
  return [
    unknown(
      `Not checked: ${messageOf(error)}.`,
      "Run it again, with a cluster admin's kubeconfig.",
    ),
  ];
}
