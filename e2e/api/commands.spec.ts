import type { Commands } from '@tower/plugin-breakglass-common/internal';
import { expect, test } from '../support/fixtures.ts';
import { openShell, prompt } from './Terminal.ts';

test(
  'a sensitive session lists and finds a tall paste and what is typed in sh and redis-cli, and no cancelled line or password',
  { tag: '@full' },
  async ({ app }) => {
    const shell = await openShell(app, { volumeAccess: true });
    const { client, id } = shell;
    async function enter(keys: string, shown: RegExp) {
      shell.type(keys);
      await shell.shows(shown);
    }
    const pasted = Array.from({ length: 40 }, (_, n) => `echo $((${n}+100))`);
    // As dash would be: with no line editor, and so no bracketed paste.
    const sh = "PS1='$ ' sh --noediting";
    const redis = 'redis-cli -s /none';
    const read = 'stty -echo; echo key$?; read key; stty echo; echo "is $key"';

    await enter(`\x1b[200~${pasted.join('\r')}\x1b[201~\r`, /139\n.*\$ $/);
    await enter('rm -rf cancelled', /cancelled$/);
    await enter('\x03', prompt);
    await enter(`${redis}\r`, /connected> $/);
    await enter('flushall\r', /flushall\n.*\nnot connected> $/);
    await enter('exit\r', prompt);
    await enter(`${sh}\r`, /\n\$ $/);
    await enter(`${read}\r`, /key0\n$/);
    await enter('hunter2\r', /is hunter2\n\$ $/);
    await client.end(id);
    await client.settles(id);

    const { items } = await client.get<Commands>(`/sessions/${id}/commands`);
    expect(items.map(({ text }) => text)).toEqual([
      ...pasted,
      ...[redis, 'flushall', 'exit', sh, read],
    ]);
    const found = async (q: string) =>
      (await client.search(q)).items.filter(hit => hit.sessionId === id);
    expect(await found('flushall')).toMatchObject([{ kind: 'command' }]);
    expect(await found('hunter2')).toEqual([]);
  },
);
