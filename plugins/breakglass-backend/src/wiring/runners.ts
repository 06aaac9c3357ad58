import { Anchoring } from '../evidence/Anchoring';
import { ActivityReader } from '../recording/ActivityReader';
import { LeaseStore } from '../runner/LeaseStore';
import { Meters } from '../runner/Meters';
import { RunnerPool } from '../runner/RunnerPool';
import { Indexer } from '../search/Indexer';
import { leaseMs } from '../sweep';
import type { Foundation } from './foundation';
import type { Services } from './services';

export type Runners = ReturnType<typeof buildRunners>;

/** What runs a session, and what follows from its seal. */
export function buildRunners({ metrics }: Services, foundation: Foundation) {
  const anchoring = new Anchoring(foundation);
  const activity = new ActivityReader(foundation);
  const indexer = new Indexer({ ...foundation, activity });
  const lengthMs = leaseMs(foundation.settings.clocks);
  const leases = new LeaseStore({ ...foundation, lengthMs });
  const meters = new Meters(metrics);
  const ports = { ...foundation, anchoring, indexer, meters };
  const runners = new RunnerPool({ leases, ports });
  return { anchoring, activity, indexer, leases, runners };
}
