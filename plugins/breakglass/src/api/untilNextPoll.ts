/** Pages that poll at the same moments by the clock are all answered from one read, whenever they were opened. */
export function untilNextPoll(everyMs: number): number {
  return everyMs - (Date.now() % everyMs);
}
