import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  isSensitive,
  type Command,
  type Commands,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { hours, type Clock } from '../clock';
import { transaction } from '../database/connection';
import { JobQueue, type Job } from '../database/JobQueue';
import type { ActivityReader } from '../recording/ActivityReader';
import type { Recorder } from '../recording/Recorder';
import type { Block } from '../recording/Transcriber';
import { TranscriptError } from '../recording/Transcripts';
import { atMost, isSet } from '../sessions/conditions';
import type { SessionRecord } from '../sessions/record';
import { isExpired, retentionMs } from '../sessions/retention';
import { sealedOf, type Sealed } from '../sessions/sealed';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import type { Typists } from '../Typists';
import { activityPassages } from './activityPassages';
import { passagesAtOnce, type Passage, type SearchIndex } from './SearchIndex';
import { passagesOf } from './tokens';

const mostCommands = 10_000;
/** For a recording that cannot be read as text. Once may be the fault of a busy machine. */
const mostAttempts = 3;

/** A long one comes in pieces, so that its end is found too. */
const commandsOf = ({ seconds, command = '' }: Block): Command[] =>
  passagesOf(command).map(text => ({ seconds, text }));

interface IndexerDeps {
  db: Knex;
  store: SessionStore;
  index: SearchIndex;
  recorder: Recorder;
  activity: ActivityReader;
  typists: Typists;
  settings: Settings;
  clock: Clock;
  logger: LoggerService;
}

/** Keeps the search index to what each recording allows: all of it, its commands, or nothing. */
export class Indexer {
  /** By session id. */
  readonly jobs: JobQueue;

  constructor(private readonly deps: IndexerDeps) {
    const { db, clock, logger } = deps;
    this.jobs = new JobQueue({
      db,
      clock,
      logger,
      kind: 'index',
      longestWait: 1 * hours,
      work: job => this.reindex(job).catch(error => this.giveUp(job, error)),
    });
  }

  async indexDue(): Promise<void> {
    const { store, index, settings, clock } = this.deps;
    if (!settings.recordings) return;
    const expired = {
      indexed: isSet,
      endedAt: atMost(clock() - retentionMs(settings)),
    };
    for (const { id } of await store.statuses(expired, 100)) {
      await index.drop(id);
      await store.note(id, { indexed: null });
    }
    await this.jobs.runDue();
  }

  async commands(session: SessionRecord, sealed: Sealed): Promise<Commands> {
    const items = session.indexed
      ? await this.deps.index.commands(session.id)
      : await this.readCommands(sealed);
    return {
      items: items.slice(0, mostCommands),
      truncated: items.length > mostCommands || session.indexed === 'failed',
    };
  }

  private async readCommands(sealed: Sealed): Promise<Command[]> {
    const commands: Command[] = [];
    for await (const blocks of this.deps.recorder.transcribe(sealed)) {
      for (const command of blocks.flatMap(commandsOf)) commands.push(command);
      if (commands.length > mostCommands) break;
    }
    return commands;
  }

  /** An outage is cheap to wait out, and is rethrown for as long as it lasts. */
  private async giveUp(
    { key: id, failures }: Job<void>,
    error: unknown,
  ): Promise<void> {
    if (!(error instanceof TranscriptError) || failures + 1 < mostAttempts)
      throw error;
    const { store, logger } = this.deps;
    logger.warn(
      `The recording of ${id} cannot be read as text, so it is not indexed in full.`,
    );
    await store.note(id, { indexed: 'failed' }, { quarantine: null });
  }

  private async reindex({ key: id, keepClaim }: Job<void>): Promise<void> {
    const { db, store, index, recorder, activity, settings, clock } = this.deps;
    const session = await store.get(id);
    await index.drop(id);
    if (session.quarantine || isExpired(session, settings, clock())) return;

    const queued: Passage[] = [];
    const rest = this.deps.typists.rests();
    const write = async (least: number) => {
      while (queued.length >= least) {
        // With the claim, which a quarantine takes away: nothing is added after one.
        await transaction(db, async trx => {
          await keepClaim(trx);
          await index.add(trx, session, queued.splice(0, passagesAtOnce));
        });
        await rest();
      }
    };

    const sealed = sealedOf(session, settings);
    const sensitive = isSensitive(session);
    let room = settings.limits.indexBytes;
    // First, so that a terminal which cannot be read as text hides no program.
    const events = activity.events(sealed);
    for await (const passage of activityPassages(events, { sensitive, room })) {
      queued.push(passage);
      await write(passagesAtOnce);
    }
    await write(1);

    let indexed: SessionRecord['indexed'] = sensitive ? 'commands' : 'all';
    let commands = 0;
    for await (const blocks of recorder.transcribe(sealed)) {
      for (const block of blocks) {
        // One more than a list holds, which tells that it is cut short.
        if (block.command && commands <= mostCommands) {
          for (const command of commandsOf(block)) {
            queued.push({ kind: 'command', ...command });
            commands++;
          }
          continue;
        }
        for (const text of indexed === 'all' ? passagesOf(block.text) : []) {
          room -= Buffer.byteLength(text);
          if (room < 0) indexed = 'partial';
          else queued.push({ kind: 'output', seconds: block.seconds, text });
        }
      }
      await write(passagesAtOnce);
    }
    await write(1);
    await store.note(id, { indexed }, { quarantine: null });
  }
}
