import type { V1Container, V1VolumeMount } from '@kubernetes/client-node';
import type { Terms } from '@tower/plugin-breakglass-common/internal';
import { supervisorPath, terminationMessagePath } from '../image';
import { debugName, warrantFlag } from '../marks';
import { defaultShellLimits, type Bounds, type ShellLimits } from './bounds';
import { compact } from './fields';
import type { Surroundings } from './surroundings';
import type { Target } from './target';
import { lockedDown, shellUser } from './user';

export interface Launch extends Surroundings {
  sessionId: string;
  container: string;
  /** The effective terms, as `planSession` returned them. */
  terms: Terms;
  image: string;
  keyFingerprint: string;
  endsAt: Date;
  /** The grant's expiry, past which no extension reaches. */
  limit: Date;
  ttlMinutes: number;
  disconnectSeconds: number;
  /** What a probe found, as `uid:gid`. */
  foundUser?: string;
  /** At the `cluster` level. */
  warrant?: string;
  limits?: ShellLimits;
}

export const shellCommand = [supervisorPath, 'serve'];

const unixSeconds = (date: Date) => Math.floor(date.getTime() / 1000);

/** With no broker the terms would still be true: the container has limits of its own, and no app that it may not change. */
function isHeldByItsPod({ mode, hold, processAccess, processControl }: Terms) {
  return mode === 'copy' && (processControl || (hold && !processAccess));
}

function wayToApp({ spec, container }: Target, launch: Launch): string {
  const { mode, hold } = launch.terms;
  if (hold) return `held:${debugName(launch.sessionId)}`;
  return mode === 'copy' || spec.shareProcessNamespace
    ? `container:${container.name}`
    : 'pid:1';
}

/** The debug container, as far as it is the same in both modes. */
export function buildShell(
  target: Target,
  launch: Launch,
  {
    mounts,
    logCap,
    bounds,
  }: { mounts: V1VolumeMount[]; logCap?: number; bounds: Bounds },
): V1Container {
  const { terms, limits = defaultShellLimits } = launch;
  return compact({
    name: debugName(launch.sessionId),
    image: launch.image,
    imagePullPolicy: 'IfNotPresent',
    command: shellCommand,
    args: [
      `--key=${launch.keyFingerprint}`,
      `--ends-at=${unixSeconds(launch.endsAt)}`,
      `--limit=${unixSeconds(launch.limit)}`,
      `--disconnect=${launch.disconnectSeconds}`,
      `--network=${terms.network === 'none' ? 'none' : 'allow'}`,
      `--destinations=${terms.destinations.join(',')}`,
      `--process-control=${terms.processControl}`,
      `--downloads=${terms.downloads}`,
      `--forwarding=${terms.forwarding}`,
      `--fallback=${isHeldByItsPod(terms) ? 'allow' : 'none'}`,
      `--memory=${bounds.memory}`,
      `--scratch=${bounds.scratch}`,
      `--processes=${limits.processes}`,
      `--connections=${limits.connections}`,
      `--download-bytes=${limits.downloadBytes}`,
      `--download-files=${limits.downloadFiles}`,
      `--activity-cap=${limits.activityEvents}`,
      `--event-size=${limits.activityEventBytes}`,
      ...(terms.processAccess ? [`--app=${wayToApp(target, launch)}`] : []),
      ...(logCap === undefined ? [] : [`--log-cap=${logCap}`]),
      ...(launch.warrant ? [warrantFlag + launch.warrant] : []),
    ],
    stdin: true,
    stdinOnce: false,
    tty: false,
    terminationMessagePath,
    securityContext: lockedDown(shellUser(target, terms, launch)),
    volumeMounts: terms.volumeAccess ? mounts : [],
  });
}
