import { ConfigReader, type Config } from '@backstage/config';
import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, parseDocument, type Document } from 'yaml';
import type { SourceFile, Change } from './plan';
import { secretsVariable } from './secrets';

/** A path under `glidepath.breakglass`, and its value. */
export type Setting = [path: string[], value: string | boolean | string[]];

type Wanted = [path: string[], value?: Setting[1]];

export interface SettingFlags {
  cluster: string;
  image?: string;
  storeUrl?: string;
  bucket?: string;
  region?: string;
  rekorUrl?: string;
  adminGroup?: string[];
  operatorGroup?: string[];
  serviceAccount?: string;
  ground?: boolean;
  warnOnly?: boolean;
}

const root = ['glidepath', 'breakglass'];
/** A namespace of its own, because whoever can create a pod there can take its token. */
export const defaultAccount = 'breakglass-portal/breakglass';
export const anchorKeyFile = 'anchor.pem';
export const kubeconfigFileOf = (cluster: string) => `${cluster}.kubeconfig`;

const inSecrets = (file: string) => `\${${secretsVariable}}/${file}`;

/** What the flags say and a new installation needs, apart from what the configuration says already. */
export function newSettings(flags: SettingFlags, config: Config): Setting[] {
  const present = config.getOptional(root.join('.'));
  const now = (...path: string[]) =>
    path.reduce<unknown>(
      (parent, key) => new Map(Object.entries(parent ?? {})).get(key),
      present,
    );
  const { cluster } = flags;
  const own = ['clusters', cluster];
  const isNew = now(...own) === undefined;
  const isAlone = Object.keys(now('clusters') ?? {}).every(
    name => name === cluster,
  );

  /** The first cluster's choices serve those that follow. */
  function option(name: string, value?: Setting[1]): Wanted {
    const ownPath = [...own, 'manifests', name];
    const isShared =
      isAlone || isDeepStrictEqual(now('manifests', name), value);
    return [
      isShared && !now(...ownPath) ? ['manifests', name] : ownPath,
      value,
    ];
  }

  const needsAccount = isNew && !now('manifests', 'serviceAccount');
  // A portal that anchors has a key, perhaps in a secret store that this machine does not see.
  const needsKey = !now('anchor') && !process.env.TOWER_BREAKGLASS_ANCHOR_KEY;
  const grounded = config.getOptionalStringArray(
    `${root.join('.')}.groundClusters`,
  );
  const wanted: Wanted[] = [
    [['image'], flags.image],
    [['adminGroups'], flags.adminGroup],
    [['groundClusters'], flags.ground && [...new Set(grounded).add(cluster)]],
    option(
      'serviceAccount',
      flags.serviceAccount ?? (needsAccount && defaultAccount),
    ),
    option('operatorGroups', flags.operatorGroup),
    [[...own, 'kubeconfig'], isNew && inSecrets(kubeconfigFileOf(cluster))],
    [[...own, 'manifests', 'warnOnly'], flags.warnOnly],
    [['recordings', 'endpoint'], flags.storeUrl],
    [['recordings', 'bucket'], flags.bucket],
    [['recordings', 'region'], flags.region],
    [['anchor', 'rekorUrl'], flags.rekorUrl],
    [['anchor', 'keyFile'], needsKey && inSecrets(anchorKeyFile)],
  ];
  return wanted.flatMap(([path, value]) =>
    value && !isDeepStrictEqual(now(...path), value) ? [[path, value]] : [],
  );
}

/** The configuration as it will be read once the settings are written. */
export function withSettings(
  config: Config,
  settings: Setting[],
  secrets: string,
): Config {
  const resolved = (value: Setting[1]) =>
    typeof value === 'string'
      ? value.replace(inSecrets(''), () => `${secrets}/`)
      : value;
  const layers = settings.map(([path, value]) =>
    [...root, ...path].reduceRight<unknown>(
      (inner, key) => ({ [key]: inner }),
      resolved(value),
    ),
  );
  return ConfigReader.fromConfigs(
    [config.get(), ...layers].map(data => ({
      context: 'init',
      data: data as {},
    })),
  );
}

/** Only the `glidepath` block is written anew, so the rest of the file keeps its every byte. */
export function planSettings(file: SourceFile, settings: Setting[]): Change[] {
  if (settings.length === 0) return [];
  const document = parseDocument(file.text);
  const [start, end] = rangeOfBlock(document) ?? [
    file.text.length,
    file.text.length,
  ];
  for (const [path, value] of settings) {
    assertWritable(document, [...root, ...path], file.path);
    document.setIn([...root, ...path], document.createNode(value));
  }
  const written = document.toString({
    lineWidth: 0,
    singleQuote: true,
    flowCollectionPadding: false,
  });
  const block = written.slice(...rangeOfBlock(parseDocument(written))!);
  const head = file.text.slice(0, start);
  const text =
    start === end
      ? `${head.trimEnd()}\n\n${block}`
      : head + block + file.text.slice(end);
  if (!isDeepStrictEqual(parseDocument(text).toJS(), document.toJS()))
    throw new Error(
      `${file.path} is written in a way that this command cannot edit`,
    );
  return file.changeTo(
    text,
    settings.map(
      ([path, value]) =>
        `${[...root, ...path].join('.')}: ${[value].flat().join(', ')}`,
    ),
  );
}

function rangeOfBlock({
  contents,
}: Document.Parsed): [number, number] | undefined {
  const pair = isMap(contents)
    ? contents.items.find(({ key }) => isScalar(key) && key.value === root[0])
    : undefined;
  return pair && [pair.key.range[0], (pair.value ?? pair.key).range[1]];
}

/** A key with nothing under it is given a map. An include or an alias is another place's to change. */
function assertWritable(document: Document, path: string[], file: string) {
  for (let depth = 1; depth < path.length; depth++) {
    const parents = path.slice(0, depth);
    const node = document.getIn(parents, true);
    if (node === undefined) return;
    if (isScalar(node) && node.value === null)
      document.setIn(parents, document.createNode({}));
    else if (!isMap(node) || node.has('$include'))
      throw new Error(
        `${parents.join('.')} in ${file} is not written out there, so this command cannot add to it`,
      );
  }
}
