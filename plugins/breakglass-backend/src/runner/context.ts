import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Clock } from '../clock';
import type { Clusters } from '../cluster/Clusters';
import type { DbMutex } from '../database/DbMutex';
import type { Anchoring } from '../evidence/Anchoring';
import type { Recorder } from '../recording/Recorder';
import type { Indexer } from '../search/Indexer';
import type { StartedSession } from '../sessions/record';
import type { Settings } from '../settings';
import type { Relay } from '../terminal/Relay';
import type { Typists } from '../Typists';
import type { Keys } from './Keys';
import type { Lease } from './Lease';
import type { Meters } from './Meters';

/** What a running session reaches the world through. */
export interface Ports {
  settings: Settings;
  clock: Clock;
  logger: LoggerService;
  clusters: Clusters;
  recorder: Recorder;
  anchoring: Anchoring;
  indexer: Indexer;
  mutex: DbMutex;
  typists: Typists;
  meters: Meters;
}

/** What each phase is given. */
export interface PhaseContext {
  /** The row as it was when the phase began. */
  session: StartedSession;
  lease: Lease;
  keys: Keys;
  ports: Ports;
  /** Aborted when the row has moved on, or the runner is to stop. */
  signal: AbortSignal;
  relay(): Promise<Relay>;
  closeRelay(): void;
  onHeaderStored(): void;
  /** If the journal has failed, makes that the reason for the end. */
  saveJournalFailure(): Promise<void>;
}
