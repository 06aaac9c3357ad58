import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { inCheckout } from '../paths.ts';
import { run } from '../process/run.ts';

interface Step {
  name?: string;
  run?: string;
  env?: Record<string, string>;
}

/** What GitHub would set for this version's tag. */
export function tagEnvironment() {
  const manifest = inCheckout('packages/breakglass-cli/package.json');
  return {
    GITHUB_REF_NAME: `v${JSON.parse(readFileSync(manifest, 'utf8')).version}`,
    GITHUB_SERVER_URL: 'https://github.com',
    GITHUB_REPOSITORY: 'OWNER/REPO',
    GITHUB_ACTOR: 'lab',
  };
}

/** Runs a job's own scripts as the release workflow has them, or only the one named. `env` outranks the workflow's. */
export async function runReleaseJob(
  job: string,
  { cwd, env, only }: { cwd: string; env: NodeJS.ProcessEnv; only?: string },
): Promise<void> {
  const { jobs } = load(
    readFileSync(inCheckout('.github/workflows/release.yml'), 'utf8'),
  ) as { jobs: Record<string, { steps: Step[] }> };
  for (const step of jobs[job].steps)
    if (step.run && (only ?? step.name) === step.name)
      await run(['bash', '--norc', '-eo', 'pipefail', '-c', step.run], {
        name: `The step "${step.name}" of ${job}`,
        cwd,
        env: { ...step.env, ...tagEnvironment(), ...env },
      });
}
