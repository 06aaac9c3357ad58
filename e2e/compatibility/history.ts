// One of each kind of thing that a portal stores, made by the demo's people on the demo's app.
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { control } from 'lab';
import type { Client } from '../api/Client.ts';
import { shellOf } from '../api/Terminal.ts';
import { tokenOf } from '../proof/signatures.ts';
import { kubectl } from '../support/kubectl.ts';
import type { Portal } from '../support/portal.ts';
import { clientOf, type Expected } from './Release.ts';

async function ask(client: Client, namespace: string, choices: object = {}) {
  const pod = await kubectl(
    ['get', 'pods', '-l=app=web', '-o=jsonpath={.items[0].metadata.name}'],
    { namespace },
  );
  const { id } = await client.post('/sessions', {
    entityRef: 'component:default/shop',
    cluster: 'lab',
    namespace,
    pod,
    reason: 'Orders fail with a 503: 注文 🛒',
    ...choices,
  });
  return id;
}

async function type(client: Client, id: string) {
  const shell = await shellOf(client, id);
  shell.send({ type: 'resize', cols: 100, rows: 30 });
  await shell.run(String.raw`printf 'exhibit é \xff\n'`);
  return shell;
}

async function download(client: Client, id: string): Promise<void> {
  const response = await client.fetch(`/sessions/${id}/file?path=/etc/passwd`);
  const text = await response.text();
  if (!response.ok) throw new Error(text);
}

async function use(client: Client, id: string): Promise<string> {
  await type(client, id);
  await client.post(`/sessions/${id}/run`, { argv: ['cat'], stdin: 'é' });
  if ((await client.get<Session>(`/sessions/${id}`)).downloads)
    await download(client, id);
  await client.end(id);
  await client.settles(id);
  return id;
}

async function signIn(client: Client, user: string, id: string) {
  const { signIn: due } = await client.get<Session>(`/sessions/${id}`);
  return {
    token: await tokenOf(user, due!.statement, { groups: ['team-shop'] }),
  };
}

export async function makeHistory(portal: Portal) {
  const [developer, teammate, admin] = await Promise.all(
    ['developer', 'teammate', 'admin'].map(user => clientOf(user, portal)),
  );

  const ground = await use(
    developer,
    await ask(developer, 'shop-dev', {
      downloads: true,
      destinations: ['db.data:5432'],
    }),
  );

  const proved = await ask(developer, 'shop-prod', { volumeAccess: true });
  await developer.post(
    `/sessions/${proved}/attest`,
    await signIn(developer, 'developer', proved),
  );
  await teammate.post(
    `/sessions/${proved}/approve`,
    await signIn(teammate, 'teammate', proved),
  );
  await use(developer, proved);

  const denied = await ask(developer, 'shop-staging');
  await teammate.post(`/sessions/${denied}/deny`, { note: 'Try dev first' });

  const glass = await use(
    admin,
    await ask(admin, 'shop-staging', { breakGlass: true }),
  );
  await teammate.recording(glass);
  await teammate.post(`/sessions/${glass}/review`, {
    verdict: 'concern',
    note: 'It printed a password',
  });
  await admin.post(`/sessions/${glass}/quarantine`, { reason: 'A password' });
  await admin.post('/locks', {
    kind: 'user',
    target: 'user:default/outsider',
    reason: 'A lost laptop',
  });
  return { proved, sealed: [ground, proved, glass], denied };
}

/** Stops the store, which the caller starts again. */
export async function endUnsealed(
  portal: Portal,
): Promise<Expected['unsealed']> {
  const developer = await clientOf('developer', portal);
  const shell = await type(
    developer,
    await ask(developer, 'shop-dev', { downloads: true }),
  );
  await download(developer, shell.id);
  await control('minio', 'stop');
  await developer.end(shell.id);
  return { id: shell.id, output: shell.bytes.toString('base64') };
}
