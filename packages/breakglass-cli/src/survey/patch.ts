// Merge patches, and not objects to apply: `kubectl apply` would remove the labels of an earlier apply, such as Pod Security's.
import {
  displayName,
  quoteWords,
  type SurveyedNamespace,
} from '@tower/plugin-breakglass-common/internal';
import { toYaml } from '@tower/plugin-breakglass-node/internal';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { plain } from '../output';

const comment = (text: string) => `# ${plain(text).replace(/\p{Z}/gu, ' ')}\n`;

function headerOf(cluster: string): string {
  return `#!/bin/sh
${comment(`Makes namespaces of cluster ${cluster} targets of break-glass. Written by "breakglass survey".`)}#
# Review it first. The suggestions come from the catalog, where any team can write any annotation, and
# each gives the component's owners a way into that namespace. Delete a block to leave its namespace out.
# On Flight, a patched namespace refuses kubectl exec, unless no-exec only warns there.
#
# Its arguments go to kubectl, as in: sh FILE --context NAME --dry-run=server
# Each uid stops its patch from reaching a namespace of the same name in another cluster.
failed=0
`;
}

function blockOf(surveyed: SurveyedNamespace): string {
  const { namespace, uid, components, approvers, problems } = surveyed;
  const marks = Object.entries(surveyed.patch ?? {}).filter(
    ([, values]) => Object.keys(values).length > 0,
  );
  const metadata = { uid, ...Object.fromEntries(marks) };
  const counted = approvers
    ? ` Owners who could approve: ${approvers.owners}. Admins: ${approvers.admins}.`
    : '';
  return [
    '\n',
    comment(
      `For ${components.map(displayName).join(', ') || 'no component yet'}.${counted}`,
    ),
    ...problems.map(comment),
    `kubectl "$@" patch namespace ${quoteWords([namespace])} --type merge --patch-file /dev/stdin <<'EOF' || failed=1\n`,
    toYaml([{ metadata }]).replace('---\n', ''),
    'EOF\n',
  ].join('');
}

function patchOf(cluster: string, namespaces: SurveyedNamespace[]) {
  return `${headerOf(cluster)}${namespaces.map(blockOf).join('')}\nexit "$failed"\n`;
}

/** Answers the files. One that says something else may hold a review, so it is never replaced. */
export async function writePatches(
  directory: string,
  namespaces: SurveyedNamespace[],
): Promise<string[]> {
  const patched = namespaces.filter(({ patch }) => patch);
  const patches = [...new Set(patched.map(({ cluster }) => cluster))].map(
    cluster => ({
      file: join(directory, `${encodeURIComponent(cluster)}.sh`),
      text: patchOf(
        cluster,
        patched.filter(each => each.cluster === cluster),
      ),
    }),
  );
  for (const { file, text } of patches)
    if (existsSync(file) && (await readFile(file, 'utf8')) !== text)
      throw new Error(
        `${file} exists and differs, so no patch was written. Move it, or choose another directory`,
      );
  await mkdir(directory, { recursive: true });
  for (const { file, text } of patches) await writeFile(file, text);
  return patches.map(({ file }) => file);
}
