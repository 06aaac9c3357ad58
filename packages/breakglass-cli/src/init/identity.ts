import type { Cluster, V1Secret } from '@kubernetes/client-node';
import { toYaml } from '@tower/plugin-breakglass-node/internal';
import { existsSync, readFileSync } from 'node:fs';
import type { Api } from '../cluster/Api';
import type { Change } from './plan';
import { writeSecret } from './secrets';

const accountName = 'kubernetes.io/service-account.name';

/** A service account with a token, and a kubeconfig that reaches the cluster as the operator's does. */
export async function planIdentity(
  api: Api,
  account: string,
  file: string,
): Promise<Change[]> {
  if (existsSync(file)) return [];
  const [namespace, name] = account.split('/');
  const home = `/api/v1/namespaces/${namespace}`;
  const secret = `${home}/secrets/${name}`;
  const found = await api.find<V1Secret>(secret);
  if (found && found.metadata?.annotations?.[accountName] !== name)
    throw new Error(
      `Secret ${account} exists, and is not that service account's token. Choose another name with --service-account`,
    );

  return [
    {
      title: `${found ? 'Fetch the token of' : 'Create'} break-glass's service account, ${account}`,
      details: [`Its kubeconfig goes to ${file}`],
      async apply() {
        await api.createIfAbsent('/api/v1/namespaces', {
          metadata: { name: namespace },
        });
        await api.createIfAbsent(`${home}/serviceaccounts`, {
          metadata: { name },
          automountServiceAccountToken: false,
        });
        await api.createIfAbsent(`${home}/secrets`, {
          type: 'kubernetes.io/service-account-token',
          metadata: { name, annotations: { [accountName]: name } },
        });
        const data = await api.poll(30, async () => {
          const { data: filled } = await api.get<V1Secret>(secret);
          return filled?.token ? filled : undefined;
        });
        if (!data)
          throw new Error(`the cluster has put no token in Secret ${account}`);
        await writeSecret(file, renderKubeconfig(api.cluster, data));
      },
    },
  ];
}

function renderKubeconfig(
  cluster: Cluster,
  secret: Record<string, string>,
): string {
  const { server, caData, caFile, skipTLSVerify, tlsServerName, proxyUrl } =
    cluster;
  const name = 'breakglass';
  const authority = caFile ? readFileSync(caFile, 'base64') : caData;
  return toYaml([
    {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [
        {
          name,
          cluster: {
            server,
            // The portal always verifies, even where the operator does not.
            'certificate-authority-data': skipTLSVerify
              ? secret['ca.crt']
              : authority,
            'tls-server-name': tlsServerName,
            'proxy-url': proxyUrl,
          },
        },
      ],
      users: [{ name, user: { token: atob(secret.token) } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    },
  ]);
}
