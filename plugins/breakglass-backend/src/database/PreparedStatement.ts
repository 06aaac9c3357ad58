import type { Knex } from 'knex';
import { promisify } from 'node:util';
import { isSqlite } from './connection';

interface SqliteStatement {
  run(values: Knex.Value[]): { changes: number };
}

interface SqliteConnection {
  prepare(sql: string): SqliteStatement;
}

interface PostgresConnection {
  query(
    query: { name?: string; text: string; values: Knex.Value[] },
    done: (error: Error | null, result: { rowCount: number }) => void,
  ): void;
}

/** What PostgreSQL answers, having done nothing, behind a pooler that does not carry prepared statements. */
const lostStatement = ['26000', '42P05'];

/**
 * A write that is planned once and given straight to the driver, on one of Knex's connections.
 * Knex would build and plan it each time, and a keystroke waits for two.
 */
export class PreparedStatement {
  private readonly planned = new WeakMap<SqliteConnection, SqliteStatement>();
  private readonly text: string;

  /** On PostgreSQL, statements of one name must have one text. */
  constructor(
    private readonly db: Knex,
    private name: string | undefined,
    sql: string,
  ) {
    this.text = db.client.positionBindings(sql);
  }

  /** Answers how many rows it changed. */
  async run(values: Knex.Value[]): Promise<number> {
    const connection = await this.db.client.acquireConnection();
    try {
      return isSqlite(this.db)
        ? this.onSqlite(connection, values)
        : await this.onPostgres(connection, values);
    } finally {
      void this.db.client.releaseConnection(connection);
    }
  }

  private onSqlite(connection: SqliteConnection, values: Knex.Value[]): number {
    const statement =
      this.planned.get(connection) ?? connection.prepare(this.text);
    this.planned.set(connection, statement);
    return statement.run(values).changes;
  }

  private async onPostgres(
    connection: PostgresConnection,
    values: Knex.Value[],
  ): Promise<number> {
    const { name, text } = this;
    try {
      // The driver's own promise keeps the values alive until V8's next full collection, which a flood then brings on.
      const query = promisify(connection.query.bind(connection));
      return (await query({ name, text, values })).rowCount;
    } catch (error) {
      if (!name || !lostStatement.includes((error as { code: string }).code))
        throw error;
      this.name = undefined;
      return this.onPostgres(connection, values);
    }
  }
}
