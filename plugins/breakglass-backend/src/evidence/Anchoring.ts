import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  manifestFile,
  messageOf,
  recordingFile,
  sessionFile,
  type SignedManifest,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { whyNoAnchor, type Anchor } from '../anchor/Anchor';
import type { Documents } from '../bucket/Documents';
import { seconds, type Clock } from '../clock';
import { JobQueue } from '../database/JobQueue';
import type { Recorder } from '../recording/Recorder';
import type { SessionRecord } from '../sessions/record';
import { isExpired } from '../sessions/retention';
import { sealedOf, type Sealed } from '../sessions/sealed';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import { anchorObject } from './anchorObject';

export function whyNotAnchored(
  { anchorProblem }: Pick<SessionRecord, 'anchorProblem'>,
  settings: Settings,
): string {
  return whyNoAnchor(settings) ?? anchorProblem ?? 'It is about to be.';
}

interface AnchoringDeps {
  db: Knex;
  store: SessionStore;
  anchor: Anchor;
  documents: Documents;
  recorder: Recorder;
  settings: Settings;
  clock: Clock;
  logger: LoggerService;
}

/** Anchors each session's recording and manifest, as soon after the seal as the log and the store allow. */
export class Anchoring {
  /** By session id. */
  readonly jobs: JobQueue;

  constructor(private readonly deps: AnchoringDeps) {
    const { db, clock, logger } = deps;
    this.jobs = new JobQueue({
      db,
      clock,
      logger,
      kind: 'anchor',
      longestWait: 15 * seconds,
      work: ({ key }) => this.anchorSession(key),
    });
  }

  async anchorDue(): Promise<void> {
    if (!whyNoAnchor(this.deps.settings)) await this.jobs.runDue();
  }

  async signedManifest({ sealed, manifest }: Sealed): Promise<SignedManifest> {
    const { anchor, documents } = this.deps;
    return {
      manifest: await documents.get(manifest.sha256),
      manifestBundle: await anchor.bundle(manifest.sha256),
      recordingBundle: await anchor.bundle(sealed.sha256),
    };
  }

  private async anchorSession(id: string): Promise<void> {
    const { store, settings, clock } = this.deps;
    const session = await store.get(id);
    if (isExpired(session, settings, clock())) {
      await store.note(id, { anchorProblem: 'It expired first.' });
      return;
    }
    const { bucket, sealed, manifest } = sealedOf(session, settings);
    const named = (file: string) => ({ bucket, key: sessionFile(id, file) });
    try {
      await anchorObject(this.deps, named(recordingFile), sealed);
      await anchorObject(this.deps, named(manifestFile), manifest);
    } catch (error) {
      await store.note(id, { anchorProblem: messageOf(error) });
      throw error;
    }
    await store.amend(id, 'anchor', {
      onlyIf: { anchoredAt: null },
      changes: { anchoredAt: clock(), anchorProblem: null },
    });
  }
}
