import {
  acts,
  personPattern,
  termsPattern,
  termsPrefix,
} from '@tower/plugin-breakglass-common/internal';
import { rbacGroup } from '../../identity';
import { grantName } from '../../marks';
import {
  signerExtras,
  signerPrefixOf,
  statementApi,
} from '../../proof/attestation';
import { proofClocks } from '../../proof/provider';
import type { Installation } from '../installation';
import { allOf, isEmpty, literal } from './cel';
import {
  expiresInTime,
  expiryWording,
  inAppNamespace,
  isAttestation,
} from './conditions';
import { calledBy, requestsTo, type Policy } from './policy';
import { createdAt, term } from './warrant';

const extra = (key: string) =>
  `request.userInfo.?extra[?${literal(key)}].orValue([""])[0]`;

/** By its names and not its API group, for which a wildcard would do. An aggregated role's rules begin as null. */
const namesStatement = `has(object.rules) && dyn(object.rules) != null && object.rules.exists(rule,
  rule.?resourceNames.orValue([]).exists(name, name.startsWith(${literal(`${termsPrefix};`)})))`;

/** A person's token writes the Role that states what they signed in for, and nobody else writes one like it. */
export function attestationPolicy(installation: Installation): Policy {
  const rule = 'object.rules[0]';
  const prefix = literal(signerPrefixOf(installation));
  const isSigner = `request.userInfo.username.startsWith(${prefix})`;
  return {
    name: 'attestation',
    caller: {
      name: 'signer-or-statement',
      expression: `${isSigner} || (\n${allOf(
        namesStatement,
        '(request.operation == "CREATE" || object.?rules != oldObject.?rules)',
      )})`,
    },
    requests: [
      requestsTo(['roles', 'clusterroles'], ['CREATE', 'UPDATE'], rbacGroup),
    ],
    variables: {
      person: `request.userInfo.username.substring(size(${prefix}))`,
      statement: extra(signerExtras.statement),
      signedInAt: extra(signerExtras.signedInAt),
      act: 'variables.statement.split(":")[0]',
      termsText: 'variables.statement.substring(size(variables.act) + 1)',
      terms: 'variables.termsText.split(";")',
    },
    rules: [
      {
        message:
          'only the person who signed in for a statement may write a Role that names it',
        expression: allOf(
          isSigner,
          'request.operation == "CREATE"',
          'request.resource.resource == "roles"',
        ),
      },
      {
        message: 'this sign-in was not made for a statement',
        expression: allOf(
          `variables.statement.matches(${literal(`^(${acts.join('|')}):${termsPattern}$`)})`,
          `variables.person.matches(${literal(`^${personPattern}$`)})`,
          'variables.signedInAt.matches("^[1-9][0-9]{0,10}$")',
        ),
      },
      {
        message:
          'the Role must say exactly what was signed in for, by whom and when',
        expression: allOf(
          'size(object.?rules.orValue([])) == 1',
          `${rule}.apiGroups == [${literal(statementApi.group)}]`,
          `${rule}.resources == [${literal(statementApi.resource)}]`,
          `${rule}.verbs == [variables.act]`,
          `${rule}.?resourceNames.orValue([]) == [variables.termsText + " " + variables.person + " " + variables.signedInAt]`,
        ),
      },
      {
        message: "the Role must be in the app's namespace that was signed for",
        expression: allOf(
          `request.namespace == ${term('namespace')}`,
          inAppNamespace(installation),
        ),
      },
      {
        message:
          'only the requester requests or breaks the glass, and only someone else approves',
        expression: `(variables.person == ${term('requester')}) == (variables.act != "approve")`,
      },
      {
        // The right to break the glass is given for the whole cluster, and this narrows it.
        message: 'only an owner of the app, or an admin, breaks its glass',
        expression: `variables.act != "break-glass" ||
authorizer.group(${literal(statementApi.group)}).resource(${literal(statementApi.resource)}).namespace(request.namespace).check("approve").allowed()`,
      },
      {
        message: 'a sign-in cannot be dated ahead',
        expression: `int(variables.signedInAt) <= ${createdAt} + ${proofClocks.skew}`,
      },
      {
        message: `the Role must be named for its session, and must expire: it needs ${expiryWording}, and no finalizer`,
        expression: allOf(
          isAttestation('object'),
          `object.metadata.name.startsWith(${literal(grantName(''))} + ${term('session')})`,
          expiresInTime('object'),
          isEmpty('object.metadata', 'finalizers'),
        ),
      },
    ],
  };
}

export function attestationDeletePolicy({ identity }: Installation): Policy {
  return {
    name: 'attestation-delete',
    caller: calledBy(identity),
    requests: [requestsTo(['roles'], ['DELETE'], rbacGroup)],
    rules: [
      {
        message: 'break-glass may delete no Role but an attestation',
        expression: isAttestation('oldObject'),
      },
    ],
  };
}
