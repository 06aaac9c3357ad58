// Lists, search and the report, as the history grows.
import { createHash, randomUUID } from 'node:crypto';
import knex, { type Knex } from 'knex';
import { inLab } from 'lab';
import { Client } from '../api/Client.ts';
import { Bench } from './Bench.ts';
import { compare, type Figure, interleave, timed } from './figures.ts';

/** As the backend names a passage's requester and app in the index. */
const refTerm = (ref: string) =>
  `§${createHash('sha256').update(ref).digest('hex').slice(0, 12)}`;

function databaseOf({ portal: { name, database } }: Bench): Knex {
  return database === 'sqlite'
    ? knex({
        client: 'better-sqlite3',
        connection: { filename: inLab('run', name, 'breakglass.sqlite') },
        useNullAsDefault: true,
      })
    : knex({
        client: 'pg',
        connection: `postgres://postgres@127.0.0.1/${name.replaceAll('-', '_')}_breakglass`,
      });
}

/**
 * Copies one real session's row and index entries. The copies are spread over 500 people and 200 apps, and
 * the oldest 100 are on the bench's own app, so that an owner's list has to look past all the others.
 */
async function fill(bench: Bench, count: number): Promise<void> {
  const { id, tty } = await bench.shell();
  for (const command of ['ls /etc', 'cat /etc/passwd']) {
    tty.type(`${command}\r`);
    await tty.shows(/\n.*\$ $/);
  }
  await tty.close();
  await bench.owner.settles(id);

  const db = databaseOf(bench);
  const { serial: _, ...session } = await db('sessions').where({ id }).first();
  const passages = await db('passages')
    .where({ session_id: id })
    .select('kind', 'ms', 'text', 'terms');
  for (let first = 0; first < count; first += 200) {
    const rows = Array.from({ length: 200 }, (__, index) => first + index).map(
      n => ({
        ...session,
        id: randomUUID(),
        created_at: Number(session.created_at) - (count - n),
        requester: `user:default/person-${n % 500}`,
        entity_ref:
          n < 100 ? session.entity_ref : `component:default/app-${n % 200}`,
      }),
    );
    const indexed = rows.flatMap((row, index) => {
      const refs = [row.requester, row.entity_ref].map(refTerm).join(' ');
      const host = `db${first + index}x`;
      const own = {
        kind: 'command',
        ms: 0,
        text: `psql --host ${host}`,
        terms: `psql host ${host}`,
      };
      return [own, ...passages].map(passage => ({
        ...passage,
        session_id: row.id,
        terms: `${refs} ${passage.terms.replace(/'?§\w+'?/g, '')}`,
      }));
    });
    await db.transaction(async trx => {
      await trx('sessions').insert(rows);
      await trx.batchInsert('passages', indexed, 400);
    });
  }
  if (bench.portal.database === 'postgres') await db.raw('vacuum analyze');
  await db.destroy();
}

const calls = [
  ['List, as an admin', 'admin', '/sessions', 2],
  ['List, as an owner', 'owner', '/sessions', 2],
  ['List of reviews due', 'admin', '/sessions?reviewDue=true', 2],
  [
    'List of open sessions',
    'admin',
    '/sessions?state=requested,approved,starting,active',
    2,
  ],
  ['Search, one match', 'admin', { q: '--host db77x' }, 2],
  ['Search, a match in every session', 'admin', { q: '/etc/passwd' }, 2],
  ['Search, the same as an owner', 'owner', { q: '/etc/passwd' }, 2],
  ['Report', 'admin', '/report', 10],
] as const;

export async function history(large: Bench): Promise<Figure[]> {
  const small = await Bench.open(large.portal.database);
  try {
    await fill(small, 10_000);
    await fill(large, 100_000);
    const figures: Figure[] = [];
    for (const [measure, who, asked, atMost] of calls) {
      const call =
        ({ app, portal }: Bench) =>
        () =>
          timed(() => {
            const client = new Client(app[who], portal);
            return typeof asked === 'string'
              ? client.get(asked)
              : client.search(asked.q);
          });
      const samples = await interleave(
        asked === '/report' ? 3 : 21,
        call(large),
        call(small),
      );
      figures.push(
        compare(`${measure}, 100,000 sessions`, 'ms', '10,000', samples, {
          atMost,
        }),
      );
    }
    return figures;
  } finally {
    await small.close();
  }
}
