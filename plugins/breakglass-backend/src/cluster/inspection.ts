import {
  describeDrift,
  describeNoExec,
  findPolicyDrift,
  findRoleDrift,
  findStrayBindings,
  readNoExecOptions,
  type ReadObject,
} from '@tower/plugin-breakglass-node/internal';
import { createHash } from 'node:crypto';
import type { Settings } from '../settings';
import type { Cluster } from './Cluster';
import { isForbidden } from './ClusterError';
import { fingerprintOf, isOutgoing, type Outgoing } from './outgoing';
import { installationOf, outgoingOf } from './policies';

/** How a cluster differs from what `breakglass manifests` renders. */
export interface Inspection {
  problems: string[];
  /** Changes when a drifted object changes again, even if its problem reads the same. */
  digest?: string;
  /** Who may still exec on Flight. Absent while that cannot be told. */
  exemptions?: string;
  /** While the policies are as rendered: the setting by which a later backend would accept them. */
  asOutgoing?: Required<Outgoing>;
}

const mostProblems = 50;

/** Keeps an audit event short: the first problems, and then a count of the rest. */
export function capProblems(problems: string[]): string[] {
  const hidden = problems.length - mostProblems;
  return hidden > 0
    ? [...problems.slice(0, mostProblems), `and ${hidden} more`]
    : problems;
}

export async function inspectInstallation(
  cluster: Cluster,
  settings: Settings,
): Promise<Inspection> {
  const contents = new Map<string, object>();
  // Each object is read once, so that the fingerprint is of the very policies that were compared.
  const reads = new Map<string, ReturnType<ReadObject>>();
  // Such as one that only a new release has. It must not hide a change to the others.
  const unreadable = new Set<string>();
  const read: ReadObject = async ref => {
    const key = `${ref.kind} ${ref.name}`;
    const asUnreadable = (error: unknown) => {
      if (!isForbidden(error)) throw error;
      unreadable.add(key);
      return undefined;
    };
    if (!reads.has(key))
      reads.set(key, cluster.object(ref).catch(asUnreadable));
    const object = await reads.get(key);
    contents.set(key, { ...object, metadata: null, status: null });
    return object;
  };
  try {
    const expected = await installationOf(cluster, settings);
    const bindings = await cluster.bindings();
    for (const { metadata, subjects } of bindings)
      contents.set(
        `subjects ${[metadata?.namespace ?? [], metadata?.name].flat().join('/')}`,
        { subjects },
      );
    const outgoing = outgoingOf(cluster, settings);
    const isAccepted = outgoing && (await isOutgoing(read, expected, outgoing));
    const policyDrift = await findPolicyDrift(read, expected);
    const drift = [
      ...(isAccepted ? [] : policyDrift),
      ...(await findRoleDrift(read, expected)),
      ...findStrayBindings(bindings, expected),
    ];
    const problems = drift.map(each =>
      describeDrift(
        unreadable.has(`${each.kind} ${each.name}`)
          ? { ...each, problem: 'may not be read by break-glass' }
          : each,
      ),
    );
    const drifted = drift.map(
      ({ kind, name }) =>
        contents.get(`${kind} ${name}`) ?? contents.get(`subjects ${name}`),
    );
    return {
      problems: capProblems(problems),
      digest: createHash('sha256')
        .update(JSON.stringify([problems, drifted]))
        .digest('hex'),
      exemptions: policyDrift.some(({ name }) => name.endsWith('-no-exec'))
        ? undefined
        : describeNoExec(await readNoExecOptions(read)),
      asOutgoing:
        policyDrift.length === 0
          ? {
              image: expected.image,
              policies: await fingerprintOf(read, expected),
            }
          : undefined,
    };
  } catch (error) {
    // Otherwise, taking the reader's rights away would hide every other change.
    if (!isForbidden(error)) throw error;
    return {
      problems: [
        'Break-glass may no longer read its own roles, bindings and policies',
      ],
    };
  }
}
