import { TestDatabases } from '@backstage/backend-test-utils';
import knex, { type Knex } from 'knex';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Link } from './Link';
import { Service } from './Service';

// PostgreSQL takes part when its connection string is set, as it is in the lab.
const servers = TestDatabases.create({
  ids: ['POSTGRES_17'],
  disableDocker: true,
});
const hasPostgres = servers.supports('POSTGRES_17');

export type DatabaseKind = 'SQLite' | 'PostgreSQL';
export const databaseKinds: DatabaseKind[] = hasPostgres
  ? ['SQLite', 'PostgreSQL']
  : ['SQLite'];

/** For tests that SQLite cannot serve. */
export const describeOnPostgres = hasPostgres ? describe : describe.skip;

/** Is awaited before a connection is taken, and before each statement, which it is given with its values. */
export type Gate = (statement?: string) => Promise<void>;

/** An empty database that outlasts its backends. Only PostgreSQL can be down, or have several backends at once. */
export class Database extends Service {
  private readonly folder = mkdtempSync(join(tmpdir(), 'breakglass-'));

  private constructor(private readonly postgres?: Knex) {
    super();
  }

  static async create(kind: DatabaseKind): Promise<Database> {
    return new Database(
      kind === 'PostgreSQL' ? await servers.init('POSTGRES_17') : undefined,
    );
  }

  get isRemote(): boolean {
    return this.postgres !== undefined;
  }

  /** One backend's connections. */
  connect(gate: Gate, link?: Link): Knex {
    const client = link ? 'pg' : 'better-sqlite3';
    const Driver = knex({ client, useNullAsDefault: true }).client.constructor;
    class GatedDriver extends Driver {
      async acquireConnection() {
        await gate();
        return super.acquireConnection();
      }
      async _query(connection, query) {
        await gate(`${query.sql} ${query.bindings}`);
        return super._query(connection, query);
      }
    }
    const settings = this.postgres?.client.connectionSettings;
    return knex({
      client: GatedDriver,
      connection: link
        ? // Knex hides the password from a spread.
          {
            ...settings,
            password: settings.password,
            host: '127.0.0.1',
            port: link.port,
          }
        : { filename: join(this.folder, 'breakglass.sqlite') },
      useNullAsDefault: !link,
      log: { warn: () => {} },
    });
  }

  close(): void {
    rmSync(this.folder, { recursive: true });
  }

  protected newLink(): Promise<Link> {
    const { host, port } = this.postgres.client.connectionSettings;
    return Link.to(Number(port ?? 5432), host);
  }
}
