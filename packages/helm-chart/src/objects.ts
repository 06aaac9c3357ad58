// The builders' own objects, with placeholders where `renderOptionsOf` would put values.
import {
  defaultLabelKeys,
  renderManifests,
  type LabelKeys,
  type Manifest,
  type RenderOptions,
} from '@tower/plugin-breakglass-node/internal';
import { celList, each, either, json, text, when } from './template';

/** The variables that the objects use. */
export const preamble = String.raw`
{{- $values := .Values }}
{{- $username := $values.user | default (print "system:serviceaccount:" ($values.serviceAccount | default "" | replace "/" ":")) }}
{{- $account := splitList ":" $username }}
{{- $isAccount := regexMatch "^system:serviceaccount:[^:]+:[^:]+$" $username }}
{{- $image := splitList "@" $values.image }}
{{- $jwtPrefix := $values.jwtPrefix | default "" }}
{{- $apiServer := regexReplaceAll "/+$" ($values.reaperApiServer | default "") "" }}
{{- $exceptions := ternary $values.refuseIn $values.warnIn $values.warnOnly }}
{{- $execAccounts := list }}
{{- range $values.execServiceAccounts }}
{{- $execAccounts = append $execAccounts (ternary . (print "system:serviceaccount:" (replace "/" ":" .)) (eq . "*")) }}
{{- end }}
{{- $closed := $values.egressProfiles.namespaces }}
{{- range $values.egressProfiles.profiles }}
{{- $closed = concat $closed .namespaces }}
{{- end }}`;

const noSigners = { owners: {}, responders: [], glass: [], admins: [] };

const base: RenderOptions = {
  identity: { kind: 'User', name: text('$username') },
  image: `${text('first $image')}@${text('last $image')}`,
  groundCluster: false,
  keys: Object.fromEntries(
    Object.keys(defaultLabelKeys).map(purpose => [
      purpose,
      text(`$values.labels.${purpose}`),
    ]),
  ) as unknown as LabelKeys,
  jwtPrefix: text('$jwtPrefix'),
  reaperApiServer: text('$apiServer'),
};

function objectsOf(path: RegExp, options: Partial<RenderOptions>): Manifest[] {
  return renderManifests({ ...base, ...options })
    .filter(file => path.test(file.path))
    .flatMap(file => file.objects);
}

/** With one value of a built object replaced, wherever it is. */
function swap<T>(
  built: T,
  isIt: (value: unknown, key: string) => boolean,
  to: (value: never) => unknown,
): T {
  if (typeof built !== 'object' || built === null) return built;
  const entries = Object.entries(built).map(([key, value]) => [
    key,
    isIt(value, key) ? to(value as never) : swap(value, isIt, to),
  ]);
  return Array.isArray(built)
    ? (entries.map(([, value]) => value) as T)
    : Object.fromEntries(entries);
}

const at = (name: string) => (_: unknown, key: string) => key === name;

function always(path: RegExp): Manifest[] {
  const account = {
    kind: 'ServiceAccount' as const,
    namespace: text('index $account 2'),
    name: text('index $account 3'),
  };
  return either('$isAccount', isAccount =>
    either('$values.ground', groundCluster =>
      either('eq $values.approval "cluster"', isStrict =>
        either('$values.warnOnly', warnOnly =>
          either('$exceptions', hasExceptions =>
            swap(
              objectsOf(path, {
                identity: isAccount ? account : base.identity,
                groundCluster,
                approval: isStrict ? 'cluster' : 'portal',
                noExec: {
                  operatorGroups: celList('$values.operatorGroups'),
                  serviceAccounts: celList('$execAccounts'),
                  warnOnly,
                  exceptions: hasExceptions ? ['any'] : [],
                },
              }),
              at('values'),
              () => json('$exceptions'),
            ),
          ),
        ),
      ),
    ),
  );
}

function egress(): unknown[] {
  const build = (description?: string) =>
    objectsOf(/egress/, {
      egress: {
        namespaces: [],
        profiles: [
          {
            name: text('$profile.name'),
            description,
            namespaces: [text('$namespace')],
            egress: [],
          },
        ],
      },
    });
  const opening = either('$profile.description', isDescribed =>
    swap(
      build(isDescribed ? text('$profile.description') : undefined)[1],
      at('egress'),
      () => json('$profile.egress'),
    ),
  );
  return [
    each('$namespace := uniq $closed', build()[0]),
    each(
      '$profile := $values.egressProfiles.profiles',
      each('$namespace := $profile.namespaces', opening),
    ),
  ];
}

function signers(): unknown[] {
  const group = [text('$group')];
  const binding = (groups: string, signing: object) =>
    swap(
      objectsOf(/signers/, { signers: { ...noSigners, ...signing } })[0],
      at('subjects'),
      ([subject]: unknown[]) => [each(`$group := ${groups}`, subject)],
    );
  const everywhere = Object.entries({
    responders: 'responders',
    glass: 'glassGroups',
    admins: 'admins',
  });
  return [
    each(
      '$namespace, $groups := $values.owners',
      binding('$groups', { owners: { [text('$namespace')]: group } }),
    ),
    ...everywhere.map(([standing, name]) =>
      when(
        `$values.${name}`,
        binding(`$values.${name}`, { [standing]: group }),
      ),
    ),
  ];
}

/** In the order of `renderManifests`. */
export function chartObjects(): unknown[] {
  const signer = { kyvernoSigner: text('$values.kyvernoSigner') };
  return [
    ...always(/^policies/),
    ...egress(),
    when('$values.kyvernoSigner', ...objectsOf(/kyverno-debug-image/, signer)),
    ...always(/^rbac\/(?!reaper-cronjob)/),
    ...signers(),
    when(
      '$values.kyvernoCleanup',
      ...objectsOf(/kyverno-cleanup/, { kyvernoCleanup: true }),
    ),
    ...objectsOf(/reaper-cronjob/, {}),
  ];
}
