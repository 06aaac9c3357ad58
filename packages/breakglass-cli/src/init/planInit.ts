import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from '../cluster/Api';
import {
  addressOf,
  operatorKubeConfig,
  sameAddress,
} from '../cluster/kubeconfigs';
import {
  clusterNamed,
  loadConfig,
  portalConfigOf,
  type PortalCluster,
  type PortalConfig,
} from '../config/portalConfig';
import { CheckedCluster } from '../doctor/CheckedCluster';
import { planIdentity } from './identity';
import { planInstall } from './install';
import { joinPlans, SourceFile } from './plan';
import { planPlugins, type Workspaces } from './plugins';
import { planAnchorKey, secretsDirectory, secretsVariable } from './secrets';
import {
  anchorKeyFile,
  kubeconfigFileOf,
  newSettings,
  planSettings,
  withSettings,
  type SettingFlags,
} from './settings';

export interface InitOptions extends Omit<SettingFlags, 'cluster'>, Workspaces {
  cluster?: string;
  config?: string[];
  context?: string;
  kubeconfig?: string;
  secrets?: string;
  manifests: boolean;
}

/** Only reads, so whatever it refuses has changed nothing. */
export async function planInit(options: InitOptions) {
  const [configFile = 'app-config.yaml'] = options.config ?? [];
  const missing = [
    configFile,
    'package.json',
    join(options.backend, 'src/index.ts'),
    join(options.app, 'package.json'),
  ].find(file => !existsSync(file));
  if (missing)
    throw new Error(
      `there is no ${missing} here. Run this at the root of a Backstage portal, or say where its parts are with --config, --app and --backend`,
    );
  const secrets = secretsDirectory(options.secrets);
  process.env[secretsVariable] = secrets;

  const config = await loadConfig(options.config ?? []);
  const names = Object.keys(
    config.getOptional('glidepath.breakglass.clusters') ?? {},
  );
  const name = options.cluster ?? (names.length === 1 ? names[0] : 'main');
  const settings = newSettings({ ...options, cluster: name }, config);
  const sets = (key: string) => settings.some(([path]) => path.at(-1) === key);
  const portal = portalConfigOf(withSettings(config, settings, secrets));
  const cluster = clusterNamed(portal, name);
  const inPortal = planPlugins(options, config);
  const { api, context } = await connectAsOperator(
    cluster,
    portal,
    options,
    sets('kubeconfig'),
  );

  // The keys come before the settings that name them, and the credential after the policies that bound it.
  const credential = join(secrets, kubeconfigFileOf(cluster.name));
  const account =
    cluster.credential.kubeconfig === credential &&
    cluster.manifests?.serviceAccount;
  const plan = joinPlans(
    {
      changes: sets('keyFile')
        ? planAnchorKey(join(secrets, anchorKeyFile))
        : [],
    },
    { changes: planSettings(new SourceFile(configFile), settings) },
    inPortal,
    options.manifests
      ? await planInstall(new CheckedCluster(api, cluster, portal))
      : {},
    { changes: account ? await planIdentity(api, account, credential) : [] },
  );
  return { plan, cluster: name, context, server: api.server, secrets };
}

/** Refuses a context that leads to another cluster than the portal knows by this name. */
async function connectAsOperator(
  cluster: PortalCluster,
  { clusters }: PortalConfig,
  { kubeconfig, context, cluster: named }: InitOptions,
  isNew: boolean,
) {
  const kubeConfig = operatorKubeConfig(cluster, kubeconfig, context, isNew);
  const api = new Api(kubeConfig, 15);
  const address = addressOf(cluster);
  const isElsewhere = address && !sameAddress(address, api.server);
  if (isElsewhere && isNew)
    throw new Error(
      `${cluster.credential.kubeconfig} exists, and is for another cluster, at ${address}. Move it, or choose another name with --cluster`,
    );
  // Someone who names the cluster may know that the portal reaches it another way.
  if (isElsewhere && !named)
    throw new Error(
      `the portal has cluster ${cluster.name} at ${address}, and that context is for ${api.server}. Give a further cluster a name of its own with --cluster`,
    );
  const twin = clusters.find(
    other => other !== cluster && sameAddress(addressOf(other), api.server),
  );
  if (twin)
    throw new Error(
      `the portal already has ${api.server}, as cluster ${twin.name}. Name that with --cluster, or choose another cluster with --context`,
    );
  await api.get('/version');
  return { api, context: kubeConfig.getCurrentContext() };
}
