// The audit chain: lines of JSON, each holding the SHA-256 of the line before it.
import { z } from 'zod';
import { parseJson } from './checks';
import { sha256Hex } from './crypto';
import { sha256Schema } from './manifest';

export const auditHeadFormat = 'tower-breakglass/audit-head';

/** The `previous` of event 1. */
export const chainStart = '0'.repeat(64);

export const chainedEventSchema = z.object({
  seq: z.int().min(1),
  at: z.iso.datetime(),
  type: z.string(),
  actor: z.string().optional(),
  sessionId: z.string().optional(),
  details: z.record(z.string(), z.unknown()),
  previous: sha256Schema,
});
export type ChainedEvent = z.infer<typeof chainedEventSchema>;

/** Signed and anchored, it vouches for event `seq`, and through the chain for all before it. */
export const auditHeadSchema = z.object({
  format: z.literal(auditHeadFormat),
  version: z.literal(1),
  seq: z.int().min(1),
  /** Of that event's line, without its newline. */
  sha256: sha256Schema,
  at: z.iso.datetime(),
});
export type AuditHead = z.infer<typeof auditHeadSchema>;

/** Follows a chain line by line, and throws a sentence at the first fault. The heads' signatures must have been checked. */
export class ChainFollower {
  first: ChainedEvent | undefined;
  last: ChainedEvent | undefined;
  private lastHash = chainStart;
  private readonly heads = new Map<number, AuditHead[]>();

  constructor(heads: AuditHead[]) {
    for (const head of heads)
      this.heads.set(head.seq, [...(this.heads.get(head.seq) ?? []), head]);
  }

  follow(line: string): ChainedEvent {
    const { last } = this;
    const place = last ? `The line after event ${last.seq}` : 'The first line';
    const event = parseJson(place, chainedEventSchema, line);
    if (last && event.seq !== last.seq + 1)
      throw new Error(
        `Event ${last.seq} is followed by event ${event.seq}: events were removed or reordered.`,
      );
    // A quarter's export begins in the middle of the chain.
    if ((last || event.seq === 1) && event.previous !== this.lastHash)
      throw new Error(
        `Event ${event.seq} does not hold the hash of the line before it: one of the two was edited.`,
      );

    const before = last ? [] : (this.heads.get(event.seq - 1) ?? []);
    if (before.some(head => head.sha256 !== event.previous))
      throw new Error(
        `Event ${event.seq} does not follow the anchored head of event ${event.seq - 1}: the chain was rewritten.`,
      );

    this.first ??= event;
    this.last = event;
    this.lastHash = sha256Hex(line);
    for (const head of this.heads.get(event.seq) ?? []) {
      if (head.sha256 !== this.lastHash)
        throw new Error(
          `Event ${event.seq} is not the one that its anchored head names: it, or an event before it, was edited.`,
        );
    }
    return event;
  }

  finish(): void {
    const reached = this.last?.seq ?? 0;
    const beyond = [...this.heads.keys()].find(seq => seq > reached);
    if (beyond)
      throw new Error(
        `The chain ends at event ${reached}, and an anchored head names event ${beyond}: its tail was cut.`,
      );
  }
}
