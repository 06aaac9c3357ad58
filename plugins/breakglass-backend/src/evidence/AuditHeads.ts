import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  auditHeadFile,
  auditHeadFormat,
  type AuditHead,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { whyNoAnchor, type Anchor } from '../anchor/Anchor';
import type { AuditChain } from '../audit/AuditChain';
import type { Shipper } from '../audit/Shipper';
import type { Documents } from '../bucket/Documents';
import { iso, seconds, type Clock } from '../clock';
import { JobQueue } from '../database/JobQueue';
import type { Recorder } from '../recording/Recorder';
import type { Settings } from '../settings';
import { anchorObject } from './anchorObject';
import { AuditHeadStore } from './AuditHeadStore';

interface AuditHeadsDeps {
  db: Knex;
  chain: AuditChain;
  /** Of the chain to the bucket, if there is one. */
  shipper: Shipper | undefined;
  anchor: Anchor;
  documents: Documents;
  recorder: Recorder;
  settings: Settings;
  clock: Clock;
  logger: LoggerService;
}

/** Anchors the audit chain's newest event from time to time, which vouches for all before it. */
export class AuditHeads {
  private readonly store: AuditHeadStore;
  private readonly jobs: JobQueue;

  constructor(private readonly deps: AuditHeadsDeps) {
    const { db, clock, logger } = deps;
    this.store = new AuditHeadStore(db);
    this.jobs = new JobQueue({
      db,
      clock,
      logger,
      kind: 'anchor the audit chain',
      longestWait: 15 * seconds,
      work: ({ key }) => this.anchorHead(Number(key)),
    });
  }

  async anchorDue(): Promise<void> {
    const { settings, clock } = this.deps;
    if (whyNoAnchor(settings) || !settings.recordings) return;
    const last = await this.store.newest();
    if (!last || clock() >= last.madeAt + settings.clocks.auditHead)
      await this.make();
    await this.jobs.runDue();
  }

  /** For an export. Where it cannot be done, the export's last events are simply not vouched for. */
  async anchorNow(): Promise<void> {
    if (whyNoAnchor(this.deps.settings)) return;
    await this.make()
      .then(seq => (seq ? this.anchorHead(seq) : undefined))
      .catch(() => {});
  }

  async newestAnchored(): Promise<{ seq: number; at: string } | undefined> {
    const head = await this.store.newestAnchored();
    return head && { seq: head.seq, at: iso(head.madeAt) };
  }

  /** The first anchored head that vouches for this event. */
  async covering(seq: number): Promise<number | undefined> {
    return (await this.store.covering(seq))?.seq;
  }

  async between(
    first: number,
    last: number,
  ): Promise<{ seq: number; sha256: string }[]> {
    const heads = await this.store.anchoredBetween(first, last);
    return heads.map(({ seq, stored }) => ({ seq, sha256: stored.sha256 }));
  }

  /** Answers the event that the newest head names. */
  private async make(): Promise<number | undefined> {
    const { chain, shipper, recorder, documents, clock } = this.deps;
    await chain.link();
    const newest = await chain.newest();
    if (!newest) return undefined;
    const { seq } = newest;
    if (await this.store.get(seq)) return seq;

    const bucket = recorder.assertConfigured();
    // First, or the bucket would hold a head without its events, which reads as a cut tail.
    await shipper?.ship();
    // Nothing in it depends on who makes it or when, so two backends that race store the same file.
    const head: AuditHead = { format: auditHeadFormat, version: 1, ...newest };
    const name = { bucket: bucket.name, key: auditHeadFile(seq) };
    const stored = await documents.put(bucket, name, head);
    await this.store.add(
      { seq, bucket: bucket.name, stored, madeAt: clock() },
      trx => this.jobs.add(trx, String(seq)),
    );
    return seq;
  }

  private async anchorHead(seq: number): Promise<void> {
    const head = await this.store.get(seq);
    if (!head || head.anchored) return;
    const name = { bucket: head.bucket, key: auditHeadFile(seq) };
    await anchorObject(this.deps, name, head.stored);
    await this.store.markAnchored(seq);
  }
}
