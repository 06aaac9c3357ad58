import { transfers, type Terms, type Via } from './request';
import type { EndReason } from './session';

/** One thing that a session can or cannot do. The form and the shell's greeting show the same words. */
export interface TermDescription {
  topic: 'Pod' | 'Files' | 'Processes' | 'Network' | 'Transfers' | 'Log';
  /** True where the choice opens more than the default does. */
  opens: boolean;
  text: string;
  /** How to get more. It is for the requester alone. */
  hint?: string;
}

export function describeTerms(terms: Terms): TermDescription[] {
  return [
    {
      topic: 'Pod',
      opens: terms.mode === 'live' || !terms.hold,
      text: describePod(terms),
    },
    {
      topic: 'Files',
      opens: terms.volumeAccess,
      text: terms.volumeAccess
        ? `The app's volumes are under /mnt/app, read-only, with every key of its mounted Secrets.${terms.processAccess ? '' : describeUser(terms)}`
        : "The app's volumes are not mounted.",
      hint: terms.volumeAccess
        ? undefined
        : 'Ask for volume access to read them.',
    },
    {
      topic: 'Processes',
      opens: terms.processAccess,
      ...describeProcesses(terms),
    },
    {
      topic: 'Network',
      opens: terms.network !== 'none' || terms.destinations.length > 0,
      ...describeNetwork(terms),
    },
    {
      topic: 'Transfers',
      opens: transfers(terms),
      ...describeTransfers(terms),
    },
    {
      topic: 'Log',
      opens: false,
      text: "The container's log is on the session's page, for the requester.",
    },
  ];
}

function describePod({
  mode,
  hold,
  restart,
  processAccess,
  processControl,
}: Terms): string {
  if (mode === 'live') {
    if (!restart)
      return 'The running pod, which keeps the stopped debug container afterwards.';
    const replaced =
      'The running pod, which is evicted and replaced afterwards, unless a disruption budget forbids that or it is otherwise unsafe.';
    return processControl
      ? replaced
      : `${replaced} It is also kept if the session times out or loses its terminal, once the shell has stopped.`;
  }
  if (hold && !processAccess)
    return 'A copy that no Service selects, with only the shell in it. It is deleted afterwards.';
  return hold
    ? 'A copy that no Service selects, with the app held asleep. It is deleted afterwards.'
    : 'A copy that no Service selects, in which the app runs with its real credentials. The app can reach whatever a pod can, unless the cluster enforces a network policy on copies. It is deleted afterwards.';
}

type Wording = Pick<TermDescription, 'text' | 'hint'>;

function describeUser({ runAs }: Terms): string {
  return runAs ? ` The shell runs as ${runAs}.` : '';
}

function describeProcesses(terms: Terms): Wording {
  const { processAccess, processControl, hold } = terms;
  if (!processAccess)
    return {
      text: "The app's processes are hidden.",
      hint: 'Ask for process access to see them.',
    };
  if (hold) {
    const held = `The shell reads the held app's environment and files, and can run its programs under these same terms.${describeUser(terms)}`;
    return processControl
      ? { text: `${held} Both can write to the copy's own files.` }
      : {
          text: held,
          hint: "Ask for process control to let them write to the copy's own files.",
        };
  }
  const reads =
    "reads the app's processes, with their environment, files and any service account token";
  return processControl
    ? {
        text: `The shell can act as the app. It ${reads}. It can also signal or kill the app, use its Unix sockets, and change its files and memory, and through those use its network.${describeUser(terms)}`,
      }
    : {
        text: `The shell ${reads}. It cannot change them, signal them or use their Unix sockets.${describeUser(terms)}`,
        hint: 'Ask for process control to do that.',
      };
}

function describeNetwork({ mode, network, destinations }: Terms): Wording {
  const caveat = 'Read-only is about files: with a password, psql can write.';
  if (destinations.length > 0) {
    const profile =
      mode === 'copy' && network !== 'none'
        ? ` The copy has the ${network} egress profile.`
        : '';
    return {
      text: `The shell reaches only ${listed(destinations)}, if the cluster's network policies let it.${profile} ${caveat}`,
    };
  }
  if (network === 'none') {
    const more = mode === 'live' ? "the pod's network" : 'an egress profile';
    return {
      text: 'The shell has none.',
      hint: `Ask for destinations, or ${more}, to use curl, dig, psql or redis-cli.`,
    };
  }
  const reach =
    network === 'pod'
      ? 'Whatever the pod can reach.'
      : `The ${network} egress profile, if the cluster enforces network policies; otherwise whatever a pod can reach.`;
  return {
    text: `${reach} ${caveat}`,
  };
}

function describeTransfers({ downloads, forwarding }: Terms): Wording {
  const opened = [
    downloads &&
      'Any file that the shell can read may be downloaded. Its path, size and hash are recorded, but not its content.',
    forwarding &&
      "The destinations may be opened from the requester's own machine. What passes is counted, but not recorded.",
  ].filter(Boolean);
  return opened.length > 0
    ? { text: opened.join(' ') }
    : {
        text: 'No file is downloaded, and no port is forwarded.',
        hint: 'Ask for downloads to take a file.',
      };
}

/** Each completes "Asked". */
export const viaText: Record<Via, string> = {
  page: "on the portal's page",
  cli: 'from the command line',
  api: 'by a script, through the API',
  action: 'by an agent or another plugin, as an action',
};

export const endReasonText: Record<EndReason, string> = {
  ended: 'The requester ended the session.',
  terminated: 'An admin ended the session.',
  replaced: 'The requester went on in a new session.',
  locked: 'An admin locked this user, app or cluster.',
  'access-lost': 'The requester may no longer debug this app.',
  exited: 'The shell exited.',
  expired: 'The session ran out of time.',
  idle: 'Nothing was typed for too long.',
  disconnected: 'Nobody was connected for too long.',
  'recording-limit': 'The recording reached its size limit.',
  'activity-limit':
    'The record of programs and connections reached its limit of events.',
  'recording-failed':
    'The session could no longer be recorded, so it was stopped.',
  'output-cap':
    'The shell printed so much that more could have got the pod evicted, so it was stopped.',
  'pod-gone': 'The pod was deleted or evicted.',
  'container-restarted': "The app's container stopped or restarted.",
  'claim-needed': 'The copy held a volume that the app needed.',
  'shell-lost': 'The debug container stopped, or could no longer be reached.',
  'start-failed': 'The session could not start.',
};

export function listed(phrases: string[]): string {
  return new Intl.ListFormat('en').format(phrases);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} bytes`;
  if (bytes < 999_500) return `${Math.round(bytes / 1000)} kB`;
  return bytes < 999_950_000
    ? `${(bytes / 1e6).toFixed(1)} MB`
    : `${(bytes / 1e9).toFixed(2)} GB`;
}
