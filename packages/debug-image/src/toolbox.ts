import {
  chmod,
  cp,
  glob,
  lstat,
  mkdir,
  readFile,
  rm,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unpackDebianPackages, type UnpackOptions } from './debian.ts';
import { listTree } from './oci.ts';
import { run } from './run.ts';

const PACKAGES = [
  'bash bash-completion readline-common ncurses-base ncurses-bin',
  'coreutils diffutils findutils grep gzip less mawk sed tar tmux vim-tiny',
  'bsdextrautils debianutils hostname procps util-linux',
  'bind9-dnsutils ca-certificates curl iproute2 netbase openssl',
  'jattach jq postgresql-client redis-tools',
  // libc-bin has the C.UTF-8 locale and getent. libnss-unknown gives any uid a name, which psql needs.
  'libc-bin libnss-unknown',
].flatMap(group => group.split(' '));

/** Libraries, and the versioned package behind psql. The rest serves installation scripts, which never run. */
const isNeededAtRunTime = (name: string) =>
  /^(lib|zlib|bind9-libs|postgresql-client-\d)/.test(name) &&
  !/perl|^libpam|^libgdbm|^libsemanage|^libsepol|-bin$/.test(name);

const UNUSED = [
  'etc/{cron.*,default,init.d,pam.d,profile.d,skel,systemd}',
  'usr/lib/*/gconv',
  'usr/lib/postgresql/*/{lib,bin/!(psql|pg_isready)}',
  'usr/bin/redis-{benchmark,check-*}',
  'usr/bin/{su,nsenter,unshare,setpriv,dmesg,wdctl,write,last,lastb,lslogins,partx,*part}',
  'usr/sbin/*',
  'usr/share/{bug,doc-base,info,lintian,locale,man,menu,postgresql}',
  'usr/share/doc/*/!(copyright)',
];

/** The supervisor's `app`, and what the packages' installation scripts would have linked. */
const LINKS = {
  app: '../local/bin/breakglass-supervisor',
  awk: 'mawk',
  vi: 'vim.tiny',
  view: 'vim.tiny',
  pager: 'less',
  // A signal can interrupt a call that waits for the broker, and dash would then fail to fork.
  sh: 'bash',
  which: 'which.debianutils',
};

/** Lays out everything in the image but the supervisor. */
export async function assembleToolbox(
  rootfs: string,
  options: Pick<UnpackOptions, 'cacheDir' | 'architecture' | 'log'>,
): Promise<void> {
  const find = async (pattern: string) =>
    (await Array.fromAsync(glob(pattern, { cwd: rootfs })))
      .sort()
      .map(path => join(rootfs, path));

  for (const directory of ['bin', 'lib', 'lib64', 'sbin']) {
    await mkdir(join(rootfs, 'usr', directory), { recursive: true });
    await symlink(`usr/${directory}`, join(rootfs, directory));
  }
  const files = await unpackDebianPackages({
    ...options,
    packages: PACKAGES,
    dependencies: isNeededAtRunTime,
    into: rootfs,
  });
  for (const pattern of UNUSED) {
    // A documentation directory may be a link to another package's, so a path can come twice.
    for (const path of await find(pattern))
      await rm(path, { recursive: true, force: true });
  }
  for (const directory of [
    'etc/ssl/certs',
    'mnt/app',
    'mnt/volumes',
    'tmp',
    'usr/local/bin',
    'var/lib/dpkg/status.d',
  ]) {
    await mkdir(join(rootfs, directory), { recursive: true });
  }

  const postgres = (await find('usr/lib/postgresql/*/bin/*')).map(path => [
    basename(path),
    path.slice(rootfs.length),
  ]);
  for (const [name, target] of [...Object.entries(LINKS), ...postgres]) {
    await rm(join(rootfs, 'usr/bin', name), { force: true });
    await symlink(target, join(rootfs, 'usr/bin', name));
  }

  const authorities = await Promise.all(
    (await find('usr/share/ca-certificates/mozilla/*.crt')).map(path =>
      readFile(path, 'utf8'),
    ),
  );
  await writeFile(
    join(rootfs, 'etc/ssl/certs/ca-certificates.crt'),
    authorities.join('\n'),
  );
  await rm(join(rootfs, 'usr/share/ca-certificates'), { recursive: true });

  // Where vulnerability scanners look in an image that has no package manager.
  for (const file of files) {
    const name = basename(file).split('_')[0];
    await writeFile(
      join(rootfs, 'var/lib/dpkg/status.d', name),
      await run('dpkg-deb', ['--field', file]),
    );
  }
  await writeFile(
    join(rootfs, 'etc/os-release'),
    await readFile('/etc/os-release'),
  );
  await cp(join(import.meta.dirname, '../rootfs'), rootfs, { recursive: true });
  // With no cache and no archive, each program tries dozens of paths for its libraries and its
  // locale, and the broker must answer each.
  const locale = join(rootfs, 'usr/lib/locale/C.utf8');
  await run('localedef', [`--prefix=${rootfs}`, '--add-to-archive', locale]);
  await rm(locale, { recursive: true });
  await run('/sbin/ldconfig', ['-r', rootfs, '-X', '--ignore-aux-cache']);
  await rm(join(rootfs, 'var/cache'), { recursive: true, force: true });
  await normalizeModes(rootfs);
  // The container's termination message is mounted in here, out of the shell's reach.
  await mkdir(join(rootfs, 'root'), { recursive: true });
  await chmod(join(rootfs, 'root'), 0o700);
}

/** Any uid can read everything, nothing is setuid or setgid, and the builder's umask leaves no trace. */
async function normalizeModes(rootfs: string): Promise<void> {
  for (const path of (await listTree(rootfs)).map(name => join(rootfs, name))) {
    const entry = await lstat(path);
    if (!entry.isSymbolicLink())
      await chmod(path, entry.mode & 0o100 ? 0o755 : 0o644);
  }
}
