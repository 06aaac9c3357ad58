// A backend and its clusters cannot change in the same instant. So a new backend can be told which policies it replaces.
import {
  findPolicyDrift,
  type Installation,
  type ReadObject,
} from '@tower/plugin-breakglass-node/internal';
import { createHash } from 'node:crypto';
import type { Settings } from '../settings';
import { isForbidden } from './ClusterError';

export type Outgoing = NonNullable<Settings['clusters'][string]['outgoing']>;

/**
 * Of the policies as the cluster holds them. The next release must compute the same, so this is a format.
 * It covers the settings too: otherwise a raised level would be claimed under policies that do not enforce it.
 */
export async function fingerprintOf(
  read: ReadObject,
  installation: Installation,
): Promise<string> {
  const specs = new Map<string, unknown>();
  await findPolicyDrift(async ref => {
    // The outgoing roles do not let the backend read a policy that only the new release has.
    const object = await read(ref).catch(error => {
      if (isForbidden(error)) return undefined;
      throw error;
    });
    if (object && 'spec' in object)
      specs.set(`${ref.kind} ${ref.name}`, object.spec);
    return object;
  }, installation);

  const { identity, image, groundCluster, approval, keys, jwtPrefix } =
    installation;
  const covered = {
    settings: { identity, image, groundCluster, approval, keys, jwtPrefix },
    policies: Object.fromEntries(specs),
  };
  return createHash('sha256')
    .update(JSON.stringify(covered, inKeyOrder))
    .digest('hex');
}

export async function isOutgoing(
  read: ReadObject,
  installation: Installation,
  { image, policies }: Outgoing,
): Promise<boolean> {
  const before = { ...installation, image };
  return policies
    ? (await fingerprintOf(read, before)) === policies
    : (await findPolicyDrift(read, before)).length === 0;
}

function inKeyOrder(_key: string, value: unknown): unknown {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(
        Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)),
      )
    : value;
}
