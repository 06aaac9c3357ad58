import {
  debuggablePods,
  defaultContainer,
  defaultPod,
  destinationsSchema,
  incidentUrlSchema,
  mostDestinations,
  readsApp,
  reasonLength,
  reasonSchema,
  runAsSchema,
  termsOf,
  type ForbiddableTerm,
  type Mode,
  type PreviewRequest,
  type Session,
  type TargetContainer,
  type TargetEnvironment,
  type TargetPod,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import { placeOf } from '../sessions/names';
import { successorsOf, type ChosenPod } from '../sessions/successor';
import { applyPreset, presetOf } from './presets';

/** What the form holds. A default is written here when it is first shown, so that no later poll can change it unseen. */
export interface Draft {
  environment?: string;
  pod?: ChosenPod;
  container?: string;
  /** What the user chose for themselves, which another question leaves alone. */
  picked?: 'pod' | 'container';
  /** The question last asked. It picks the pod, even once its terms have been adjusted. */
  preset?: string;
  terms: Terms;
  /** The restart was turned off. This outlasts a copy's terms, which have no restart. */
  keepsPod?: boolean;
  /** As typed. They outlast a change of question or mode. */
  destinations: string;
  /** As typed. */
  runAs: string;
  /** The container that `runAs` was filled in for, from an earlier session. It is dropped for any other. */
  runAsOf?: Pick<TargetContainer, 'name' | 'image'>;
  reason: string;
  incidentUrl: string;
}

/** What of a draft exists now. */
export interface Choice {
  environment?: TargetEnvironment;
  pod?: TargetPod;
  /** What could stand in for the draft's pod, if that is gone. */
  successor?: TargetPod;
  container?: string;
  terms: Terms;
}

export function newDraft(presetId?: string): Draft {
  return {
    preset: presetId,
    terms: applyPreset(presetId, termsOf({})),
    destinations: '',
    runAs: '',
    reason: '',
    incidentUrl: '',
  };
}

export function draftFrom(session: Session, mode = session.mode): Draft {
  const asked = termsOf(session);
  const terms = mode === session.mode ? asked : withMode(asked, mode);
  return {
    environment: placeOf(session),
    pod: { name: session.pod },
    container: session.container,
    picked: 'container',
    preset: presetOf(terms)?.id,
    terms,
    keepsPod: session.mode === 'live' && !session.restart,
    destinations: session.destinations.join(', '),
    runAs: session.runAs ?? readRunAs(session.foundUser ?? '').runAs ?? '',
    runAsOf: { name: session.container, image: session.image },
    reason: session.reason,
    incidentUrl: session.incidentUrl ?? '',
  };
}

/** The other mode's options do not carry over: its network means something else. */
export function withMode(terms: Terms, mode: Mode): Terms {
  const { hold, restart, runAs, network, destinations, ...kept } = terms;
  return termsOf({ ...kept, mode });
}

/** Those that are whole so far, and what is wrong with the rest. */
export function readDestinations(text: string) {
  const words = [...new Set(text.toLowerCase().split(/[\s,;]+/))].filter(
    Boolean,
  );
  const isWhole = (word: string) =>
    destinationsSchema.safeParse([word]).success;
  const wrong = words.find(word => !isWhole(word));
  const tooMany =
    words.length > mostDestinations
      ? `Name at most ${mostDestinations}.`
      : undefined;
  return {
    destinations: words.filter(isWhole).slice(0, mostDestinations),
    problem: wrong ? `${wrong} is not host:port, such as db:5432.` : tooMany,
  };
}

export function readRunAs(text: string) {
  const { data: runAs } = runAsSchema.safeParse(text.trim());
  return {
    runAs,
    problem:
      text.trim() && !runAs
        ? 'Give uid:gid, such as 1000:1000. Neither may be 0, which is root.'
        : undefined,
  };
}

/** What reads an app that a live shell cannot. Only process access brings the app into it. */
export function withHeldCopy(
  draft: Draft,
  { forCrash }: { forCrash: boolean },
): Draft {
  return {
    ...draft,
    ...(forCrash &&
      draft.picked !== 'container' && {
        preset: 'crash',
        container: undefined,
      }),
    terms: withMode(
      { ...draft.terms, processAccess: true, processControl: false },
      'copy',
    ),
  };
}

export function withPreset(draft: Draft, preset: string): Draft {
  return {
    ...draft,
    preset,
    terms: applyPreset(preset, draft.terms),
    pod: draft.picked ? draft.pod : undefined,
    container: draft.picked === 'container' ? draft.container : undefined,
  };
}

/** Fills in whatever has not been chosen yet. `environments` must not be empty. */
export function withDefaults(
  draft: Draft,
  environments: TargetEnvironment[],
): Draft {
  const place =
    draft.environment ?? placeOf(likeliestEnvironment(environments));
  const pods = environments.find(each => placeOf(each) === place)?.pods ?? [];
  const forCrash = draft.preset === 'crash';
  const pod = draft.pod ?? defaultPod(debuggablePods(pods), { forCrash });
  const current = pods.find(each => each.name === pod?.name);
  const container =
    !current || current.containers.some(({ name }) => name === draft.container)
      ? draft.container
      : defaultContainer(current, { forCrash })?.name;
  const image = current?.containers.find(
    ({ name }) => name === container,
  )?.image;
  const { runAsOf } = draft;
  if (
    runAsOf &&
    current &&
    (runAsOf.name !== container || runAsOf.image !== image)
  )
    return withDefaults(
      { ...draft, runAs: '', runAsOf: undefined },
      environments,
    );
  return place === draft.environment &&
    pod === draft.pod &&
    container === draft.container
    ? draft
    : { ...draft, environment: place, pod, container };
}

export function choose(
  draft: Draft,
  environments: TargetEnvironment[],
): Choice {
  const environment = environments.find(
    each => placeOf(each) === draft.environment,
  );
  const pods = debuggablePods(environment?.pods ?? []);
  const pod = pods.find(each => each.name === draft.pod?.name);
  const { mode, network } = draft.terms;
  const offered =
    mode === 'live' ||
    environment?.egressProfiles.some(each => each.name === network);
  const { destinations } = readDestinations(draft.destinations);
  const ifAllowed = (term: ForbiddableTerm) =>
    draft.terms[term] && !environment?.forbiddenTerms.includes(term);
  return {
    environment,
    pod,
    successor:
      draft.pod && !pod
        ? defaultPod(successorsOf(draft.pod, pods), {
            forCrash: draft.preset === 'crash',
          })
        : undefined,
    container: draft.container,
    terms: {
      ...draft.terms,
      restart: mode === 'live' && !draft.keepsPod,
      runAs: readsApp(draft.terms) ? readRunAs(draft.runAs).runAs : undefined,
      network: offered ? network : 'none',
      destinations,
      processControl: ifAllowed('processControl'),
      downloads: ifAllowed('downloads'),
      forwarding: ifAllowed('forwarding') && destinations.length > 0,
    },
  };
}

function likeliestEnvironment(
  environments: TargetEnvironment[],
): TargetEnvironment {
  const usable = environments.filter(
    each => !each.refusal && each.pods.length > 0,
  );
  return (
    usable.find(each => each.tier === 'ground') ?? usable[0] ?? environments[0]
  );
}

export function requestOf(
  entityRef: string,
  { environment, pod, container, terms }: Choice,
): PreviewRequest | undefined {
  if (!environment || environment.refusal || !pod) return undefined;
  const { cluster, namespace } = environment;
  return { entityRef, cluster, namespace, pod: pod.name, container, ...terms };
}

export function problemsOf(draft: Draft): {
  reason?: string;
  incidentUrl?: string;
} {
  const link = draft.incidentUrl.trim();
  return {
    reason: reasonSchema.safeParse(draft.reason).success
      ? undefined
      : `Say why, in ${reasonLength.min} to ${reasonLength.max.toLocaleString('en')} characters.`,
    incidentUrl:
      !link || incidentUrlSchema.safeParse(link).success
        ? undefined
        : 'Give a whole http or https link, or leave this empty.',
  };
}
