import {
  claimSchema,
  nameSchema,
  providerSchema,
  renderAuthentication,
  toYaml,
  type Provider,
} from '@tower/plugin-breakglass-node/internal';
import type { Command } from 'commander';
import { X509Certificate } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { parsedBy, splitPair } from '../arguments';
import type { PortalConfig } from '../config/portalConfig';

export interface AuthenticationFlags {
  authenticationConfig?: string;
  issuer?: string;
  issuerCa?: string;
  clientId?: string;
  factor?: Provider['factor'];
  userClaim?: string;
  groupsClaim: string;
}

const factorSchema = z
  .string()
  .regex(
    /^[A-Za-z_]\w*=[^,\s]+(,[^,\s]+)*$/,
    'must be CLAIM=VALUE, with any further values after commas, such as amr=mfa,hwk',
  )
  .transform(splitPair)
  .transform(([claim, values]) => ({ claim, values: values.split(',') }));

/** How the API server knows those who sign, at the `cluster` level. */
export function withAuthenticationOptions(command: Command): Command {
  return command
    .option(
      '--authentication-config <file>',
      "write the API server's authentication config there, from stepUp or the options below",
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
      'as in stepUp.userClaim (default: email)',
      parsedBy(claimSchema),
    )
    .option(
      '--groups-claim <claim>',
      "the claim that lists a person's groups",
      parsedBy(nameSchema),
      'groups',
    )
    .optionsGroup('Options:');
}

/** It is a file of the API server's, and no object of the cluster, so it is kept out of the other output. */
export async function writeAuthentication(
  flags: AuthenticationFlags,
  {
    cluster,
    jwtPrefix,
    stepUp,
  }: Pick<PortalConfig, 'stepUp'> & { cluster?: string; jwtPrefix?: string },
): Promise<void> {
  const {
    authenticationConfig,
    issuer,
    clientId,
    factor,
    userClaim = 'email',
  } = { ...stepUp, ...flags };
  if (authenticationConfig === undefined) {
    if (flags.issuer ?? flags.clientId ?? flags.factor ?? flags.issuerCa)
      throw new Error(
        'the options that describe the identity provider need --authentication-config FILE',
      );
    return;
  }
  if (!cluster || !issuer || !clientId || !factor)
    throw new Error(
      '--authentication-config needs --cluster, --issuer, --client-id and --factor, or a configuration with stepUp',
    );
  const config = renderAuthentication({
    cluster,
    issuer,
    clientId,
    factor,
    userClaim,
    jwtPrefix,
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
