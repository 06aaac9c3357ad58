// Carries out the code blocks of docs/recipes.md, each in one session.
import { readFileSync } from 'node:fs';
import { inCheckout, JAVA_IMAGE, PYTHON_IMAGE } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { containerReaches, podOf } from '../support/pods.ts';
import { ownerOf, requestFor } from './Client.ts';
import { openShell, prompt } from './Terminal.ts';

const recipes = new Map(
  readFileSync(inCheckout('docs/recipes.md'), 'utf8')
    .split(/^## /m)
    .slice(1)
    .map(section => [
      section.split('\n')[0],
      [...section.matchAll(/^```.*\n([^]*?)\n```$/gm)].map(([, code]) => code),
    ]),
);
const tried = new Set();

function blocksOf(heading) {
  tried.add(heading);
  return recipes.get(heading);
}

/** What each line printed. */
async function carryOut(shell, blocks) {
  const printed = [];
  for (const line of blocks.join('\n').split('\n'))
    printed.push(await shell.run(line.endsWith('&') ? `${line} :` : line));
  return printed;
}

const oneLine = text => text.replace(/\s+/g, ' ');
const processes = { mode: 'live', processAccess: true };
const crash = { processAccess: true, volumeAccess: true };
const env = [{ name: 'CURRENCY', value: 'XXX' }];
const jvm = podOf(
  {
    image: JAVA_IMAGE,
    env,
    volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }],
  },
  { volumes: [{ name: 'tmp', emptyDir: {} }] },
);

const reading = blocksOf(
  "Read a running app's environment, config and open files",
);
test('an app whose user only its image sets is read live, with its open files', async ({
  newApp,
}) => {
  const app = await newApp({ podSpec: jvm });
  const shell = await openShell(app, processes);
  expect(oneLine(shell.text)).toContain('$APP_PID is 1, "java". As 2468:1357');
  expect(await carryOut(shell, reading)).toEqual([
    expect.stringContaining('CURRENCY=XXX'),
    'limit=500',
    expect.stringContaining('/opt/java/lib/modules'),
  ]);
  expect((await shell.client.end(shell.id)).foundUser).toBe('2468:1357');
  const { manifest } = await shell.client.get(`/sessions/${shell.id}/manifest`);
  expect(JSON.parse(manifest).target.foundUser).toBe('2468:1357');
});

const readingHeld = blocksOf(
  'Read the environment and config of an app that runs as root',
);
for (const [kind, securityContext, found] of [
  ['runs as root', {}, '0:0'],
  ['has runAsUser and no group', { runAsUser: 1000 }, '1000:0'],
])
  test(`an app that ${kind} is closed live, as the form and the greeting say, and read in a held copy`, async ({
    newApp,
  }) => {
    const app = await newApp({
      podSpec: podOf({
        image: PYTHON_IMAGE,
        env: [{ name: 'CURRENCY', value: 'GBP' }],
        securityContext,
      }),
    });
    const { reason: _, ...choices } = requestFor(app, processes);
    expect(
      (await ownerOf(app).post('/preview', choices)).whyHeldCopy,
    ).toContain('will');

    const live = await openShell(app, { ...processes, restart: false });
    expect(oneLine(live.text)).toContain(
      `The app runs as ${found}, and a shell never`,
    );
    expect(oneLine(live.text)).not.toContain('The shell reads');
    await live.client.end(live.id);

    const shell = await openShell(app, { processAccess: true });
    expect(await carryOut(shell, readingHeld)).toEqual([
      expect.stringContaining('CURRENCY=GBP'),
      'EUR=0.92\nGBP=0.79',
    ]);
    await shell.client.end(shell.id);
  });

const byHand = blocksOf('Find out why it crashes');
const rates = {
  name: 'rates',
  image: PYTHON_IMAGE,
  command: ['python3', 'rates.py'],
  env,
};
const failed = { terminated: { exitCode: 1 } };
for (const [kind, options, status] of [
  [
    'a crash loop',
    { podSpec: { ...podOf(), containers: [...podOf().containers, rates] } },
    { lastState: failed },
  ],
  [
    'a failing init container',
    { podSpec: podOf({}, { initContainers: [rates] }) },
    { lastState: failed },
  ],
  [
    'a failed Job',
    { podSpec: podOf(rates, { restartPolicy: 'Never' }), job: true },
    { state: failed },
  ],
])
  test(`the last words of ${kind} are read, and its program is run again by hand`, async ({
    newApp,
  }) => {
    const app = await newApp({ ...options, until: 'created' });
    await containerReaches(app, 'rates', status);
    const shell = await openShell(app, crash);
    // A Job's container has run only once.
    for (const query of options.job ? [''] : ['', '?previous=true'])
      await expect(async () => {
        const log = await shell.client.fetch(
          `/sessions/${shell.id}/logs${query}`,
        );
        expect(await log.text()).toMatch(/KeyError: 'XXX'\n$/);
      }).toPass();

    const [usage, verbose, , answer] = await carryOut(shell, byHand);
    expect(usage).toContain('The pod starts it as: python3 rates.py');
    expect(verbose).toMatch(
      /^The known currencies are EUR, GBP\.[^]*File "\/srv\/rates.py"[^]*KeyError: 'XXX'$/,
    );
    expect(answer).toContain('1 USD is 0.79 GBP');

    expect((await shell.client.end(shell.id)).container).toBe('rates');
    const { items } = await shell.client.get(`/sessions/${shell.id}/activity`);
    expect(items).toContainEqual(
      expect.objectContaining({
        argv: ['python3', 'rates.py', '--verbose'],
        path: expect.stringMatching(/^\/usr\/bin\/python3\./),
      }),
    );
  });

const dumps = [
  blocksOf("Take a JVM's thread dump"),
  blocksOf("Take a JVM's heap dump"),
];
test('a deadlocked JVM gives its thread dump and writes a heap dump', async ({
  newApp,
}) => {
  const app = await newApp({ podSpec: jvm });
  const shell = await openShell(app, {
    ...processes,
    processControl: true,
    downloads: true,
  });
  await expect
    .poll(async () =>
      (await shell.client.fetch(`/sessions/${shell.id}/logs`)).text(),
    )
    .toMatch(/has begun\n.*has begun/);
  const [threads, histogram, , heap] = await carryOut(shell, dumps.flat());
  expect(threads).toMatch(
    /Found one Java-level deadlock[^]*Transfers\.transfer/,
  );
  expect(histogram).toContain('java.lang.String');
  expect(heap).toContain('Heap dump file created');
  const dump = await shell.client.fetch(
    `/sessions/${shell.id}/file?path=$APP_ROOT/tmp/heap.hprof`,
  );
  expect((await dump.text()).slice(0, 18)).toBe('JAVA PROFILE 1.0.2');
  expect((await shell.client.end(shell.id)).notices.join(' ')).toContain(
    'A heap dump pauses the app',
  );
});

const profile = blocksOf("Take a Go app's goroutine profile");
const panes = blocksOf('Watch one thing while you do another');
test('a Go app gives a goroutine profile, and one pod has two panes', async ({
  app,
}) => {
  const shell = await openShell(app, {
    mode: 'live',
    destinations: ['localhost:6060'],
  });
  expect(await carryOut(shell, profile)).toEqual([
    expect.stringMatching(/^goroutine profile: total \d+[^]*main\.main/),
  ]);

  shell.type(`${panes[0]}\r`);
  await shell.shows('load average');
  shell.type('echo "panes: $(tmux list-panes | wc -l)"\r');
  await shell.shows('panes: 2');
  shell.type('tmux kill-server\r');
  await shell.shows(/server exited/);
  await shell.shows(prompt);
  await shell.client.end(shell.id);
});

const sorting = blocksOf('Sort a large log');
test('a log of 50 MB is sorted beside an app with 512 MiB', async ({
  newApp,
}) => {
  const line =
    '"2026-01-05T10:%02d:%02d.%03dZ GET /orders/%d %d 200 \\"Mozilla/5.0 (X11; Linux x86_64)\\" region=eu-west-1\\n"';
  const write = `awk 'BEGIN { for (n = 0; n < 500009; n++) printf ${line}, n / 60000, n / 1000 % 60, n % 1000, n % 5003, n * 7919 % 500009 }' >/var/log/access.log`;
  const volumeMounts = [{ name: 'logs', mountPath: '/var/log' }];
  const resources = { limits: { memory: '512Mi' } };
  const [writer] = podOf({
    name: 'write',
    command: ['sh', '-c', write],
    volumeMounts,
    resources,
  }).containers;
  const app = await newApp({
    podSpec: podOf(
      { volumeMounts, resources },
      { initContainers: [writer], volumes: [{ name: 'logs', emptyDir: {} }] },
    ),
  });
  const shell = await openShell(app, { mode: 'live', volumeAccess: true });
  expect(
    Number(await shell.run('stat -c %s /mnt/app/var/log/access.log')),
  ).toBeGreaterThan(50e6);
  const [slowest] = await carryOut(shell, sorting);
  expect(slowest.split('\n').map(each => each.split(' ')[3])).toEqual([
    '500006',
    '500007',
    '500008',
  ]);
  await shell.client.end(shell.id);
});

test('every recipe is carried out', () => {
  expect([...recipes.keys()].sort()).toEqual([...tried].sort());
});
