import { termFields } from '@tower/plugin-breakglass-common/internal';
import { signerExtras, signerPrefixOf } from '../proof/attestation';
import { proofClocks, type Provider } from '../proof/provider';
import { literal } from './policies/cel';

export interface AuthenticationOptions extends Provider {
  /** This cluster's name in the portal. A statement for another is refused. */
  cluster: string;
  groupsClaim: string;
  /** PEM, where the API server's own roots do not cover the issuer. */
  issuerCa?: string;
  jwtPrefix?: string;
}

/** A claim that may be a string or a list, as a list. */
function listOf(claim: string): string {
  const value = `dyn(claims[?${literal(claim)}].orValue([]))`;
  return `(type(${value}) == list ? ${value} : [${value}])`;
}

/** For the API server's `--authentication-config`. A token that passes is good for writing its own statement, and nothing else. */
export function renderAuthentication(options: AuthenticationOptions): object {
  const { issuer, clientId, factor, userClaim, issuerCa } = options;
  const prefix = literal(signerPrefixOf(options));
  const cluster = `cluster=${encodeURIComponent(options.cluster)}`;
  const rules = {
    "the token must be the approval page's alone": `${listOf('aud')}.all(client, client == ${literal(clientId)}) && claims.?azp.orValue(${literal(clientId)}) == ${literal(clientId)}`,
    'the sign-in needs a second factor': `${listOf(factor.claim)}.exists(value, value in ${literal(factor.values)})`,
    'the sign-in must be fresh': `int(claims.iat) - int(claims.auth_time) <= ${proofClocks.freshness}`,
    'the statement must be for this cluster': `string(claims.nonce).split(";")[${termFields.indexOf('cluster') + 1}] == ${literal(cluster)}`,
    ...(userClaim === 'email' && {
      'the address must be verified':
        'claims.?email_verified.orValue(true) == true',
    }),
  };
  return {
    // Kubernetes 1.30 has no v1.
    apiVersion: 'apiserver.config.k8s.io/v1beta1',
    kind: 'AuthenticationConfiguration',
    jwt: [
      {
        issuer: {
          url: issuer,
          audiences: [clientId],
          ...(issuerCa && { certificateAuthority: issuerCa }),
        },
        claimValidationRules: Object.entries(rules).map(
          ([message, expression]) => ({ expression, message }),
        ),
        claimMappings: {
          username: {
            expression: `${prefix} + string(claims.${userClaim}).lowerAscii()`,
          },
          // AKS takes only an expression here.
          groups: {
            expression: `${listOf(options.groupsClaim)}.map(group, ${prefix} + string(group))`,
          },
          extra: [
            { key: signerExtras.statement, valueExpression: 'claims.nonce' },
            {
              key: signerExtras.signedInAt,
              valueExpression: 'string(int(claims.auth_time))',
            },
          ],
        },
      },
    ],
  };
}
