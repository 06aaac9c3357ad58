import { Anchor } from '../anchor/Anchor';
import { AuditChain } from '../audit/AuditChain';
import { AuditLog } from '../audit/AuditLog';
import { Bucket } from '../bucket/Bucket';
import { Documents } from '../bucket/Documents';
import { Clusters } from '../cluster/Clusters';
import { isInMemory, openDatabase } from '../database/connection';
import { DbMutex } from '../database/DbMutex';
import { SnapshotStore } from '../drift/SnapshotStore';
import { Recorder } from '../recording/Recorder';
import { SearchIndex } from '../search/SearchIndex';
import { LockStore } from '../sessions/LockStore';
import { SessionStore } from '../sessions/SessionStore';
import { TicketStore } from '../sessions/TicketStore';
import { readSettings } from '../settings';
import { Directory } from '../targets/Directory';
import { Typists } from '../Typists';
import type { Services } from './services';

export type Foundation = Awaited<ReturnType<typeof buildFoundation>>;

/** The settings, the outside world, and what is stored. */
export async function buildFoundation(services: Services) {
  const { auditor, auth, catalog, clock, config, logger } = services;
  const settings = readSettings(config, process.env);
  const clusters = Clusters.fromConfig(settings, config);
  const bucket = settings.recordings && new Bucket(settings.recordings);
  const db = await openDatabase(services.database);
  const volatile = await isInMemory(db);
  if (volatile)
    logger.warn(
      'The database is in memory, so only Ground sessions are served, and a restart loses their records.',
    );
  if (!bucket)
    logger.warn('Recordings are not configured, so every request is refused.');
  const anchor = new Anchor(db, settings);
  await anchor.rememberKeys();
  const directory = new Directory({ catalog, auth, groups: settings });

  const audit = new AuditLog({ db, auditor, logger, clock });
  const typists = new Typists(clock);
  return {
    settings,
    appUrl: config.getString('app.baseUrl'),
    clock,
    logger,
    clusters,
    bucket,
    db,
    volatile,
    anchor,
    directory,
    audit,
    typists,
    chain: new AuditChain(db),
    store: new SessionStore({ db, audit, ...settings.limits }),
    lockStore: new LockStore({ db, audit }),
    snapshots: new SnapshotStore({ db, audit }),
    documents: new Documents(db),
    index: new SearchIndex(db),
    mutex: new DbMutex({ db, clock }),
    recorder: new Recorder({ db, bucket, typists, clock }),
    tickets: new TicketStore({ db, clock, lifeMs: settings.clocks.ticket }),
  };
}
