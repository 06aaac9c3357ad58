import { rbacGroup, subjectOf, type Identity } from '../../identity';
import {
  annotations,
  grantName,
  installedName,
  labels,
  product,
} from '../../marks';
import { witness } from '../../proof/attestation';
import type { Installation } from '../installation';
import { allOf, annotation, isEmpty, literal } from './cel';
import {
  bindsDebugRole,
  expiresInTime,
  expiryWording,
  hasAttestationName,
  hasGrantName,
  inAppNamespace,
  isAttestation,
  isGrant,
  isManaged,
  onGround,
} from './conditions';
import { calledBy, requestsTo, type Policy, type Rule } from './policy';
import {
  createdAt,
  ifWarranted,
  lapsesAt,
  lastsAsSigned,
  term,
  warrantRules,
  warrantVariables,
} from './warrant';

function isOnlyFor(object: string, identity: Identity): string {
  const { kind, name, namespace = '' } = subjectOf(identity);
  return allOf(
    `size(${object}.?subjects.orValue([])) == 1`,
    `${object}.subjects[0].kind == ${literal(kind)}`,
    `${object}.subjects[0].name == ${literal(name)}`,
    `${object}.subjects[0].?namespace.orValue("") == ${literal(namespace)}`,
  );
}

function ofGrant(message: string, expression: string): Rule {
  return { message, expression: `!variables.newGrant || (\n${expression})` };
}

function witnessRule(installation: Installation): Rule {
  return {
    message: `a witness binding must show the Role of its own name to ${witness.namespace}/${witness.name} alone, in an app's namespace, and must expire`,
    expression: `request.operation != "CREATE" || variables.newGrant || (\n${allOf(
      'object.roleRef.kind == "Role"',
      'object.roleRef.name == object.metadata.name',
      isOnlyFor('object', witness),
      inAppNamespace(installation),
      isManaged('object'),
      expiresInTime('object'),
      isEmpty('object.metadata', 'finalizers'),
    )})`,
  };
}

function warrantedGrantRules(): Rule[] {
  return [
    ...warrantRules(),
    ifWarranted(
      'the warrant is for another session',
      `object.metadata.name == ${literal(grantName(''))} + ${term('session')}`,
    ),
    ifWarranted(
      'the warrant is for another mode',
      `object.roleRef.name == ${literal(installedName('debug-'))} + ${term('mode')}`,
    ),
    ifWarranted(
      'the grant would last longer than was signed for',
      lastsAsSigned(labels.ttl),
    ),
    ifWarranted(
      'a grant carries the glass-broken mark exactly when one person signed alone',
      'variables.glassBroken == variables.alone',
    ),
    ifWarranted('the approval has lapsed', `${createdAt} <= ${lapsesAt}`),
  ];
}

export function rolebindingPolicy(installation: Installation): Policy {
  const { identity, keys } = installation;
  const person = (key: string) =>
    `${annotation('object', key)}.trim().lowerAscii()`;
  return {
    name: 'rolebinding',
    caller: calledBy(identity),
    requests: [
      requestsTo(['rolebindings'], ['CREATE', 'UPDATE', 'DELETE'], rbacGroup),
    ],
    variables: {
      onGround: onGround(installation),
      requester: person(annotations.requester),
      approver: person(annotations.approver),
      glassBroken: `${annotation('object', annotations.glassBroken)} == "true"`,
      newGrant: `request.operation == "CREATE" && !${hasAttestationName('object')}`,
      ...warrantVariables(
        installation,
        'variables.newGrant',
        annotation('object', annotations.warrant),
      ),
    },
    rules: [
      {
        message: 'a grant cannot be changed',
        expression: 'request.operation != "UPDATE"',
      },
      {
        message: 'break-glass may delete only its own grants',
        expression: `request.operation != "DELETE" || (\n${allOf(isGrant('oldObject'), isOnlyFor('oldObject', identity))}) || (\n${allOf(isAttestation('oldObject'), isOnlyFor('oldObject', witness))})`,
      },
      witnessRule(installation),
      ofGrant(
        `a grant must be named ${grantName('<session id>')}`,
        hasGrantName('object'),
      ),
      ofGrant(
        'a grant must bind one of the two debug roles',
        bindsDebugRole('object'),
      ),
      ofGrant(
        "a grant's only subject must be break-glass itself",
        isOnlyFor('object', identity),
      ),
      ofGrant(
        `a grant must be in an app's namespace, labelled ${keys.app} and ${keys.env}`,
        inAppNamespace(installation),
      ),
      ofGrant(
        'a grant must have no finalizer, which would keep it past its expiry',
        isEmpty('object.metadata', 'finalizers'),
      ),
      ofGrant('a grant must name its requester', 'variables.requester != ""'),
      ofGrant(
        'nobody approves their own session',
        'variables.approver != variables.requester',
      ),
      ofGrant(
        'a grant carries an approver or the glass-broken mark, never both',
        'variables.approver == "" || !variables.glassBroken',
      ),
      ofGrant(
        'a grant on Flight needs an approver or the glass-broken mark',
        'variables.onGround || variables.approver != "" || variables.glassBroken',
      ),
      ofGrant(
        `a grant must carry the label ${labels.managedBy}=${product}`,
        isManaged('object'),
      ),
      ofGrant(
        `a grant must expire: it needs ${expiryWording}`,
        expiresInTime('object'),
      ),
      ...warrantedGrantRules(),
    ],
  };
}
