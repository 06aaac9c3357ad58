import { expect } from '@playwright/test';
import { claimPort, gateway, localUrl, nginx } from 'lab';
import { ownerOf } from '../api/Client.ts';
import { test } from '../cli/Cli.ts';
import { debugTab } from '../pages/DebugPages.ts';
import { blockOf } from './manual.ts';

const cause = "such as Backstage's gateway plugin";

test(
  "behind the gateway plugin or a plain nginx, the page and the command name the cause, and the manual's route cures it",
  { tag: '@full' },
  async ({ newApp, newCli, newPortal, visit }) => {
    test.setTimeout(300_000);
    const [port, gatewayPort] = [claimPort(), claimPort()];
    const url = localUrl(port);
    const own = await newPortal({
      pages: true,
      config: { app: { baseUrl: url }, backend: { baseUrl: url } },
    });
    const direct = own.url.replace('localhost', '127.0.0.1');
    const asManual = blockOf('proxies.md', 'nginx').replace(
      'http://backstage:7007',
      direct,
    );
    // WebSockets get as far as the gateway.
    const toGateway = asManual
      .replace('/api/breakglass/', '/api/')
      .replace(direct, `http://127.0.0.1:${gatewayPort}`);
    let routes = toGateway;
    const front = nginx(
      port,
      () =>
        `location / { proxy_pass ${direct}; proxy_set_header Host $http_host; } ${routes}`,
    );
    const services = [front, gateway(gatewayPort, direct)];
    async function route(to: string) {
      routes = to;
      await front.kill();
      await front.start();
    }

    try {
      await route('');
      await services[1].start();
      const app = await newApp({ portal: { ...own, url } });
      // Not later, because a page would lose the scripts that it was loading.
      await route(toGateway);
      const pages = await visit(app.owner, debugTab(app), app.portal);
      await pages.submit();
      await expect(pages.page.getByText(cause)).toBeVisible();

      await route('');
      const [{ id }] = (await ownerOf(app).get('/sessions')).items;
      const cli = newCli(app);
      expect((await cli.run(['run', id, '--', 'true'])).stderr).toContain(
        cause,
      );

      await route(toGateway + asManual);
      await pages.waitForPrompt();
      await pages.run('echo $((6 * 7))', '42');
      const { stdout } = await cli.run([
        'run',
        id,
        '--',
        'head',
        '-c',
        '3000000',
        '/dev/zero',
      ]);
      expect(stdout.length).toBe(3_000_000);
      await pages.end();
      await pages.link('Play the recording').click();
      await pages.button('Check the whole file').click();
      await expect(pages.check('Hash')).toContainText('Passed');
    } finally {
      await Promise.all(services.map(service => service.kill()));
    }
  },
);
