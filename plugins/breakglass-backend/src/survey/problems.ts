import {
  approvalLevels,
  displayName,
  termsOf,
} from '@tower/plugin-breakglass-common/internal';
import {
  carriedLabels,
  needsProbe,
  planSession,
  targetOf,
  userOf,
  type LabelKeys,
  type ShellLimits,
  type Surroundings,
} from '@tower/plugin-breakglass-node/internal';
import type { Namespace, Pod } from '../cluster/Cluster';
import { summarize } from '../cluster/podStatus';
import type { App } from '../targets/Directory';

/** Labels and annotations that are half set, or have a value that means nothing. */
export function markProblems(
  { metadata }: Namespace,
  keys: LabelKeys,
): string[] {
  const { labels = {}, annotations = {} } = metadata ?? {};
  const marks = { ...annotations, ...labels };
  const set = [keys.app, keys.env, keys.tier, keys.approval, keys.owner].filter(
    key => key in marks,
  );
  const missing = [keys.app, keys.env].filter(key => !labels[key]);
  const unless = (key: string, known: readonly string[], effect: string) =>
    key in marks && !known.includes(marks[key])
      ? [`${key} is ${JSON.stringify(marks[key])}, which ${effect}.`]
      : [];
  return [
    ...(set.length > 0 && missing.length > 0
      ? [
          `Its labels are half set: it has ${set.join(' and ')}, but lacks the label ${missing.join(' and ')}. So it offers no session, and no-exec does not guard it.`,
        ]
      : []),
    ...unless(keys.tier, ['ground', 'flight'], 'counts as flight'),
    ...unless(keys.approval, approvalLevels, 'counts as cluster'),
    ...unless(keys.shared, ['true', 'false'], 'counts as false'),
  ];
}

export function ownerProblems(
  ref: string,
  app: App | undefined,
  pinnedOwner?: string,
): string[] {
  if (!app) return [`The catalog has no component ${displayName(ref)}.`];
  return pinnedOwner && !app.owners.includes(pinnedOwner)
    ? [
        `It pins the owner ${displayName(pinnedOwner)}, which does not own ${displayName(ref)} in the catalog. Only members of both count.`,
      ]
    : [];
}

const live = termsOf({ mode: 'live', processAccess: true });
const copy = termsOf({ mode: 'copy', hold: true, processAccess: true });

/** What would be refused on this pod's default container, or is sure to be unreadable. */
export function podProblems(
  pod: Pod,
  surroundings: Surroundings & { limits: ShellLimits },
): string[] {
  const [{ name }] = summarize(pod).containers;
  const target = targetOf(pod, name);
  const [ofLive, ofCopy] = [live, copy].map(terms =>
    planSession(pod, name, terms, surroundings),
  );
  const isSure =
    userOf(pod, target.container).uid === 0 || !needsProbe(target, live);
  return [
    ofLive.refusal,
    ofCopy.refusal,
    ...[
      ...(!ofLive.refusal && isSure && ofLive.whyHeldCopy
        ? [ofLive.whyHeldCopy]
        : []),
      ...carriedLabels(pod, copy, surroundings.copyLabels).notices,
    ].map(notice => `${target.name}: ${notice}`),
  ].filter(each => each !== undefined);
}
