import type { SchedulerService } from '@backstage/backend-plugin-api';
import type { Clocks } from './settings';

/** A lease and the wait for the next sweep, together, fit in the takeover clock. */
export const leaseMs = (clocks: Clocks) =>
  Math.round((clocks.takeover * 2) / 3);
const sweepMs = (clocks: Clocks) => Math.round(clocks.takeover / 7);

/** Finds the work that nobody is doing. Every backend sweeps; conditional updates pick the winner. */
export async function scheduleSweep(
  scheduler: SchedulerService,
  clocks: Clocks,
  tasks: Record<string, () => Promise<void> | undefined>,
): Promise<void> {
  // A task each, so that one that fails or hangs holds up no other.
  for (const [name, fn] of Object.entries(tasks)) {
    await scheduler.scheduleTask({
      id: `breakglass-${name}`,
      scope: 'local',
      frequency: { milliseconds: sweepMs(clocks) },
      timeout: { minutes: 1 },
      fn,
    });
  }
}
