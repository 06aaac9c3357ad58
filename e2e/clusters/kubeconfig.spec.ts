import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import {
  apiServerUrl,
  appNamespace,
  attempt,
  claimPort,
  fetchToken,
  inLab,
  localUrl,
  run,
  webWorkload,
} from 'lab';
import { Client } from '../api/Client.ts';
import { shellOf } from '../api/Terminal.ts';
import { apply, kubectl } from '../support/kubectl.ts';

// Two more labs, to which this one's network is the host's: a node, and a guest that is given that node's kubeconfig.
const [node, guest] = ['node', 'guest'].map(
  role => `${role}-${randomBytes(3).toString('hex')}`,
);
const inNamed = name => ({ env: { ...process.env, LAB_NAME: name } });

// eslint-disable-next-line no-empty-pattern -- Playwright reads a hook's fixtures from this pattern.
test.afterEach(async ({}, { status }) => {
  for (const name of [guest, node]) {
    await run(['lab/down'], inNamed(name));
    if (status === 'passed') rmSync(inLab('named', name), { recursive: true });
  }
});

test(
  'lab/up --kubeconfig asks first, serves a session on another node, reaches nothing else, and can be undone',
  { tag: '@full' },
  async () => {
    test.setTimeout(600_000);
    const folder = test.info().outputPath('bin');
    mkdirSync(folder, { recursive: true });
    const kubeconfig = `${folder}/kubeconfig`;
    const there = { kubeconfig };
    await run(
      ['node', 'lab/src/cluster/bareNodeMain.ts', `${claimPort()}`, kubeconfig],
      inNamed(node),
    );
    const namespace = 'shop-dev';
    await apply(
      [
        appNamespace({
          name: namespace,
          app: 'shop',
          environment: 'dev',
          labels: { 'hangar.io/tier': 'ground' },
        }),
        ...webWorkload(namespace, { replicas: 1 }),
      ],
      there,
    );
    const installed = () =>
      kubectl(
        [
          'get',
          'namespaces,clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings',
          '--output=name',
        ],
        there,
      );
    const before = await installed();

    const [portalPort, providerPort, approvePort] = [1, 2, 3].map(claimPort);
    const env = {
      ...inNamed(guest).env,
      PATH: `${folder}:${process.env.PATH}`,
      LAB_PORTAL_PORT: portalPort,
      LAB_PROVIDER_PORT: providerPort,
      LAB_APPROVE_PORT: approvePort,
    };
    const up = `lab/up --detach --kubeconfig '${kubeconfig}' --rekor-url ${process.env.LAB_REKOR_URL}`;
    // `script` gives it a terminal.
    const answering = input =>
      attempt(['script', '--quiet', '--return', '--command', up, '/dev/null'], {
        env,
        input,
      });

    await test.step('with no terminal, or a no, it shows the plan and changes nothing', async () => {
      const unasked = await attempt(['sh', '-c', up], { env, input: 'y\n' });
      expect(unasked).toMatchObject({
        ok: false,
        stderr: expect.stringContaining('no terminal to ask on'),
      });
      expect(unasked.stdout).toContain('ClusterRole tower-breakglass-binder\n');
      expect(unasked.stdout).toContain('skopeo copy --preserve-digests');
      expect(await answering('n\n')).toMatchObject({
        ok: false,
        stdout: expect.stringContaining('lab: Nothing was installed.'),
      });
      expect(await installed()).toBe(before);
    });

    const said =
      await test.step('with a yes, it installs what it showed, and loads the image through kind', async () => {
        const spec = {
          providerID: 'kind://docker/laptop/laptop-control-plane',
        };
        await kubectl(
          ['patch', 'node/lab', `--patch=${JSON.stringify({ spec })}`],
          there,
        );
        // kind needs Docker. This stand-in imports the archive as kind does on each of its nodes.
        writeFileSync(
          `${folder}/kind`,
          `#!/bin/sh
echo "$@" > '${folder}/called'
LAB_NAME=${node} lab/in ctr --namespace=k8s.io images import --all-platforms --digests - < "$3"`,
          { mode: 0o700 },
        );
        const { ok, stdout } = await answering('y\n');
        expect(ok, stdout).toBe(true);
        expect(readFileSync(`${folder}/called`, 'utf8')).toMatch(
          /^load image-archive .* --name laptop\n$/,
        );
        const added = (await installed())
          .split('\n')
          .filter(name => !before.split('\n').includes(name));
        expect(added).toContain('namespace/tower-breakglass');
        for (const name of added)
          expect(stdout.toLowerCase()).toContain(
            name.replace(/(\.[^/]*)?\//, ' '),
          );
        return stdout;
      });

    await test.step('an owner gets a recorded shell there', async () => {
      await kubectl(['rollout', 'status', 'deployment/web'], {
        ...there,
        namespace,
      });
      const url = localUrl(portalPort);
      const token = await fetchToken(url, 'developer');
      const owner = new Client({ token }, { url });
      const entityRef = 'component:default/shop';
      const { environments } = await owner.get(
        `/targets?entityRef=${entityRef}`,
      );
      expect(environments).toMatchObject([{ namespace }]);
      const { id } = await owner.post('/sessions', {
        entityRef,
        cluster: 'lab',
        namespace,
        pod: environments[0].pods[0].name,
        volumeAccess: true,
        reason: 'Orders fail with a 503',
      });
      const shell = await shellOf(owner, id);
      expect(await shell.run('cat /mnt/app/etc/shop/config.json')).toContain(
        '5423',
      );
      await owner.end(id);
      expect(`${await owner.recording(id)}`).toContain('5423');
    });

    await test.step("its tunnel refuses this lab's API server, and lab/refresh installs nothing unasked", async () => {
      const asking = (...flags) =>
        attempt(['lab/in', 'kubectl', 'get', '--raw=/version', ...flags], {
          env,
        });
      expect((await asking()).ok).toBe(true);
      expect(await asking(`--server=${apiServerUrl}`)).toMatchObject({
        ok: false,
        stderr: expect.stringContaining('Forbidden'),
      });
      expect((await attempt(['lab/refresh'], { env })).stderr).toContain(
        "needs the lab's own cluster",
      );
    });

    await test.step('the command that it gave removes it all', async () => {
      await run(['lab/down'], { env });
      await run(['sh', '-c', /kubectl .* delete [^\r\n]*/.exec(said)[0]]);
      expect(await installed()).toBe(before);
    });
  },
);
