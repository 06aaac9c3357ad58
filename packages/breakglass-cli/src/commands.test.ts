import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Command } from 'commander';
import { completionCommand, completionsOf } from './completion';
import { debugCommand } from './sessions/debug';
import { runCommand } from './sessions/run';

it("no user's command loads a Kubernetes or an S3 client", () => {
  const script = `
    require('@backstage/cli/config/nodeTransform.cjs');
    const { programFor } = require('./src/commands');
    const hasClient = () => Object.keys(require.cache).some(file => /@kubernetes|@aws-sdk|breakglass-node/.test(file));
    (async () => {
      for (const command of (await programFor([])).commands)
        if (command.helpGroup() === 'Sessions:') await programFor([command.name()]);
      const byUsers = hasClient();
      await programFor(['manifests']);
      console.log(byUsers, hasClient());
    })();`;
  const cwd = join(__dirname, '..');
  const env = { ...process.env, FORCE_COLOR: '0' };
  expect(
    `${execFileSync(process.execPath, ['-e', script], { cwd, env })}`,
  ).toBe('false true\n');
}, 120_000);

it.each([
  ['de', ['debug']],
  ['debug shop --process-', ['--process-access', '--process-control']],
  ['debug --mode ', ['copy', 'live']],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['run shop -- --', []],
])('"%s" completes to %j', async (line, found) => {
  const words = line.split(' ');
  const program = new Command()
    .addCommand(debugCommand())
    .addCommand(runCommand())
    .addCommand(completionCommand());
  expect(await completionsOf(program, words)).toEqual(found);
});
