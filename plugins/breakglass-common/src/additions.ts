import type { Terms } from './request';

interface Asked extends Terms {
  pod: string;
  container: string;
  /** The form knows none of these three. */
  podUid?: string;
  image?: string;
  sources?: string[];
}

const switches = {
  volumeAccess: 'volume access',
  processAccess: 'process access',
  processControl: 'process control',
  downloads: 'downloads',
  forwarding: 'forwarding',
} as const;

/** What a request asks for beyond the session that it replaces, each in a few words. Its time is always new. */
export function additionsOf(before: Asked, next: Asked): string[] {
  const named = Object.keys(switches) as (keyof typeof switches)[];
  return [
    ...ofAnotherPod(before, next),
    next.container !== before.container && `the container ${next.container}`,
    ...ofPod(before, next),
    restartsAtHandOver(before, next) &&
      `a restart of ${before.pod}, which had process control`,
    ...named.map(term => next[term] && !before[term] && switches[term]),
    before.runAs !== next.runAs && ofUser(before, next),
    ...ofNetwork(before, next),
    `${next.minutes} minutes from its start`,
  ].filter(addition => typeof addition === 'string');
}

const isSamePod = (before: Asked, next: Asked) =>
  before.pod === next.pod && before.podUid === next.podUid;

function ofAnotherPod(before: Asked, next: Asked) {
  const image = next.image !== before.image && next.image;
  if (isSamePod(before, next)) return [image && `the image ${image}`];
  const more = (next.sources ?? []).filter(
    source => !before.sources?.includes(source),
  );
  return [
    `the ${next.pod === before.pod ? 'new ' : ''}pod ${next.pod}`,
    image && `the image ${image}`,
    more.length > 0 &&
      `more to read (${more[0]}${more.length > 1 ? `, and ${more.length - 1} more` : ''})`,
  ];
}

function restartsAtHandOver(before: Asked, next: Asked): boolean {
  const staysInPod = next.mode === 'live' && isSamePod(before, next);
  return before.restart && before.processControl && !staysInPod;
}

function ofPod(before: Terms, next: Terms) {
  if (next.mode === 'copy') {
    const ranInCopy = before.mode === 'copy' && !before.hold;
    return [
      before.mode === 'live' && 'a copy of the pod',
      !next.hold && !ranInCopy && 'the app running in the copy',
    ];
  }
  return [
    before.mode === 'copy' && 'a live shell in the pod',
    next.restart && !before.restart && 'a restart of the pod afterwards',
    !next.restart && before.restart && 'no restart of the pod afterwards',
  ];
}

function ofUser(before: Terms, next: Terms): string | false {
  if (next.runAs) return `the user ${next.runAs}`;
  return (
    (next.processAccess || next.volumeAccess) &&
    before.runAs !== undefined &&
    "the app's own user"
  );
}

function ofNetwork(before: Terms, next: Terms) {
  // Destinations narrow a network, so to drop them all opens the whole of it.
  const losesNarrowing =
    before.destinations.length > 0 && next.destinations.length === 0;
  const isWider =
    next.network !== 'none' &&
    (next.network !== before.network || losesNarrowing);
  return [
    isWider &&
      (next.network === 'pod'
        ? "the pod's network"
        : `the ${next.network} egress profile`),
    ...next.destinations
      .filter(destination => !before.destinations.includes(destination))
      .map(destination => `the destination ${destination}`),
  ];
}
