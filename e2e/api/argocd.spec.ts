import { once } from 'node:events';
import { createServer } from 'node:http';
import { setBudget } from '../support/budget.ts';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { stayingPods } from '../support/namespace.ts';
import { openShell } from './Terminal.ts';

/** Argo CD cannot run in the lab. This serves its GetResource and DeleteResource for the Application teams/shop. */
async function mockArgo() {
  const argo = {
    deleted: [],
    inAnotherCluster: false,
    mayDelete: true,
    url: '',
  };
  const server = createServer(async ({ method, url, headers }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://argo');
    const { namespace, resourceName, ...query } =
      Object.fromEntries(searchParams);
    const refuse = (status, code, message) =>
      response
        .writeHead(status)
        .end(JSON.stringify({ error: message, code, message }));
    if (method !== 'GET' && headers['content-type'] !== 'application/json')
      return response.writeHead(415).end('Invalid content type');
    if (headers.authorization !== 'Bearer argo-token')
      return refuse(401, 16, 'no session information');
    if (
      pathname !== '/api/v1/applications/shop/resource' ||
      query.appNamespace !== 'teams'
    )
      return refuse(403, 7, 'permission denied');
    if (query.kind !== 'Pod' || query.version !== 'v1' || query.group)
      return refuse(400, 3, 'not found as part of application shop');

    if (method === 'GET') {
      const pod = JSON.parse(
        await kubectl(['get', 'pod', resourceName, '--output=json'], {
          namespace,
        }),
      );
      if (argo.inAnotherCluster) pod.metadata.uid = 'another';
      return response.end(JSON.stringify({ manifest: JSON.stringify(pod) }));
    }
    if (!argo.mayDelete) return refuse(403, 7, 'permission denied');
    argo.deleted.push(resourceName);
    await kubectl(['delete', 'pod', resourceName, '--wait=false'], {
      namespace,
    });
    return response.end('{}');
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  argo.url = `http://127.0.0.1:${server.address().port}/`;
  return argo;
}

test(
  'a live pod is restarted through Argo CD if its budget allows, and directly when that cannot be done',
  { tag: '@full' },
  async ({ newPortal, newApp }) => {
    const argo = await mockArgo();
    const portal = await newPortal({
      config: {
        glidepath: {
          breakglass: { argocd: { baseUrl: argo.url, token: 'argo-token' } },
        },
      },
    });
    const app = await newApp({ portal, replicas: 4 });
    const { namespace, pods } = app;
    async function outcomeOn(pod) {
      const shell = await openShell(app, { mode: 'live', pod });
      const { podOutcome } = await shell.client.end(shell.id);
      expect((await stayingPods(namespace)).includes(pod)).toBe(
        podOutcome.result === 'kept',
      );
      return podOutcome.message;
    }

    expect(await outcomeOn(pods[0])).toContain(
      'Argo CD was not used: its workload has no tracking id',
    );
    await kubectl(
      [
        'annotate',
        'deployment/web',
        `argocd.argoproj.io/tracking-id=teams_shop:apps/Deployment:${namespace}/web`,
      ],
      { namespace },
    );
    await setBudget(namespace, 4);
    expect(await outcomeOn(pods[1])).toContain('disruption budget quorum');
    await kubectl(['delete', 'pdb/quorum'], { namespace });
    expect(await outcomeOn(pods[1])).toContain(
      "through Argo CD's Application shop",
    );
    argo.inAnotherCluster = true;
    expect(await outcomeOn(pods[2])).toContain('has another pod of that name');
    Object.assign(argo, { inAnotherCluster: false, mayDelete: false });
    expect(await outcomeOn(pods[3])).toContain('403: permission denied');
    expect(argo.deleted).toEqual([pods[1]]);
  },
);
