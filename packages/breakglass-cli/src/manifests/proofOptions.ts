import {
  claimSchema,
  providerSchema,
  renderAuthentication,
  toYaml,
  type Provider,
  type Signers,
} from '@tower/plugin-breakglass-node/internal';
import type { Command } from 'commander';
import { X509Certificate } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { eachParsedBy, nameSchema, parsedBy } from '../arguments';

export interface ProofFlags {
  owners?: Signers['owners'];
  responders?: string[];
  glassGroups?: string[];
  admins?: string[];
  authenticationConfig?: string;
  cluster?: string;
  issuer?: string;
  issuerCa?: string;
  clientId?: string;
  factor?: Provider['factor'];
  userClaim: string;
  groupsClaim: string;
}

const afterFirstEquals = (text: string) => text.slice(text.indexOf('=') + 1);

const ownersSchema = z
  .string()
  .regex(
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?=\S(\P{C}*\S)?$/u,
    'must be NAMESPACE=GROUP, such as shop-prod=team-shop',
  )
  .transform(text => ({
    namespace: text.split('=')[0],
    group: afterFirstEquals(text),
  }));

const factorSchema = z
  .string()
  .regex(
    /^[A-Za-z_]\w*=[^,\s]+(,[^,\s]+)*$/,
    'must be CLAIM=VALUE, with any further values after commas, such as amr=mfa,hwk',
  )
  .transform(text => ({
    claim: text.split('=')[0],
    values: afterFirstEquals(text).split(','),
  }));

/** What the `cluster` level needs: who may sign, and how the API server knows them. */
export function withProofOptions(command: Command): Command {
  return command
    .optionsGroup('For the cluster level:')
    .option(
      '--owners <namespace=group>',
      "the identity provider's group that may request and approve there; repeatable",
      eachParsedBy(ownersSchema),
    )
    .option(
      '--responders <group>',
      'a group that may request anywhere; repeatable',
      eachParsedBy(nameSchema),
    )
    .option(
      '--glass-groups <group>',
      'a group whose members may break the glass where they are owners; repeatable',
      eachParsedBy(nameSchema),
    )
    .option(
      '--admins <group>',
      'a group that may request, approve and break the glass anywhere; repeatable',
      eachParsedBy(nameSchema),
    )
    .option(
      '--authentication-config <file>',
      "write the API server's authentication config there, from the options below",
    )
    .option(
      '--cluster <name>',
      "this cluster's name in the portal",
      parsedBy(nameSchema),
    )
    .option(
      '--issuer <url>',
      'as in stepUp.issuer',
      parsedBy(providerSchema.shape.issuer),
    )
    .option('--issuer-ca <file>', "the issuer's certificate authority, in PEM")
    .option('--client-id <id>', 'as in stepUp.clientId', parsedBy(nameSchema))
    .option(
      '--factor <claim=values>',
      'as in stepUp.factor',
      parsedBy(factorSchema),
    )
    .option(
      '--user-claim <claim>',
      'as in stepUp.userClaim',
      parsedBy(claimSchema),
      'email',
    )
    .option(
      '--groups-claim <claim>',
      "the claim that lists a person's groups",
      parsedBy(nameSchema),
      'groups',
    )
    .optionsGroup('Options:');
}

export function signersOf({
  owners = [],
  responders = [],
  glassGroups = [],
  admins = [],
}: ProofFlags): Signers {
  return { owners, responders, glass: glassGroups, admins };
}

/** It is a file of the API server's, and no object of the cluster, so it is kept out of the other output. */
export async function writeAuthentication(flags: ProofFlags): Promise<void> {
  const { authenticationConfig, cluster, issuer, clientId, factor } = flags;
  if (authenticationConfig === undefined) {
    if (cluster ?? issuer ?? clientId ?? factor ?? flags.issuerCa)
      throw new Error(
        'the options that describe the identity provider need --authentication-config FILE',
      );
    return;
  }
  if (!cluster || !issuer || !clientId || !factor)
    throw new Error(
      '--authentication-config needs --cluster, --issuer, --client-id and --factor',
    );
  const config = renderAuthentication({
    cluster,
    issuer,
    clientId,
    factor,
    userClaim: flags.userClaim,
    groupsClaim: flags.groupsClaim,
    issuerCa: flags.issuerCa && (await readCertificates(flags.issuerCa)),
  });
  await writeFile(authenticationConfig, toYaml([config]));
}

/** An API server that cannot read its authentication config does not start. */
async function readCertificates(file: string): Promise<string> {
  const blocks = (await readFile(file, 'utf8')).match(
    /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g,
  );
  if (!blocks) throw new Error(`${file} holds no certificate in PEM`);
  return blocks.map(block => new X509Certificate(block).toString()).join('');
}
