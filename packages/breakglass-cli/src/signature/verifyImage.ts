import { bundleFromJSON } from '@sigstore/bundle';
import { TrustedRoot } from '@sigstore/protobuf-specs';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { Option, type Command } from 'commander';
import { createPublicKey } from 'node:crypto';
import { readText } from '../readText';
import { verifyBundle, type ExpectedSigner } from './verifyBundle';

export interface SignatureFlags {
  bundle?: string;
  key?: string;
  certificateIdentity?: string;
  certificateOidcIssuer?: string;
  trustedRoot?: string;
}

function signatureOptions(): Option[] {
  return [
    ['--bundle <file>', "the image's Sigstore bundle, verified offline first"],
    ['--key <pem>', "the file of the signer's public key"],
    ['--certificate-identity <name>', 'or the keyless signer, matched exactly'],
    ['--certificate-oidc-issuer <url>', "that identity's issuer"],
    ['--trusted-root <file>', 'the logs and authorities to trust'],
  ].map(([flags, description]) =>
    new Option(flags, description).helpGroup('Signature:'),
  );
}

export function withSignatureOptions(command: Command): Command {
  signatureOptions().forEach(option => command.addOption(option));
  return command;
}

function read<T>(what: string, file: string, parse: (text: string) => T): T {
  try {
    return parse(readText(file));
  } catch (error) {
    // JSON's own error quotes the file, which may be a private key given by mistake.
    const why = error instanceof SyntaxError ? 'not JSON' : messageOf(error);
    throw new Error(`Cannot read ${file} as ${what}: ${why}.`);
  }
}

function signerOf({
  key,
  certificateIdentity: identity,
  certificateOidcIssuer: issuer,
}: SignatureFlags): ExpectedSigner {
  if (key && identity === undefined && issuer === undefined) {
    return { key: read('a public key', key, createPublicKey) };
  }
  if (key === undefined && identity && issuer) return { identity, issuer };
  throw new Error(
    '--bundle needs either --key, or both --certificate-identity and --certificate-oidc-issuer.',
  );
}

/** Does nothing when no signature flag is given. An empty one, as from an unset variable, counts as given. */
export function verifyImage(image: string, flags: SignatureFlags): void {
  const { bundle, trustedRoot } = flags;
  const given = signatureOptions().find(
    option => option.attributeName() in flags,
  );
  if (!given) return;
  if (!bundle) {
    throw new Error(
      `${given.long} verifies nothing without a file for --bundle.`,
    );
  }
  const signer = signerOf(flags);
  if (!trustedRoot) {
    throw new Error(
      '--bundle needs --trusted-root: nothing is trusted by default, and nothing is fetched.',
    );
  }
  const root = read('a trusted root', trustedRoot, text =>
    TrustedRoot.fromJSON(JSON.parse(text)),
  );
  const parsed = read('a Sigstore bundle', bundle, text =>
    bundleFromJSON(JSON.parse(text)),
  );
  try {
    verifyBundle(parsed, image.split('@sha256:')[1], signer, root);
  } catch (error) {
    throw new Error(
      `${bundle} is not a valid signature of ${image}: ${messageOf(error)}.`,
    );
  }
}
