import type { EndReason } from '@tower/plugin-breakglass-common/internal';
import { minutes, seconds } from '../clock';
import type { Clocks } from '../settings';
import type { Warnings } from '../terminal/Relay';

/** Kept free before the grant expires, because the cleanup needs the grant. */
const cleanupTime = 60 * seconds;
const idleWarning = (clocks: Clocks) => Math.min(60 * seconds, clocks.idle / 2);

/** The times that Start fixes. */
export function timesFrom(
  startedAt: number,
  sessionMinutes: number,
  clocks: Clocks,
) {
  const endsAt = startedAt + Math.min(sessionMinutes * minutes, clocks.session);
  // The grant's label counts whole minutes.
  const expiresAt =
    startedAt +
    (sessionMinutes + Math.ceil(clocks.grantMargin / minutes)) * minutes;
  // The grant outlasts the minutes that were asked for, which `clocks.session` may have cut short.
  const latestEnd =
    Math.min(expiresAt, endsAt + clocks.grantMargin) - cleanupTime;
  return {
    startedAt,
    endsAt,
    expiresAt,
    extendsTo: latestEnd > endsAt ? latestEnd : undefined,
  };
}

export interface Usage {
  endsAt: number;
  lastInputAt: number;
  /** When the shell was last out of reach, and so took no keys. */
  unreachableAt: number;
  detachedAt: number | undefined;
  recordedBytes: number;
}

/** A whole warning follows any outage. */
const idleAt = ({ lastInputAt, unreachableAt }: Usage, clocks: Clocks) =>
  Math.max(lastInputAt + clocks.idle, unreachableAt + idleWarning(clocks));

export function dueEnd(
  now: number,
  usage: Usage,
  clocks: Clocks,
  mostBytes: number,
): EndReason | undefined {
  if (now >= usage.endsAt) return 'expired';
  if (usage.recordedBytes >= mostBytes) return 'recording-limit';
  if (now >= (usage.detachedAt ?? Infinity) + clocks.disconnect)
    return 'disconnected';
  if (now >= idleAt(usage, clocks)) return 'idle';
  return undefined;
}

export const isNear = (amount: number, limit: number) =>
  amount >= 0.8 * limit || undefined;

export function dueWarnings(
  now: number,
  usage: Usage,
  clocks: Clocks,
  mostBytes: number,
): Warnings {
  const idleLeft = idleAt(usage, clocks) - now;
  return {
    idleSecondsLeft:
      idleLeft <= idleWarning(clocks)
        ? Math.ceil(idleLeft / seconds)
        : undefined,
    recordingNearlyFull: isNear(usage.recordedBytes, mostBytes),
  };
}
