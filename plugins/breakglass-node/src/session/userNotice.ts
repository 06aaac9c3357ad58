import { readsApp, type Terms } from '@tower/plugin-breakglass-common/internal';
import type { Target } from './target';
import {
  needsProbe,
  runAsOf,
  shellUser,
  userOf,
  writeUser,
  type User,
} from './user';

const inside =
  "the app's environment, its open files and the files of its image";

/** What the shell will not read, because it does not have the app's user and group. */
export function userNotice(
  target: Target,
  terms: Terms,
  defaultUser?: User,
): string | undefined {
  if (!readsApp(terms) || (terms.runAs && terms.runAs === runAsOf(target)))
    return undefined;
  const { uid, gid } = userOf(target.pod, target.container);
  const shell = shellUser(target, terms, { defaultUser });
  const part = uid && uid === shell.uid ? 'group' : 'user';
  const id = part === 'user' ? uid : gid;
  let cause = `The app's ${part} is ${id || 'root'}`;
  if (id === undefined)
    cause = `The pod does not say which ${part} the app runs as`;

  const runsAs = `${terms.hold && terms.processAccess ? 'the shell and the held app run' : 'the shell runs'} as ${writeUser(shell)}`;
  if (terms.hold || !terms.processAccess)
    return `${cause}, and ${runsAs}. Files that only the app's own ${part} may read may be unreadable.`;

  if (needsProbe(target, terms)) {
    if (uid === 0)
      return `${cause}, which a shell never has. So ${inside} will be unreadable, unless it changes its user after it starts.`;
    return uid
      ? `${cause}. That is often root's group, which a shell never has, and ${inside} will then be unreadable.`
      : `${cause}, so the shell takes the user and group that the app is found to have. If either is root, ${inside} will be unreadable.`;
  }
  return id === undefined
    ? `${cause}, and ${runsAs}. Unless the app has both of those ids, ${inside} will be unreadable.`
    : `${cause}, and ${runsAs}, so ${inside} will be unreadable.`;
}
