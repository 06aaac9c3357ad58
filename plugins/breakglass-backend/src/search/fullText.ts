// Both engines read every match of a prefix before they give the first, and those of a whole word
// only as they are needed. So each is kept, in its own way, from looking up a common prefix.
import type { Knex } from 'knex';
import { isSqlite } from '../database/connection';
import type { Query } from './tokens';

type Token = Query['tokens'][number];

interface Matching {
  query: Knex.QueryBuilder;
  /** The column to order and page by. */
  serial: string;
}

const mostSpellings = 16;

const whole = (token: string): Token => ({ token, isPrefix: false });

/** The passages that have each of `tokens`, and one word of each of `choices`. */
export function matching(
  db: Knex,
  tokens: Token[],
  choices: string[][],
): Promise<Matching> {
  const groups = choices.map(any => any.map(whole));
  return (isSqlite(db) ? inSqlite : inPostgres)(db, tokens, groups);
}

/** No token holds a quote, so none can be taken for an operator. */
function expression(groups: Token[][], [quote, star, or, and]: string[]) {
  const written = ({ token, isPrefix }: Token) =>
    `${quote}${token}${quote}${isPrefix ? star : ''}`;
  return groups.map(any => `(${any.map(written).join(or)})`).join(and);
}

async function inSqlite(
  db: Knex,
  tokens: Token[],
  choices: Token[][],
): Promise<Matching> {
  const spelled = await Promise.all(tokens.map(token => spellOut(db, token)));
  // A cross join keeps SQLite to this order of tables, in which it can stop at the limit.
  const query = db('passage_terms')
    .crossJoin(db.raw('passages'))
    .whereRaw('passages.serial = passage_terms.rowid')
    .whereRaw('passage_terms match ?', [
      expression([...spelled, ...choices], ['"', '*', ' OR ', ' AND ']),
    ]);
  return { query, serial: 'passage_terms.rowid' };
}

async function spellOut(db: Knex, asked: Token): Promise<Token[]> {
  if (!asked.isPrefix) return [asked];
  const words = [asked.token];
  while (words.length <= mostSpellings) {
    // Whatever follows the last word. No word holds a space.
    const next = await db('passage_words')
      .where('term', '>=', `${words.at(-1)} `)
      .first('term');
    if (!next?.term.startsWith(asked.token)) return words.map(whole);
    words.push(next.term);
  }
  return [asked];
}

async function inPostgres(
  db: Knex,
  tokens: Token[],
  choices: Token[][],
): Promise<Matching> {
  const common = tokens.length > 1 ? await commonWords(db) : [];
  const isCommon = ({ token, isPrefix }: Token) =>
    common.some(word => (isPrefix ? word.startsWith(token) : word === token));
  const later = tokens.every(isCommon) ? [] : tokens.filter(isCommon);
  const tsquery = (some: Token[], more: Token[][] = []) =>
    expression(
      [...some.map(token => [token]), ...more],
      ["'", ':*', ' | ', ' & '],
    );

  const query = db('passages').whereRaw('terms @@ ?::tsquery', [
    tsquery(
      tokens.filter(token => !later.includes(token)),
      choices,
    ),
  ]);
  // The operator's own function, which is checked on the few rows that the index found.
  if (later.length > 0)
    query.whereRaw('ts_match_vq(terms, ?::tsquery)', [tsquery(later)]);
  return { query, serial: 'passages.serial' };
}

/** From the planner's statistics. They decide only how a search runs, never what it finds. */
async function commonWords(db: Knex): Promise<string[]> {
  const stats = await db('pg_stats')
    .where({ tablename: 'passages', attname: 'terms' })
    .whereRaw('schemaname = current_schema()')
    .first(db.raw('most_common_elems::text::text[] as words'));
  return stats?.words ?? [];
}
