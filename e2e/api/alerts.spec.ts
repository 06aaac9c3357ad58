// The other tests of alerts are in the backend's harness. This one needs Backstage's own scheduler and exporter.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { claimPort } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { scrape } from '../support/metrics.ts';
import { openShell } from './Terminal.ts';

async function listeningWebhook() {
  const heard = [];
  const server = createServer(async (request, response) => {
    heard.push(await json(request));
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  return { heard, url: `http://127.0.0.1:${server.address().port}/` };
}

test('the webhook hears of drift in the cluster, and Prometheus finds the metrics that the alert rules name', async ({
  newPortal,
  newApp,
}) => {
  const { heard, url } = await listeningWebhook();
  const metricsPort = claimPort();
  const breakglass = {
    webhook: { url, secret: 'a secret for this test' },
    clocks: { drift: '5s' },
  };
  const portal = await newPortal({
    config: { glidepath: { breakglass } },
    env: { LAB_METRICS_PORT: `${metricsPort}` },
  });
  const app = await newApp({ portal });
  const { name: namespace } = await app.addNamespace({
    environment: 'prod',
    labels: { 'hangar.io/tier': 'flight' },
    replicas: 0,
  });
  const hearsOf = (fields, problem) =>
    expect
      .poll(() => heard)
      .toContainEqual(
        expect.objectContaining({
          type: 'drift',
          ...fields,
          problems: expect.arrayContaining([problem]),
        }),
      );

  await test.step('the metrics', async () => {
    const shell = await openShell(app);
    await shell.run('true');
    const metrics = await scrape(metricsPort);
    expect(metrics).toMatchObject({
      'breakglass_open_sessions{state="active"}': 1,
      'breakglass_backlog{work="cleanup"}': 0,
      'breakglass_backlog_age_seconds{work="cleanup"}': 0,
      breakglass_time_to_prompt_seconds_count: 1,
    });
    expect(metrics.breakglass_relay_delay_seconds_count).toBeGreaterThan(0);
    await shell.client.end(shell.id);
  });

  await test.step("a binding of a debug role that is no session's", async () => {
    const stray =
      'create rolebinding stray --clusterrole=tower-breakglass-debug-live --user=someone';
    await kubectl(stray.split(' '), { namespace });
    await hearsOf(
      { severity: 'critical', cluster: 'lab' },
      expect.stringContaining(`RoleBinding ${namespace}/stray binds`),
    );
    await kubectl(['delete', 'rolebinding', 'stray'], { namespace });
  });

  await test.step('a namespace that is lowered', async () => {
    await kubectl([
      'label',
      '--overwrite',
      'namespace',
      namespace,
      'hangar.io/tier=ground',
    ]);
    await hearsOf(
      { title: 'Namespaces are less protected in cluster lab' },
      `Namespace ${namespace} was lowered from Flight to Ground`,
    );
  });
});
