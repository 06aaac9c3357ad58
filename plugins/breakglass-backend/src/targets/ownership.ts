import {
  BreakglassError,
  displayName,
  type Verdict,
} from '@tower/plugin-breakglass-common/internal';
import type { Person } from './Directory';

export interface Ownership {
  ref: string;
  /** By the catalog. */
  owners: string[];
  /** By the namespace, which catalog writers cannot change. */
  pinnedOwner?: string;
}

/** An admin has an owner's rights on every app. */
export function owns(
  person: Person,
  { owners, pinnedOwner }: Ownership,
): boolean {
  if (person.isAdmin) return true;
  return (
    owners.some(owner => person.refs.includes(owner)) &&
    (pinnedOwner === undefined || person.refs.includes(pinnedOwner))
  );
}

/** For a refusal that a group's member would not have got. */
export function forNonMember(person: Person, refusal: string): string {
  return person.hasDirectGroupsOnly
    ? `${refusal} Only direct members of a group count, not those of its child groups.`
    : refusal;
}

/** A person as they count while a request hook says that they are on call. */
export function asOnCall<P extends Person>(
  person: P,
  verdicts: Pick<Verdict, 'onCall'>[] = [],
): P {
  const roles = verdicts.flatMap(({ onCall = [] }) => onCall);
  return {
    ...person,
    isResponder: person.isResponder || roles.includes('responder'),
    isGlassBreaker: person.isGlassBreaker || roles.includes('glass'),
  };
}

export function whyNotGlassBreaker(
  person: Person,
  app: Ownership,
): BreakglassError | undefined {
  if (person.isAdmin || (person.isGlassBreaker && owns(person, app)))
    return undefined;
  return new BreakglassError(
    'not-allowed',
    forNonMember(
      person,
      person.isGlassBreaker
        ? `You can break the glass only on an app that you own, and you do not own ${displayName(app.ref)} here.`
        : 'Only an admin can break the glass, or an owner who is in one of the glassGroups.',
    ),
  );
}

export function whyNotRequester(
  person: Person,
  app: Ownership,
): BreakglassError | undefined {
  if (person.isResponder || owns(person, app)) return undefined;
  const message = owns(person, { ...app, pinnedOwner: undefined })
    ? `This namespace pins its owner to ${displayName(app.pinnedOwner ?? '')}, and you are not a member.`
    : `Only an owner of ${displayName(app.ref)} (${app.owners.map(displayName).join(', ') || 'it has none'}), a responder or an admin can debug it.`;
  return new BreakglassError('not-allowed', forNonMember(person, message));
}

export function assertRequester(person: Person, app: Ownership): void {
  const refusal = whyNotRequester(person, app);
  if (refusal) throw refusal;
}

/** Of `people`, those who could approve or review a session of this requester's. */
export function secondPeople(
  people: Person[],
  app: Ownership,
  requester: string,
): { owners: string[]; admins: string[] } {
  const others = people.filter(({ ref }) => ref !== requester);
  const isOwner = (person: Person) => owns({ ...person, isAdmin: false }, app);
  return {
    owners: others.filter(isOwner).map(({ ref }) => ref),
    admins: others.filter(person => person.isAdmin).map(({ ref }) => ref),
  };
}
