import {
  BreakglassError,
  isSensitive,
  type Command,
  type Commands,
  type Quarantine,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { setImmediate } from 'node:timers/promises';
import type { AuditEvent, Follower } from '../audit/AuditLog';
import { hours, iso } from '../clock';
import { transaction } from '../database';
import {
  passagesAtOnce,
  type Passage,
  type SearchIndex,
} from '../recording/SearchIndex';
import { passagesOf } from '../recording/terms';
import type { Block } from '../recording/Transcriber';
import { TranscriptError } from '../recording/Transcripts';
import type { SessionRecord } from '../sessions/record';
import { isExpired, retentionMs } from '../sessions/retention';
import type { Person } from '../targets/Directory';
import { Chores } from './Chores';
import type { EvidencePorts } from './ports';
import { sealedOf, type Sealed } from '../sessions/sealed';

const mostCommands = 10_000;
/** For a recording that cannot be read as text. Once may be the fault of a busy machine. */
const mostAttempts = 3;

/** A long one comes in pieces, so that its end is found too. */
const commandsOf = ({ seconds, command = '' }: Block): Command[] =>
  passagesOf(command).map(text => ({ seconds, text }));

/** Keeps the search index to what each recording allows: all of it, its commands, or nothing. */
export class Indexing implements Follower {
  private readonly chores: Chores;

  constructor(
    private readonly ports: EvidencePorts,
    private readonly index: SearchIndex,
  ) {
    this.chores = new Chores(ports.db, ports.logger, ports.clock, {
      name: 'index',
      longestWait: 1 * hours,
      work: (id, keep, failures) =>
        this.reindex(id, keep).catch(error => this.giveUp(id, error, failures)),
    });
  }

  async within({ type, sessionId }: AuditEvent, trx: Knex): Promise<void> {
    if (type === 'seal' || type === 'quarantine')
      await this.chores.add(trx, sessionId!);
  }

  committed({ type }: AuditEvent): void {
    if (type === 'seal') void this.chores.doDue();
  }

  async indexDue(): Promise<void> {
    const { store, settings, clock } = this.ports;
    if (!settings.recordings) return;
    for (const id of await store.stillIndexed(
      clock() - retentionMs(settings),
    )) {
      await this.index.drop(id);
      await store.note(id, { indexed: null });
    }
    await this.chores.doDue();
  }

  async quarantine(
    admin: Person,
    { id, bucket, sealed }: SessionRecord,
    { reason }: Quarantine,
  ): Promise<SessionRecord> {
    const { store, clock } = this.ports;
    const refuse = (why: string) => new BreakglassError('wrong-state', why);
    if (!bucket && !sealed)
      throw refuse('This session has no recording to quarantine.');
    const quarantined = await store.amend(id, 'quarantine', {
      actor: admin.ref,
      onlyIf: row => row.whereNull('quarantine'),
      changes: {
        quarantine: { by: admin.ref, at: iso(clock()), reason },
        indexed: null,
      },
      details: { reason },
    });
    if (!quarantined) throw refuse('This recording is already quarantined.');
    await this.index.drop(id);
    return quarantined;
  }

  async commands(session: SessionRecord, sealed: Sealed): Promise<Commands> {
    const items = session.indexed
      ? await this.index.commands(session.id)
      : await this.readCommands(sealed);
    return {
      items: items.slice(0, mostCommands),
      truncated: items.length > mostCommands || session.indexed === 'failed',
    };
  }

  private async readCommands(sealed: Sealed): Promise<Command[]> {
    const commands: Command[] = [];
    for await (const blocks of this.ports.recorder.transcribe(sealed)) {
      for (const command of blocks.flatMap(commandsOf)) commands.push(command);
      if (commands.length > mostCommands) break;
    }
    return commands;
  }

  /** An outage is cheap to wait out, and is rethrown for as long as it lasts. */
  private async giveUp(
    id: string,
    error: unknown,
    failures: number,
  ): Promise<void> {
    if (!(error instanceof TranscriptError) || failures + 1 < mostAttempts)
      throw error;
    const { store, logger } = this.ports;
    logger.warn(
      `The recording of ${id} cannot be read as text, so it is not indexed in full.`,
    );
    await store.note(id, { indexed: 'failed' }, row =>
      row.whereNull('quarantine'),
    );
  }

  private async reindex(
    id: string,
    keep: (trx: Knex) => Promise<void>,
  ): Promise<void> {
    const { db, store, recorder, settings, clock } = this.ports;
    const session = await store.get(id);
    await this.index.drop(id);
    if (session.quarantine || isExpired(session, settings, clock())) return;

    const queued: Passage[] = [];
    const write = async (least: number) => {
      while (queued.length >= least) {
        // With the claim, which a quarantine takes away: nothing is added after one.
        await transaction(db, async trx => {
          await keep(trx);
          await this.index.add(trx, session, queued.splice(0, passagesAtOnce));
        });
        await setImmediate();
      }
    };

    let indexed: SessionRecord['indexed'] = isSensitive(session)
      ? 'commands'
      : 'all';
    let room = settings.limits.indexBytes;
    let commands = 0;
    for await (const blocks of recorder.transcribe(
      sealedOf(session, settings),
    )) {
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
    await store.note(id, { indexed }, row => row.whereNull('quarantine'));
  }
}
