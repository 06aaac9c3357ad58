import { readFileSync } from 'node:fs';
import type {
  Commands,
  Session,
} from '@tower/plugin-breakglass-common/internal';
import { capMemory } from 'lab';
import { Client, ownerOf } from './Client.ts';
import { openShell } from './Terminal.ts';
import { expect, test } from '../support/fixtures.ts';

const MiB = 1024 * 1024;

test("a backend with 1 GiB indexes a recording of 400,000 combining marks, and serves another person's transcript meanwhile", async ({
  newPortal,
  newApp,
}) => {
  const portal = await newPortal({});
  const app = await newApp({ portal });
  const [owner, teammate] = [ownerOf(app), new Client(app.teammate, portal)];
  const { pid } = portal.backend;
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  // What it holds already is not counted against a cap.
  const held = Number(/VmRSS:\s*(\d+)/.exec(status)![1]) * 1024;
  capMemory(pid, 1024 * MiB - held);

  const [hostile, ordinary] = await Promise.all([
    openShell(app),
    openShell(app, {}, teammate),
  ]);
  await ordinary.run('echo answer$((6*7))');
  await teammate.end(ordinary.id);
  await teammate.settles(ordinary.id);

  await hostile.run(
    String.raw`printf a; yes $'\xcc\x81' | head -n 400000 | tr -d '\n'; printf '\e[1000b\n'`,
  );
  hostile.send({ type: 'resize', cols: 1000, rows: 1000 });
  await hostile.run(
    String.raw`printf '\e[2000000000S\ec\e[?47h\e[?47lx\e[2000000000b%.0s' {1..2000}; echo`,
  );
  await hostile.run('echo afterwards');
  await owner.post(`/sessions/${hostile.id}/end`);

  const transcript = async (client: Client, id: string) =>
    (await client.fetch(`/sessions/${id}/transcript`)).text();
  let recording: Session['recording'];
  do {
    expect(await transcript(teammate, ordinary.id)).toContain('answer42');
    await new Promise(resolve => setTimeout(resolve, 250));
    ({ recording } = await owner.get<Session>(`/sessions/${hostile.id}`));
  } while (!recording?.indexed);

  expect(recording.indexed).toBe('all');
  expect(recording.bytes).toBeGreaterThan(800_000);
  const { items } = await owner.get<Commands>(
    `/sessions/${hostile.id}/commands`,
  );
  expect(items.at(-1)?.text).toContain('echo afterwards');
  expect(await transcript(owner, hostile.id)).toContain('\nafterwards\n');
});
