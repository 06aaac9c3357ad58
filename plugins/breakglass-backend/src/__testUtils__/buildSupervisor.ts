import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';

// eslint-disable-next-line no-restricted-syntax -- the source is in another package of this checkout
const checkout = resolve(__dirname, '../../../..');
const source = join(checkout, 'packages/debug-image/supervisor');

/** Answers the real supervisor's program, or another of its module. The `go` on PATH compiles it once for each state of its source. */
export function buildSupervisor(main = '.'): string {
  const hash = createHash('sha256').update(main);
  for (const file of readdirSync(source, {
    recursive: true,
    withFileTypes: true,
  }))
    if (file.isFile())
      hash.update(readFileSync(join(file.parentPath, file.name)));
  const program = join(
    checkout,
    'node_modules/.cache/breakglass-supervisor',
    hash.digest('hex'),
  );
  if (existsSync(program)) return program;

  // Another of jest's workers may be building it too.
  const unfinished = `${program}.${process.pid}`;
  execFileSync('go', ['build', '-buildvcs=false', '-o', unfinished, main], {
    cwd: source,
    env: { ...process.env, CGO_ENABLED: '0', GOTOOLCHAIN: 'local' },
  });
  renameSync(unfinished, program);
  return program;
}
