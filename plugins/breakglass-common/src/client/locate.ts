import type { TargetEnvironment, TargetPod, Targets } from '../answers';
import { debuggablePods, defaultPod } from '../defaultTarget';
import { BreakglassError } from '../errors';
import { termsOf, type Terms } from '../request';

/** Where someone wants a session, in the words that they would use. */
export interface Whereabouts {
  /** An environment's name, or its namespace. It may be left out if there is only one. */
  environment?: string;
  cluster?: string;
  /** A pod's name, or its workload's. */
  pod?: string;
}

const namesIn = (names: string[]) => [...new Set(names)].join(', ') || 'none';

/** Fills in what a request must name. It never guesses an environment. */
export function locate(
  targets: Targets,
  wanted: Whereabouts,
  terms: Partial<Terms>,
): { cluster: string; namespace: string; pod: string } {
  const { cluster, namespace, pods, refusal } = environmentOf(targets, wanted);
  if (refusal) throw new BreakglassError(refusal.code, refusal.message);
  const { name } = podOf(namespace, pods, wanted, termsOf(terms));
  return { cluster, namespace, pod: name };
}

function environmentOf(
  { environments, unreachable }: Targets,
  { environment, cluster }: Whereabouts,
): TargetEnvironment {
  const matches = environments.filter(
    each =>
      [undefined, each.environment, each.namespace].includes(environment) &&
      [undefined, each.cluster].includes(cluster),
  );
  // The one that was meant may be in a cluster that did not answer.
  const silent = unreachable.find(each => each.cluster === cluster || !cluster);
  if (silent && (matches.length === 0 || !environment))
    throw new BreakglassError('cluster-unavailable', silent.message);
  if (matches.length === 1) return matches[0];
  const choices = namesIn(
    (matches.length > 0 ? matches : environments).map(
      each => `${each.environment} (${each.namespace} in ${each.cluster})`,
    ),
  );
  throw matches.length > 0
    ? new BreakglassError(
        'malformed',
        `Say which environment, by its name or its namespace, and if need be which cluster: ${choices}.`,
      )
    : new BreakglassError(
        'not-found',
        `The component has no such environment. It has: ${choices}.`,
      );
}

function podOf(
  namespace: string,
  pods: TargetPod[],
  { pod }: Whereabouts,
  { hold, processAccess }: Terms,
): TargetPod {
  const found =
    pods.find(({ name }) => name === pod) ??
    defaultPod(
      debuggablePods(pods).filter(
        ({ workload }) => !pod || workload?.name === pod,
      ),
      { forCrash: hold && processAccess },
    );
  if (found) return found;
  const names = debuggablePods(pods).map(({ name }) => name);
  throw new BreakglassError(
    'not-found',
    pod
      ? `Namespace ${namespace} has no pod or workload ${pod}. Its pods${names.length > 10 ? ' include' : ' are'}: ${namesIn(names.slice(0, 10))}.`
      : `The component has no pod in ${namespace}.`,
  );
}
