import { KubeConfig } from '@kubernetes/client-node';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { LocatorEntry, PortalCluster } from '../config/portalConfig';

function load(file?: string): KubeConfig {
  const kubeConfig = new KubeConfig();
  const home = join(homedir(), '.kube/config');
  try {
    // With no KUBECONFIG, the library's own search would end at localhost:8080.
    if (!file && process.env.KUBECONFIG) kubeConfig.loadFromDefault();
    else kubeConfig.loadFromFile(file ?? home);
  } catch (error) {
    // A YAML error goes on to quote the file, which holds a credential.
    throw new Error(
      `cannot read ${file ?? process.env.KUBECONFIG ?? home}: ${messageOf(error).split('\n')[0]}`,
    );
  }
  return kubeConfig;
}

export const sameAddress = (a?: string, b?: string) =>
  a !== undefined && a.replace(/\/+$/, '') === b?.replace(/\/+$/, '');

export function addressOf(cluster: PortalCluster): string | undefined {
  if (!cluster.credential.kubeconfig) return cluster.entry?.url;
  try {
    return portalKubeConfig(cluster).getCurrentCluster()?.server;
  } catch {
    // An operator's machine may lack the portal's kubeconfig.
    return cluster.entry?.url;
  }
}

/** The chosen context; else one at the portal's address for the cluster; else one of the cluster's name. Only a cluster that is new to the portal can be merely the current one. */
export function operatorKubeConfig(
  cluster: PortalCluster,
  file?: string,
  chosen?: string,
  isNew = false,
): KubeConfig {
  const kubeConfig = load(file);
  const names = kubeConfig.getContexts().map(({ name }) => name);
  const serverOf = (name: string) =>
    kubeConfig.getCluster(kubeConfig.getContextObject(name)?.cluster ?? '')
      ?.server;
  const address = addressOf(cluster);
  const atAddress = [kubeConfig.getCurrentContext(), ...names].find(name =>
    sameAddress(serverOf(name), address),
  );
  const context =
    chosen ??
    atAddress ??
    (isNew && !names.includes(cluster.name)
      ? kubeConfig.getCurrentContext()
      : cluster.name);
  if (!serverOf(context))
    throw new Error(
      `your kubeconfig has no context ${context || 'that is current'}`,
    );
  kubeConfig.setCurrentContext(context);
  return kubeConfig;
}

/** A token of the portal's goes only to the address that the portal has for it. */
export function tokenKubeConfig(
  entry: LocatorEntry | undefined,
  token: string,
): KubeConfig {
  if (!entry?.url)
    throw new Error(
      'kubernetes.clusterLocatorMethods has no address for this cluster',
    );
  const { name, url, caData, caFile, skipTLSVerify } = entry;
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(
    { name, server: url, caData, caFile, skipTLSVerify },
    { name, token: token.trim() },
  );
  return kubeConfig;
}

export function portalKubeConfig({
  credential,
  entry,
}: PortalCluster): KubeConfig {
  const { token, tokenFile, kubeconfig, context } = credential;
  if (token) return tokenKubeConfig(entry, token);
  if (tokenFile) return tokenKubeConfig(entry, readFileSync(tokenFile, 'utf8'));
  if (!kubeconfig) throw new Error('the configuration gives none here');
  const kubeConfig = load(kubeconfig);
  if (context) kubeConfig.setCurrentContext(context);
  if (!kubeConfig.getCurrentCluster())
    throw new Error(
      `${kubeconfig} has no context ${context ?? 'that is current'}`,
    );
  return kubeConfig;
}
