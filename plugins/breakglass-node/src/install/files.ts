import { DEFAULT_SCHEMA, dump, Type } from 'js-yaml';
import { signerPrefixOf } from '../proof/attestation';
import { renderEgress } from './egress';
import type { EgressProfiles } from './egressProfiles';
import type { Installation, Manifest } from './installation';
import { renderKyvernoCleanup, renderKyvernoDebugImage } from './kyverno';
import { policiesOf } from './policies';
import { defaultNoExecOptions, type NoExecOptions } from './policies/noExec';
import { renderPolicy } from './policies/policy';
import { renderReaper } from './reaper';
import { renderRole, rolesOf } from './roles';
import { renderSigners, type Signers } from './signers';

export interface RenderOptions extends Installation {
  noExec?: NoExecOptions;
  egress?: EgressProfiles;
  signers?: Signers;
  /** Where the reaper's pod reaches the API server, if not at the `kubernetes` Service. */
  reaperApiServer?: string;
  kyvernoCleanup?: boolean;
  /** The workflow whose signature Kyverno requires on the debug image. */
  kyvernoSigner?: string;
}

export interface ManifestFile {
  path: string;
  objects: Manifest[];
}

/** Everything that a cluster installs, in the order in which to apply it. */
export function renderManifests(options: RenderOptions): ManifestFile[] {
  const {
    noExec = defaultNoExecOptions,
    egress,
    kyvernoCleanup,
    kyvernoSigner,
  } = options;
  const files = [
    ...policiesOf(options, noExec).map(policy => ({
      path: `policies/${policy.name}.yaml`,
      objects: renderPolicy(policy),
    })),
    {
      path: 'policies/egress.yaml',
      objects: egress ? renderEgress(egress) : [],
    },
    {
      path: 'policies/kyverno-debug-image.yaml',
      objects: kyvernoSigner
        ? [renderKyvernoDebugImage(options, kyvernoSigner)]
        : [],
    },
    ...rolesOf(options).map(role => ({
      path: `rbac/${role.name}.yaml`,
      objects: renderRole(role),
    })),
    {
      path: 'rbac/signers.yaml',
      objects: options.signers
        ? renderSigners(options.signers, signerPrefixOf(options))
        : [],
    },
    {
      path: 'rbac/kyverno-cleanup.yaml',
      objects: kyvernoCleanup ? [renderKyvernoCleanup()] : [],
    },
    {
      path: 'rbac/reaper-cronjob.yaml',
      objects: renderReaper(options.image, options.reaperApiServer),
    },
  ];
  return files.filter(({ objects }) => objects.length > 0);
}

/**
 * Kubernetes reads YAML 1.1. The library quotes that version's booleans, such as a namespace named `no`,
 * but not all of its numbers and dates, such as `1_000`. It quotes whatever an implicit type matches.
 */
const schema = DEFAULT_SCHEMA.extend({
  implicit: [
    new Type('!number-like', {
      kind: 'scalar',
      resolve: text => /^[-+.\d][-+._\da-fox]*$/i.test(text),
    }),
  ],
});

export function toYaml(objects: object[]): string {
  return objects
    .map(
      object => `---\n${dump(object, { schema, noRefs: true, lineWidth: -1 })}`,
    )
    .join('');
}
