// What a person signs in for. It is the OIDC nonce, in the clear, because an admission policy must read it and CEL has no hash.
import { destinationsSchema } from '../destinations';
import { runAsPattern, type Terms } from '../request';

export const acts = ['request', 'approve', 'break-glass'] as const;
export type Act = (typeof acts)[number];

export interface SignedTerms extends Terms {
  session: string;
  cluster: string;
  namespace: string;
  pod: string;
  container: string;
  /** These three bound the pod's replacement. The workload is written as `Deployment/web`. */
  workload?: string;
  revision?: string;
  image?: string;
  replaces?: string;
  /** As the identity provider names them, in lower case. */
  requester: string;
  /** The reason's SHA-256, in hex. */
  reason: string;
}

export interface Statement {
  act: Act;
  terms: SignedTerms;
  /** Only of a statement that a manifest of 0.1.0 holds. */
  isVersion1?: true;
}

export const termsPrefix = 'breakglass.v2';

/** Printable ASCII, without the space and the semicolon that separate fields. */
export const personPattern = '[!-:<-~]{1,254}';

const flag = '(true|false)';
const name = '[a-z0-9.-]{1,253}';

/** Every field, in the order in which it is written. The patterns mean the same in JavaScript and in RE2. */
const patterns: Record<keyof SignedTerms, string> = {
  session: '[0-9a-f-]{36}',
  cluster: "[A-Za-z0-9%_.!~*'()-]+",
  namespace: name,
  pod: name,
  container: name,
  workload: `([A-Za-z0-9]+/${name})?`,
  revision: '[A-Za-z0-9._-]*',
  image: '[A-Za-z0-9._:/@-]*',
  replaces: '([0-9a-f-]{36})?',
  mode: '(copy|live)',
  hold: flag,
  restart: flag,
  processAccess: flag,
  processControl: flag,
  volumeAccess: flag,
  runAs: `(${runAsPattern})?`,
  network: name,
  destinations: '[a-z0-9_.:,\\[\\]-]*',
  downloads: flag,
  forwarding: flag,
  minutes: '(15|30|60)',
  requester: personPattern,
  reason: '[0-9a-f]{64}',
};

export const termFields = Object.keys(patterns) as (keyof SignedTerms)[];

export const termsPattern = [
  termsPrefix.replace('.', '[.]'),
  ...termFields.map(field => `${field}=${patterns[field]}`),
].join(';');

/** The value, if a statement can hold it. Kubernetes puts next to no limit on an image's name or an owner's. */
export function ifSignable(
  field: 'workload' | 'image',
  value: string | undefined,
): string | undefined {
  return new RegExp(`^${patterns[field]}$`).test(value ?? '')
    ? value
    : undefined;
}

export function writeTerms(terms: SignedTerms): string {
  const values = { ...terms, cluster: encodeURIComponent(terms.cluster) };
  const text = [
    termsPrefix,
    ...termFields.map(field => `${field}=${values[field] ?? ''}`),
  ].join(';');
  if (!new RegExp(`^${termsPattern}$`).test(text))
    throw new Error(`These terms cannot be signed for: ${text}`);
  return text;
}

/** Version 1 lacked the fields that are dropped here, and its process access included process control. Other terms stay as they are, and match no token. */
function asVersion1(text: string): string {
  return text.replace(
    /^breakglass\.v2(.*);workload=;revision=;image=;replaces=(;.*;processAccess=(\w+));processControl=\3(;.*);runAs=(;.*);destinations=;downloads=false;forwarding=false(?=;)/,
    'breakglass.v1$1$2$4$5',
  );
}

export function writeStatement({ act, terms, isVersion1 }: Statement): string {
  const text = writeTerms(terms);
  return `${act}:${isVersion1 ? asVersion1(text) : text}`;
}

/** Undefined unless writing the result gives this very text, so nothing is signed that was not read. */
export function readStoredStatement(nonce: string): Statement | undefined {
  const act = acts.find(each => nonce.startsWith(`${each}:`));
  const fields = new Map(
    nonce.split(';').map(part => part.split(/=(.*)/, 2) as [string, string]),
  );
  const value = (field: keyof SignedTerms) => fields.get(field) ?? '';
  const ifGiven = (field: keyof SignedTerms) =>
    value(field) && { [field]: value(field) };
  const isVersion1 = fields.has(`${act}:breakglass.v1`);
  try {
    const terms: SignedTerms = {
      session: value('session'),
      cluster: decodeURIComponent(value('cluster')),
      namespace: value('namespace'),
      pod: value('pod'),
      container: value('container'),
      ...ifGiven('workload'),
      ...ifGiven('revision'),
      ...ifGiven('image'),
      ...ifGiven('replaces'),
      mode: value('mode') as Terms['mode'],
      hold: value('hold') === 'true',
      restart: value('restart') === 'true',
      processAccess: value('processAccess') === 'true',
      processControl:
        value(isVersion1 ? 'processAccess' : 'processControl') === 'true',
      volumeAccess: value('volumeAccess') === 'true',
      ...ifGiven('runAs'),
      network: value('network'),
      destinations: destinationsSchema.parse(
        value('destinations').split(',').filter(Boolean),
      ),
      downloads: value('downloads') === 'true',
      forwarding: value('forwarding') === 'true',
      minutes: Number(value('minutes')) as Terms['minutes'],
      requester: value('requester'),
      reason: value('reason'),
    };
    const statement = act && { act, terms, ...(isVersion1 && { isVersion1 }) };
    return statement && writeStatement(statement) === nonce
      ? statement
      : undefined;
  } catch {
    return undefined;
  }
}

/** One that may be signed for today. */
export function readStatement(nonce: string): Statement | undefined {
  const statement = readStoredStatement(nonce);
  return statement?.isVersion1 ? undefined : statement;
}

/** A claim's value as a statement holds it. Providers differ on the case of an address, so ASCII is lowered, as CEL lowers it. */
export function personOf(claim: unknown): string | undefined {
  return typeof claim === 'string' &&
    new RegExp(`^${personPattern}$`).test(claim)
    ? claim.toLowerCase()
    : undefined;
}
