// Keeps what this version stores, for every later one to open. See docs/compatibility.md.
import { createHash } from 'node:crypto';
import type { Report } from '@tower/plugin-breakglass-common/internal';
import { control } from 'lab';
import { startPortal } from '../support/portal.ts';
import { dumpDatabase } from './database.ts';
import { endUnsealed, makeHistory } from './history.ts';
import { dumpObjects } from './objects.ts';
import {
  ask,
  clientOf,
  config,
  databases,
  type Expected,
  Release,
} from './Release.ts';

async function store(release: Release): Promise<void> {
  const { database } = release;
  const portal = await startPortal({ database, config });
  try {
    const { proved, sealed, denied } = await makeHistory(portal);
    const admin = await clientOf('admin', portal);
    const download = async (path: string) => {
      const response = await admin.fetch(path);
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return Buffer.from(await response.arrayBuffer());
    };

    const { quarter } = await admin.get<Report>('/report');
    for (const [file, path] of [
      ['evidence.tar.gz', `/sessions/${proved}/evidence`],
      ['export.tar.gz', `/export?quarter=${quarter}`],
      ['trust.json', '/trust'],
    ])
      release.write(file, await download(path));

    const ofSessions = (ids: string[], ...parts: string[]) =>
      ids.flatMap(id => parts.map(part => `/sessions/${id}${part}`));
    const downloads: Expected['downloads'] = {};
    for (const path of ofSessions(sealed, '/recording', '/transcript'))
      downloads[path] = createHash('sha256')
        .update(await download(path))
        .digest('hex');
    const answers: Expected['answers'] = {};
    for (const path of [
      ...ofSessions(sealed, '/commands', '/manifest', '/activity'),
      '/search?q=exhibit',
      '/locks',
      // The timelines last, because the other calls add to them.
      ...ofSessions([...sealed, denied], '', '/events'),
    ]) {
      const { now: _, ...answer } = await ask<{ now?: string }>(admin, path);
      answers[path] = answer;
    }

    const unsealed = await endUnsealed(portal);
    await portal.backend.stop();
    await control('minio', 'start');
    const expected: Expected = { answers, downloads, quarter, unsealed };
    release.write('expected.json.gz', JSON.stringify(expected));
    release.write('database.gz', await dumpDatabase(database, portal.name));
    release.write(
      'objects.json.gz',
      JSON.stringify(await dumpObjects([...sealed, unsealed.id])),
    );
  } finally {
    await portal.backend.kill();
    await control('minio', 'start');
  }
}

const [name = ''] = process.argv.slice(2);
const releases = databases.map(database => new Release(name, database));
if (!/^\d[\d.]*$/.test(name) || releases.some(release => release.exists)) {
  console.error('Name a version that is not stored yet, such as 0.2.0.');
  process.exit(2);
}
for (const release of releases) await store(release);
