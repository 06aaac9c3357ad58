import {
  resolvePackagePath,
  type DatabaseService,
} from '@backstage/backend-plugin-api';
import type { Knex } from 'knex';

export function isSqlite(db: Knex): boolean {
  return db.client.dialect === 'sqlite3';
}

export async function openDatabase(service: DatabaseService): Promise<Knex> {
  const db = await service.getClient();
  const { driverName } = db.client;
  // The journal writes straight to the driver.
  if (!['better-sqlite3', 'pg'].includes(driverName))
    throw new Error(
      `Break-glass cannot use the database client ${driverName}. Set backend.database.plugin.breakglass.client to better-sqlite3 or pg.`,
    );
  // Knex would put a failed statement's values in its error, and ours are keys and terminal bytes.
  db.client.config.compileSqlOnError = false;
  if (isSqlite(db)) {
    await db.raw('pragma journal_mode = wal');
    // In WAL mode the default would let a power cut lose bytes that were already shown.
    await db.raw('pragma synchronous = full');
    await db.raw('pragma secure_delete = on');
  }
  if (!service.migrations?.skip) {
    await db.migrate.latest({
      directory: resolvePackagePath(
        '@tower/plugin-breakglass-backend',
        'migrations',
      ),
    });
  }
  return db;
}

/**
 * A backend that froze inside a transaction would keep its locks, and so its sessions, from every other.
 * PostgreSQL is told to roll it back in time for the takeover.
 */
export function transaction<T>(
  db: Knex,
  work: (trx: Knex.Transaction) => Promise<T>,
): Promise<T> {
  // eslint-disable-next-line no-restricted-syntax -- This is the one way in.
  return db.transaction(async trx => {
    if (!isSqlite(db))
      await trx.raw("set local idle_in_transaction_session_timeout = '10s'");
    return work(trx);
  });
}

/** Makes the transactions that name the same thing run in turn. SQLite has one writer anyway. */
export async function lockUntilCommit(trx: Knex, name: string): Promise<void> {
  if (!isSqlite(trx))
    await trx.raw('select pg_advisory_xact_lock(hashtextextended(?, 0))', [
      `breakglass ${name}`,
    ]);
}

export async function isInMemory(db: Knex): Promise<boolean> {
  if (!isSqlite(db)) return false;
  const files: { file: string }[] = await db.raw('pragma database_list');
  return files[0].file === '';
}

/** SQLite's write-ahead log keeps deleted rows until it is cut. PostgreSQL has no such command. */
export async function dropDeletedRows(db: Knex): Promise<void> {
  if (isSqlite(db)) await db.raw('pragma wal_checkpoint(truncate)');
}

/** Node's codes for a connection that failed, PostgreSQL's for one that it ended or refused, and SQLite's for a busy file. */
const outageCodes =
  /^(ECONN(REFUSED|RESET)|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|08...|53300|57P0[123]|SQLITE_BUSY)$/;

/** Every other dependency has its failures named where it is called, so what is left with these codes is the database's. */
export function isDatabaseDown(error: unknown): boolean {
  const { name, code, message } = Object(error);
  return (
    outageCodes.test(code) ||
    name === 'KnexTimeoutError' ||
    // The driver gives this one no code.
    /Connection terminated/.test(message)
  );
}
