import {
  BreakglassError,
  displayName,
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

export function whyNotRequester(
  person: Person,
  app: Ownership,
): BreakglassError | undefined {
  if (person.isResponder || owns(person, app)) return undefined;
  const message = owns(person, { ...app, pinnedOwner: undefined })
    ? `This namespace pins its owner to ${displayName(app.pinnedOwner ?? '')}, and you are not a member.`
    : `Only an owner of ${displayName(app.ref)} (${app.owners.map(displayName).join(', ') || 'it has none'}), a responder or an admin can debug it.`;
  return new BreakglassError('not-allowed', message);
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
