import { expect, test } from '@playwright/test';
import {
  attempt,
  buildDebugToolbox,
  claimPort,
  inCheckout,
  nodeAddress,
  pki,
  run,
  runReleaseJob,
  Service,
  tagEnvironment,
} from 'lab';
import { mkdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { blockOf } from './manual.ts';

test.describe('with a registry of its own', { tag: '@full' }, () => {
  let registry: string;
  let env: NodeJS.ProcessEnv;
  let stop: () => Promise<void>;

  test.beforeEach(async () => {
    const [plain, port] = [claimPort(), claimPort()];
    const service = new Service(`registry-${port}`, () => ({
      command: [
        'crane',
        'registry',
        'serve',
        '--address',
        `127.0.0.1:${plain}`,
      ],
      probe: () => fetch(`http://127.0.0.1:${plain}/v2/`),
    }));
    await service.start();
    const [cert, key] = ['crt', 'key'].map(end =>
      readFileSync(pki(`apiserver.${end}`)),
    );
    const tls = createServer({ cert, key }, client =>
      pipeline(client, connect(plain, '127.0.0.1'), client, () => {}),
    ).listen(port);
    stop = () => service.kill().then(() => void tls.close());
    // Not localhost, for which some clients assume plain HTTP.
    registry = `${nodeAddress}:${port}`;
    const HOME = test.info().outputPath('home');
    mkdirSync(HOME);
    env = {
      PATH: process.env.PATH,
      HOME,
      SSL_CERT_FILE: pki('ca.crt'),
      COSIGN_PASSWORD: '',
    };
  });
  test.afterEach(() => stop());

  test("the release workflow's step pushes a chart that renders as the checkout's does", async () => {
    const GITHUB_ENV = join(env.HOME, 'env');
    await runReleaseJob('publish-chart', {
      only: 'Push',
      cwd: inCheckout(''),
      env: {
        ...env,
        REGISTRY: registry,
        TOKEN: 'any',
        RUNNER_TEMP: env.HOME,
        GITHUB_ENV,
      },
    });
    const [, signed] =
      /^CHART=(.*\/owner\/repo\/charts\/tower-breakglass@sha256:\w{64})\n$/.exec(
        readFileSync(GITHUB_ENV, 'utf8'),
      );
    const version = tagEnvironment().GITHUB_REF_NAME.slice(1);
    expect(
      await run(['oras', 'resolve', signed.replace(/@.*/, `:${version}`)], {
        env,
      }),
    ).toContain(signed.split('@')[1]);
    const render = (chart: string) =>
      run(
        [
          'helm',
          'template',
          chart,
          '--set',
          `user=portal,image=${process.env.LAB_DEBUG_IMAGE}`,
        ],
        { env },
      ).then(text => text.slice(text.indexOf('---')));
    expect(await render(`oci://${signed}`)).toBe(
      await render(inCheckout('packages/helm-chart')),
    );
  });

  test("the manual's command copies the debug image with its signature, which a plain copy leaves behind", async () => {
    const { archive, reference } = await buildDebugToolbox();
    const digest = reference.split('@')[1];
    const options = { env, cwd: env.HOME };
    const IMAGE = `${registry}/source/debug@${digest}`;
    await run(
      [
        'oras',
        'cp',
        '--from-oci-layout',
        `${archive}@${digest}`,
        `${registry}/source/debug:1`,
      ],
      options,
    );
    await run(['cosign', 'generate-key-pair'], options);
    await run(
      [
        'cosign',
        'sign',
        '--key',
        'cosign.key',
        '--use-signing-config=false',
        '--tlog-upload=false',
        IMAGE,
      ],
      options,
    );
    const isSigned = async (name: string) =>
      (
        await attempt(
          [
            'cosign',
            'verify',
            '--key',
            'cosign.pub',
            '--insecure-ignore-tlog',
            '--trusted-root',
            'root.json',
            `${registry}/${name}@${digest}`,
          ],
          options,
        )
      ).ok;
    await run(
      ['cosign', 'trusted-root', 'create', '--out', 'root.json'],
      options,
    );

    await run(['crane', 'copy', IMAGE, `${registry}/plain/debug:1`], options);
    const command = blockOf('managed-clusters.md', 'sh').replace(
      'registry.example',
      registry,
    );
    await run(['sh', '-ec', command], { env: { ...env, IMAGE } });
    expect(
      await Promise.all(['source/debug', 'plain/debug', 'debug'].map(isSigned)),
    ).toEqual([true, false, true]);
  });
});
