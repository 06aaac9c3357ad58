// What a session leaves behind: in the cluster, on the node, in the database, in its recording.
import { readdirSync, readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { inLab, readFromCluster } from 'lab';
import type { TestApp } from '../support/app.ts';
import { kubectlJson } from '../support/kubectl.ts';

/** The grants, attestations and copies in a namespace. */
export async function leftovers(namespace: string): Promise<string[]> {
  const rbac = 'rbac.authorization.k8s.io';
  const kinds = [
    [`apis/${rbac}/v1`, 'rolebindings', `rolebinding.${rbac}`],
    [`apis/${rbac}/v1`, 'roles', `role.${rbac}`],
    ['api/v1', 'pods', 'pod'],
  ];
  const names = kinds.map(async ([api, resource, kind]) => {
    const { items } = await readFromCluster<{
      items: { metadata: { name: string } }[];
    }>(
      `/${api}/namespaces/${namespace}/${resource}?labelSelector=app.kubernetes.io/managed-by=tower-breakglass`,
    );
    return items.map(({ metadata }) => `${kind}/${metadata.name}`);
  });
  return (await Promise.all(names)).flat();
}

/** The processes on this machine, which is the lab's node, that have this in their command line. */
export function pidsNamed(word: string): number[] {
  return readdirSync('/proc')
    .filter(entry => /^\d+$/.test(entry))
    .filter(pid => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(word);
      } catch {
        return false;
      }
    })
    .map(Number);
}

export const processesNamed = (word: string) => pidsNamed(word).length;

export function withDatabase<T>(
  portal: { name: string },
  use: (database: DatabaseSync) => T,
): T {
  const database = new DatabaseSync(
    inLab('run', portal.name, 'breakglass.sqlite'),
    { timeout: 10_000 },
  );
  try {
    return use(database);
  } finally {
    database.close();
  }
}

export function eventsOf(cast: Buffer): [number, string, string][] {
  return cast
    .toString()
    .trimEnd()
    .split('\n')
    .slice(1)
    .map(line => JSON.parse(line));
}

/** The exact bytes of one direction, as the recording's format describes them. */
export function recorded(cast: Buffer, direction: 'o' | 'i'): Buffer {
  const events = eventsOf(cast);
  return Buffer.concat(
    events.flatMap(([, code, data], index) => {
      if (code !== direction) return [];
      const [, nextCode, exact] = events[index + 1] ?? [];
      return nextCode === 'b'
        ? Buffer.from(exact, 'base64')
        : Buffer.from(data);
    }),
  );
}

/** The values of a grant's annotations, which name its people. */
export async function marksOnGrant({ namespace }: TestApp, id: string) {
  const { metadata } = await kubectlJson<{
    metadata: { annotations: Record<string, string> };
  }>(['get', 'rolebinding', `tower-breakglass-${id}`], { namespace });
  return Object.values(metadata.annotations).sort();
}
