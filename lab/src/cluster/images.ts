import {
  copyFileSync,
  existsSync,
  mkdirSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  buildDebugImage,
  type ImageConfig,
  writeOciArchive,
} from '@tower/debug-image';
import { fingerprint } from '../fingerprint.ts';
import { binOf, tools } from '../install/conda.ts';
import { busybox, toolEnvironment } from '../install/toolEnvironment.ts';
import { cache, checkout, inCheckout } from '../paths.ts';
import { withLock } from '../process/lock.ts';
import { run } from '../process/run.ts';
import { say, step } from '../progress.ts';
import { runInside } from '../sandbox/inside.ts';
import {
  BUSYBOX_IMAGE,
  DEBUG_IMAGE_NAME,
  JAVA_IMAGE,
  PAUSE_IMAGE,
  PYTHON_IMAGE,
  WAYS_IMAGE,
  WEB_IMAGE,
} from './imageNames.ts';
import { addJavaApp, addPythonApp } from './runtimes.ts';

export interface Image {
  reference: string;
  archive: string;
}

/** An app that holds all that a shell could touch, and the program that tries to. */
const WAYS_SOURCE = 'packages/debug-image/supervisor/testdata/ways';

const repositoryOf = (reference: string) => reference.split(/[:@]/)[0];

export async function buildDebugToolbox(): Promise<Image> {
  const cacheDir = join(cache, 'debug-image');
  const { archive, digest } = await withLock(`${cacheDir}.lock`, () =>
    buildDebugImage({
      cacheDir,
      go: binOf(tools.go, 'go'),
      name: `${DEBUG_IMAGE_NAME}:1`,
      log: line => say(`Debug image: ${line}`),
    }),
  );
  return { reference: `${DEBUG_IMAGE_NAME}@${digest}`, archive };
}

export async function buildLabImages(): Promise<Image[]> {
  return [
    await buildImage(PAUSE_IMAGE, { Cmd: ['/bin/sleep', 'inf'] }, addBusybox),
    await buildImage(
      BUSYBOX_IMAGE,
      { Cmd: ['/bin/sh'], Env: ['PATH=/bin'] },
      addBusybox,
    ),
    await buildImage(
      WEB_IMAGE,
      { Entrypoint: ['/web'], User: '1234:5678' },
      rootfs => addProgram(rootfs, 'lab/demo/web'),
    ),
    await buildImage(WAYS_IMAGE, { Entrypoint: ['/ways'] }, rootfs =>
      addProgram(rootfs, WAYS_SOURCE),
    ),
  ];
}

/** A node with no portal does without these. */
export async function buildRuntimeImages(): Promise<Image[]> {
  return [
    await buildImage(
      JAVA_IMAGE,
      {
        Entrypoint: ['/opt/java/bin/java', '-cp', '/app', 'Transfers'],
        User: 'transfers',
      },
      addJavaApp,
    ),
    await buildImage(
      PYTHON_IMAGE,
      {
        Cmd: ['python3', 'rates.py'],
        WorkingDir: '/srv',
        Env: ['PATH=/usr/bin'],
      },
      addPythonApp,
    ),
  ];
}

export async function importImage({
  reference,
  archive,
}: Image): Promise<void> {
  // --digests also names it by digest, which is how a session asks for it.
  await runInside([
    'ctr',
    'images',
    'import',
    '--digests',
    '--base-name',
    repositoryOf(reference),
    archive,
  ]);
}

async function buildImage(
  reference: string,
  config: ImageConfig,
  fill: (rootfs: string) => Promise<void>,
): Promise<Image> {
  const recipe = fingerprint(checkout, [
    'lab/demo/{web,java,python}/**',
    `${WAYS_SOURCE}/*`,
    'lab/src/cluster/{images,runtimes}.ts',
  ]);
  const archive = join(
    cache,
    'images',
    `${basename(repositoryOf(reference))}-${recipe}.tar`,
  );
  await withLock(`${dirname(archive)}.lock`, async () => {
    if (existsSync(archive)) return;
    const rootfs = `${archive}.rootfs`;
    rmSync(rootfs, { recursive: true, force: true });
    mkdirSync(rootfs, { recursive: true });
    await step(`Building ${reference}`, async () => {
      await fill(rootfs);
      await run(['chmod', '-R', 'a+rX', rootfs]);
      await writeOciArchive({ rootfs, name: reference, config, archive });
    });
    rmSync(rootfs, { recursive: true });
  });
  return { reference, archive };
}

async function addBusybox(rootfs: string): Promise<void> {
  mkdirSync(join(rootfs, 'bin'));
  copyFileSync(busybox(), join(rootfs, 'bin/busybox'));
  const applets = await run([busybox(), '--list']);
  for (const applet of applets.trim().split('\n')) {
    if (applet !== 'busybox')
      symlinkSync('busybox', join(rootfs, 'bin', applet));
  }
}

async function addProgram(rootfs: string, source: string): Promise<void> {
  await run(
    [
      'go',
      'build',
      '-trimpath',
      '-buildvcs=false',
      '-ldflags=-s -w',
      '-o',
      join(rootfs, basename(source)),
    ],
    {
      cwd: inCheckout(source),
      env: toolEnvironment(),
    },
  );
}
