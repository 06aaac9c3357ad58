import type { Fence, Journal, Position } from '../recording/Journal';
import { Recording } from '../recording/Recording';

/** A real recording, on a database that keeps nothing and that the test can hang. */
export function memoryRecording(reached: Partial<Position> = {}) {
  let answer = Promise.resolve();
  const time = { elapsed: 0 };
  const database = {
    hang() {
      answer = new Promise(resolve => (database.recover = resolve));
    },
    recover() {},
  };
  const journal: Pick<Journal, 'appendBehind' | 'read'> = {
    appendBehind: () => () => answer,
    read: async (_direction, _offset, most) => Buffer.alloc(most),
  };
  const recording = new Recording(
    journal as Journal,
    {} as Fence,
    () => time.elapsed,
    {
      batches: 0,
      o: 0,
      i: 0,
      events: 0,
      records: 0,
      ms: 0,
      lastInputMs: 0,
      castBytes: 0,
      resizes: [],
      ...reached,
    },
  );
  return { recording, database, time };
}
