import type {
  V1Container,
  V1Namespace,
  V1Pod,
  V1SecurityContext,
} from '@kubernetes/client-node';
import { readsApp, type Terms } from '@tower/plugin-breakglass-common/internal';
import { imageUser } from '../image';
import { statusOf, type Target } from './target';

export interface User {
  uid: number;
  gid: number;
}

/** OpenShift admits only users in this range, which is written as FIRST/COUNT or FIRST-LAST. */
export const uidRange = {
  annotation: 'openshift.io/sa.scc.uid-range',
  pattern: '^[1-9][0-9]{0,9}[-/][1-9][0-9]{0,9}$',
};

/** The user of a shell that is not the app's. It is the last of a range, because OpenShift gives apps the first. */
export function defaultUserIn({ metadata }: V1Namespace): User {
  const range = metadata?.annotations?.[uidRange.annotation] ?? '';
  if (!new RegExp(uidRange.pattern).test(range)) return imageUser;
  const [first, second] = range.split(/[-/]/).map(Number);
  const uid = range.includes('/') ? first + second - 1 : second;
  return { ...imageUser, uid };
}

/** As far as it is known: an id that only the image sets is in the status on some runtimes alone. */
export function userOf(pod: V1Pod, container: V1Container): Partial<User> {
  const own = container.securityContext;
  const shared = pod.spec?.securityContext;
  const seen = statusOf(pod, container.name)?.user?.linux;
  return {
    uid: own?.runAsUser ?? shared?.runAsUser ?? seen?.uid,
    gid: own?.runAsGroup ?? shared?.runAsGroup ?? seen?.gid,
  };
}

export const writeUser = ({ uid, gid }: User) => `${uid}:${gid}`;

function readUser(text: string): User {
  const [uid, gid] = text.split(':').map(Number);
  return { uid, gid };
}

/** The app's, as the term has it, if a shell can have it. */
export function runAsOf({ pod, container }: Target): string | undefined {
  const { uid, gid } = userOf(pod, container);
  return uid && gid ? writeUser({ uid, gid }) : undefined;
}

/** Only its running process can tell the rest. One that starts as root may have changed its user since. */
export function needsProbe({ pod, container }: Target, terms: Terms): boolean {
  const { uid, gid } = userOf(pod, container);
  return (
    terms.mode === 'live' &&
    terms.processAccess &&
    !terms.runAs &&
    (!uid || gid === undefined)
  );
}

/** The default user's ids stand in for any that is root or unknown. */
export function shellUser(
  { pod, container }: Target,
  terms: Terms,
  {
    defaultUser = imageUser,
    foundUser,
  }: { defaultUser?: User; foundUser?: string },
): User {
  if (!readsApp(terms)) return defaultUser;
  const named = terms.runAs ?? foundUser;
  const { uid, gid } = named ? readUser(named) : userOf(pod, container);
  return { uid: uid || defaultUser.uid, gid: gid || defaultUser.gid };
}

/** Meets Pod Security `restricted` by itself, whatever the pod's own context says. With no user, the image or the cluster chooses. */
export function lockedDown(user?: User): V1SecurityContext {
  return {
    runAsNonRoot: true,
    ...(user && { runAsUser: user.uid, runAsGroup: user.gid }),
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
}
