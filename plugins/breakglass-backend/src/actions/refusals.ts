import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';

export function wrongState(
  { state }: SessionRecord,
  verb: string,
): BreakglassError {
  const hints: Partial<Record<typeof state, string>> = {
    unproved: ": it waits for its requester's sign-in, with a second factor",
    requested: ': it waits for approval',
  };
  const hint = hints[state] ?? '';
  return new BreakglassError(
    'wrong-state',
    `You cannot ${verb} this session now. It is ${state}${hint}.`,
  );
}

/** For a transition that the store did not make: throws why it was too early or too late. */
export async function refuseAsUntimely(
  store: SessionStore,
  { id }: SessionRecord,
  verb: string,
  now: number,
): Promise<never> {
  // The sweep may not have seen a lapse yet.
  await store.lapseDue(now);
  throw wrongState(await store.get(id), verb);
}
