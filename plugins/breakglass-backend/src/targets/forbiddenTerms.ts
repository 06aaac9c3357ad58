import {
  BreakglassError,
  forbiddableTerms,
  type ForbiddableTerm,
  type TargetEnvironment,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import { settingsKey, type AllowedTerms } from '../settings';

type Place = Pick<TargetEnvironment, 'cluster' | 'namespace' | 'tier'>;

export function forbiddenTermsIn(
  { cluster, namespace, tier }: Place,
  allowed: AllowedTerms,
): ForbiddableTerm[] {
  const switches = {
    // What passes is not recorded, so production has it only by someone's decision.
    forwarding: tier === 'ground',
    ...allowed[tier],
    ...allowed.namespaces[namespace],
    ...allowed.namespaces[`${cluster}/${namespace}`],
  };
  return forbiddableTerms.filter(term => switches[term] === false);
}

export function whyForbidden(
  terms: Terms,
  place: Place,
  allowed: AllowedTerms,
): BreakglassError | undefined {
  const asked = forbiddenTermsIn(place, allowed).filter(term => terms[term]);
  if (asked.length === 0) return undefined;
  return new BreakglassError(
    'not-allowed',
    `This portal does not allow ${asked.join(' or ')} in ${place.namespace}. An admin decides that in ${settingsKey}.allowedTerms.`,
  );
}
