import type { Knex } from 'knex';
import type { AuditLog } from '../audit/AuditLog';
import type { Directory } from '../targets/Directory';
import type { Targets } from '../targets/Targets';
import { EntitlementWatch } from './entitlement';
import { Leases } from './Leases';
import { Locks } from './Locks';
import type { Ports } from './ports';
import { Requests } from './Requests';
import { Runs } from './Runs';
import { Sessions } from './Sessions';
import { SessionStore } from './SessionStore';
import { leaseMs } from './sweep';
import { Tickets } from './Tickets';

interface Parts {
  db: Knex;
  audit: AuditLog;
  directory: Directory;
  targets: Targets;
  /** The database is in memory. */
  volatile: boolean;
}

export function wireSessions(ports: Ports, parts: Parts) {
  const {
    clock,
    settings: { clocks },
  } = ports;
  const { db, audit } = parts;
  const store = new SessionStore(db, audit);
  const leases = new Leases(db, store, audit, clock, leaseMs(clocks));
  const runs = new Runs(store, leases, ports);
  const deps = { ...ports, ...parts, store, leases, runs };
  const locks = new Locks(deps);
  return {
    store,
    runs,
    locks,
    entitlements: new EntitlementWatch(deps),
    requests: new Requests({ ...deps, locks }),
    sessions: new Sessions({ ...deps, locks }),
    tickets: new Tickets(db, clock, clocks.ticket),
  };
}
