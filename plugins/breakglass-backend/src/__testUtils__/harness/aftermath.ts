// What must hold after every fault.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
// eslint-disable-next-line @backstage/no-relative-monorepo-imports -- as a process, the command takes seconds to load
import { verifyCommand } from '../../../../../packages/breakglass-cli/src/verify/command';
import type { Client } from './Client';
import type { FakeCluster } from './FakeCluster';
import type { Terminal } from './Terminal';
import { until } from './until';

export async function expectGone(pid: number): Promise<void> {
  await until(() => expect(existsSync(`/proc/${pid}`)).toBe(false));
}

/** The session has ended, and each byte that was shown or typed is in its anchored recording, once. */
export async function expectWholeRecording(shell: Terminal): Promise<void> {
  const { client, id } = shell;
  await client.reaches(id, 'ended');
  await client.sees(id, {
    recording: { anchored: true, indexed: expect.any(String) },
  });
  const { output, input } = await client.recording(id);
  expect(output.subarray(0, shell.offset).equals(shell.bytes)).toBe(true);
  expect(`${input}`).toBe(shell.typed);
}

/** No grant or copy is left, and `breakglass verify` passes the quarter's export. */
export async function expectNothingLeft({
  cluster,
  admin,
}: {
  cluster: FakeCluster;
  admin: Client;
}): Promise<void> {
  expect(cluster.leftovers).toEqual([]);
  const { checks } = await verifyExport(admin);
  expect(checks.length).toBeGreaterThan(0);
  expect(checks.filter(({ status }) => status !== 'passed')).toEqual([]);
}

async function verifyExport(admin: Client) {
  const folder = mkdtempSync(join(tmpdir(), 'breakglass-'));
  const [archive, trust] = ['export.tar.gz', 'trust.json'].map(name =>
    join(folder, name),
  );
  writeFileSync(archive, await admin.download('/export'));
  writeFileSync(trust, await admin.download('/trust'));
  const write = jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await verifyCommand().parseAsync([archive, '--trust', trust, '--json'], {
      from: 'user',
    });
    return JSON.parse(`${write.mock.lastCall[0]}`);
  } finally {
    write.mockRestore();
    process.exitCode = undefined;
    rmSync(folder, { recursive: true });
  }
}
