// The files of the lab's Java and Python apps, from this machine's distribution.
import {
  cpSync,
  globSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { unpackDebianPackages } from '@tower/debug-image';
import { cache, inCheckout } from '../paths.ts';
import { run } from '../process/run.ts';

function unpack(into: string, packages: string[], dependencies?: RegExp) {
  return unpackDebianPackages({
    packages,
    into,
    dependencies: dependencies && (name => dependencies.test(name)),
    cacheDir: join(cache, 'debian-runtimes'),
  });
}

async function addLibraries(
  rootfs: string,
  packages: string[],
  dependencies?: RegExp,
): Promise<void> {
  for (const directory of ['bin', 'lib', 'lib64']) {
    mkdirSync(join(rootfs, 'usr', directory), { recursive: true });
    symlinkSync(`usr/${directory}`, join(rootfs, directory));
  }
  await unpack(
    rootfs,
    ['libc6', 'libgcc-s1', 'zlib1g', ...packages],
    dependencies,
  );
  for (const unused of globSync('usr/{share,lib/*/gconv}', { cwd: rootfs }))
    rmSync(join(rootfs, unused), { recursive: true });
  mkdirSync(join(rootfs, 'etc'), { recursive: true });
}

/** A runtime of one module is a third of the package's size, and the node loads it at every start. */
export async function addJavaApp(rootfs: string): Promise<void> {
  await addLibraries(rootfs, ['libstdc++6']);
  const kit = `${rootfs}.jdk`;
  rmSync(kit, { recursive: true, force: true });
  await unpack(
    kit,
    ['default-jdk-headless'],
    /^openjdk-\d+-j(re|dk)-headless$/,
  );
  // Its settings are links into /etc.
  for (const name of globSync('usr/lib/jvm/java-*-openjdk-*/**', {
    cwd: kit,
  })) {
    const path = join(kit, name);
    const target = lstatSync(path).isSymbolicLink() ? readlinkSync(path) : '';
    if (!target.startsWith('/')) continue;
    rmSync(path);
    symlinkSync(join(kit, target), path);
  }
  const tool = (name: string) =>
    globSync(join(kit, 'usr/lib/jvm/*/bin', name))[0];
  await run([
    tool('javac'),
    '-d',
    join(rootfs, 'app'),
    inCheckout('lab/demo/java/Transfers.java'),
  ]);
  await run([
    tool('jlink'),
    '--add-modules',
    'java.base',
    '--output',
    join(rootfs, 'opt/java'),
  ]);
  rmSync(kit, { recursive: true });
  writeFileSync(join(rootfs, 'etc/transfers.conf'), 'limit=500\n');
  writeFileSync(join(rootfs, 'etc/passwd'), 'transfers:x:2468:1357::/:\n');
}

export async function addPythonApp(rootfs: string): Promise<void> {
  await addLibraries(
    rootfs,
    ['python3-minimal', 'libpython3-stdlib'],
    /^(python3\.\d+-minimal|libpython3|libexpat)/,
  );
  cpSync(inCheckout('lab/demo/python'), join(rootfs, 'srv'), {
    recursive: true,
  });
  writeFileSync(join(rootfs, 'etc/rates.conf'), 'EUR=0.92\nGBP=0.79\n');
}
