import type { Knex } from 'knex';
import { seconds, type Clock } from '../clock';
import { reasonOf } from '../reasonOf';
import type { AuditChain } from './AuditChain';
import type { Destination } from './destinations';

interface ShipperDeps {
  db: Knex;
  chain: AuditChain;
  destination: Destination;
  clock: Clock;
}

/** Sends the audit chain to one destination, at least once and in order. */
export class Shipper {
  private restsUntil = 0;

  constructor(private readonly deps: ShipperDeps) {}

  /** For the sweep. It rests after a failure, so that a dead destination does not fill the log. */
  async shipIfRested(): Promise<void> {
    const { clock } = this.deps;
    if (clock() < this.restsUntil) return;
    await this.ship().catch(error => {
      this.restsUntil = clock() + 15 * seconds;
      throw error;
    });
  }

  /** The mark moves only after a batch is taken, and only forward. */
  async ship(): Promise<void> {
    const { db, chain, destination } = this.deps;
    const { name, batchSize, send } = destination;
    for (;;) {
      const events = await chain.after(await this.mark(), batchSize);
      if (events.length === 0) return;
      const [first, last] = [events[0].seq, events[events.length - 1].seq];
      await send({ first, last, events }).catch(error => {
        throw new Error(
          `The audit chain could not be shipped to the ${name}, and will be tried again: ${reasonOf(error)}`,
        );
      });
      await db('shipments')
        .insert({ destination: name, seq: last })
        .onConflict('destination')
        .merge()
        .where('shipments.seq', '<', last);
    }
  }

  /** The last event that the destination has taken. */
  async mark(): Promise<number> {
    const { db, destination } = this.deps;
    const row = await db('shipments')
      .where({ destination: destination.name })
      .first('seq');
    return row?.seq ?? 0;
  }
}
