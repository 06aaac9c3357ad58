// The rules of the `cluster` level that a grant and a debug container share.
import {
  personPattern,
  termFields,
  termsPattern,
  type SignedTerms,
} from '@tower/plugin-breakglass-common/internal';
import { imageUser } from '../../image';
import { debugName, warrantFlag } from '../../marks';
import { statementApi, witness } from '../../proof/attestation';
import { proofClocks } from '../../proof/provider';
import { uidRange } from '../../session/user';
import type { Installation } from '../installation';
import { allOf, annotation, isEmpty, isOff, label, literal } from './cel';
import { onGround, sessionNameOf } from './conditions';
import type { Rule } from './policy';

/** In the message of each refusal that can also mean that the authorizer has yet to see a new witness binding. */
export const unsignedWording = 'has not signed in for these terms';

export const noWarrantWording = 'this namespace is at the cluster level';

/** One field of the terms, as text. Needs the variable `terms`, which is their parts. */
export function term(field: keyof SignedTerms): string {
  return `variables.terms[${termFields.indexOf(field) + 1}].substring(${field.length + 1})`;
}

export const createdAt = 'int(timestamp(object.metadata.creationTimestamp))';

/** The longest that a grant or a copy may last, in seconds. */
const signedSeconds = `int(${term('minutes')}) * 60 + ${proofClocks.grantMargin}`;

/** The last second at which a grant can be made. */
export const lapsesAt = `variables.lastSignedAt + ${proofClocks.approval + proofClocks.skew}`;

/** The same rule as the backend's: the stricter of the label and the cluster's level, where an unknown word is `cluster`. */
function atClusterLevel(installation: Installation): string {
  if (installation.approval === 'cluster')
    return `!(${onGround(installation)})`;
  return `!(namespaceObject.metadata.?labels[?${literal(installation.keys.approval)}].orValue("portal") in ["portal", "step-up"])`;
}

/** `subject` says whether this request needs a warrant at that level, and `text` finds it. */
export function warrantVariables(
  installation: Installation,
  subject: string,
  text: string,
): Record<string, string> {
  return {
    needsWarrant: allOf(subject, atClusterLevel(installation)),
    warrantText: text,
    warrant: 'variables.warrantText.split(" ")',
    terms: 'variables.warrant[0].split(";")',
    alone: 'size(variables.warrant) == 3',
    firstAct: 'variables.alone ? "break-glass" : "request"',
    lastSignedAt: 'int(variables.warrant[size(variables.warrant) - 1])',
  };
}

export function ifWarranted(message: string, ...conditions: string[]): Rule {
  return {
    message,
    expression: `!variables.needsWarrant || (\n${allOf(...conditions)})`,
  };
}

/** One expression can afford two of these. */
function witnessed(act: string, signature: string): string {
  return `authorizer.serviceAccount(${literal(witness.namespace)}, ${literal(witness.name)})
  .group(${literal(statementApi.group)}).resource(${literal(statementApi.resource)}).namespace(request.namespace)
  .name(variables.warrant[0] + " " + ${signature}).check(${act}).allowed()`;
}

const signatureAt = (index: number) =>
  `variables.warrant[${index}] + " " + variables.warrant[${index + 1}]`;

/** That the warrant is true. What it allows is for each policy to say. */
export function warrantRules(): Rule[] {
  const nobody = literal('nobody 0');
  return [
    ifWarranted(
      `${noWarrantWording}: it needs a warrant, with the requester's and an approver's sign-ins, or one person's for a broken glass`,
      `variables.warrantText.matches(${literal(`^${termsPattern}( ${personPattern} [1-9][0-9]{0,10}){1,2}$`)})`,
    ),
    ifWarranted(
      'the warrant is for another namespace',
      `${term('namespace')} == request.namespace`,
    ),
    ifWarranted(
      'the warrant must be signed by its requester, and approved by someone else',
      `variables.warrant[1] == ${term('requester')}`,
      '(variables.alone || variables.warrant[3] != variables.warrant[1])',
    ),
    ifWarranted(
      `the witness is allowed a statement that nobody made: remove whatever gives ${witness.namespace}/${witness.name} wider rights`,
      `!${witnessed('variables.firstAct', nobody)}`,
      `!${witnessed('"approve"', nobody)}`,
    ),
    ifWarranted(
      `the requester ${unsignedWording}`,
      `variables.alone || ${witnessed('"request"', signatureAt(1))}`,
    ),
    ifWarranted(
      `the approver ${unsignedWording}`,
      `variables.alone || ${witnessed('"approve"', signatureAt(3))}`,
    ),
    ifWarranted(
      `the person who breaks the glass ${unsignedWording}`,
      `!variables.alone || ${witnessed('"break-glass"', signatureAt(1))}`,
    ),
    ifWarranted(
      'the request had lapsed when it was approved',
      `variables.lastSignedAt <= int(variables.warrant[2]) + ${proofClocks.request + proofClocks.freshness + proofClocks.skew}`,
    ),
  ];
}

export function lastsAsSigned(ttlLabel: string): string {
  return `duration(${label('object', ttlLabel)}).getSeconds() <= ${signedSeconds}`;
}

/** That the container which was signed for is there, as `app`, and meets the condition. */
export function anyApp(condition: string): string {
  return `(dyn(object.spec.containers) + dyn(object.spec.?initContainers.orValue([]))).exists(app,
  app.name == ${term('container')} && ${condition})`;
}

const shell = 'variables.shells[0]';
const argumentsFor = (flag: string) =>
  `${shell}.?args.orValue([]).filter(a, a.startsWith(${literal(flag)}))`;

/** Needs the variable `shells`. */
export function shellWarrantVariables(
  installation: Installation,
): Record<string, string> {
  return {
    ...warrantVariables(
      installation,
      'size(variables.shells) > 0',
      `(${argumentsFor(warrantFlag)} + [${literal(warrantFlag)}])[0].substring(${warrantFlag.length})`,
    ),
    limits: argumentsFor('--limit='),
    uidRange: annotation('namespaceObject', uidRange.annotation),
    // The same rule as `defaultUserIn`.
    defaultUser: `!variables.uidRange.matches(${literal(uidRange.pattern)}) ? ${imageUser.uid} :
variables.uidRange.contains("-") ? int(variables.uidRange.split("-")[1]) :
int(variables.uidRange.split("/")[0]) + int(variables.uidRange.split("/")[1]) - 1`,
  };
}

/**
 * A grant opens a whole namespace, so each debug container brings its own warrant. The supervisor does not start
 * if a flag is given twice, so finding a flag once is enough.
 */
export function shellWarrantRules(mode: SignedTerms['mode']): Rule[] {
  const signedFor = (option: keyof SignedTerms) => `${term(option)} == "true"`;
  return [
    ...warrantRules(),
    ifWarranted(
      'the warrant is for another session',
      'size(variables.shells) == 1',
      `${sessionNameOf(shell)} == ${literal(debugName(''))} + ${term('session')}`,
    ),
    ifWarranted(
      'the warrant is for another mode',
      `${term('mode')} == ${literal(mode)}`,
    ),
    ifWarranted(
      'nobody signed for process access to this container',
      `(${signedFor('processAccess')} && ${shell}.?targetContainerName.orValue("") in ["", ${term('container')}]) ||\n(${shell}.?targetContainerName.orValue("") == "" && ${isOff('object.spec', 'shareProcessNamespace')})`,
    ),
    ifWarranted(
      'nobody signed for access to these volumes',
      `${isEmpty(shell, 'volumeMounts')} || (${signedFor('volumeAccess')} && (${
        // A copy with only the shell has no app to compare with.
        mode === 'copy' ? `!${anyApp('true')} ||\n` : ''
      }${anyApp(`${shell}.volumeMounts.all(m, app.?volumeMounts.orValue([]).exists(own, own.name == m.name))`)}))`,
    ),
    ifWarranted(
      "nobody signed for a shell with the app's user",
      `${signedFor('processAccess')} || ${signedFor('volumeAccess')} ||\n(${shell}.securityContext.runAsUser in [${imageUser.uid}, variables.defaultUser] && ${shell}.securityContext.runAsGroup == ${imageUser.gid})`,
    ),
    ifWarranted(
      'nobody signed for a shell with this user',
      `${term('runAs')} in ["", string(${shell}.securityContext.runAsUser) + ":" + string(${shell}.securityContext.runAsGroup)]`,
    ),
    ifWarranted(
      'nobody signed for this network',
      // An egress profile cannot hold for a live shell, which has all of its pod's network or none.
      `${term('network')} ${mode === 'live' ? '== "pod"' : '!= "none"'} || "--network=none" in ${shell}.args`,
    ),
    ifWarranted(
      'nobody signed for these destinations',
      `"--destinations=" + ${term('destinations')} in ${shell}.args`,
    ),
    ifWarranted(
      'nobody signed for process control',
      `${signedFor('processControl')} || "--process-control=false" in ${shell}.args`,
    ),
    // These two flags are also what opens a pod to port-forwarding.
    ...(['downloads', 'forwarding'] as const).map(name =>
      ifWarranted(
        `nobody signed for ${name}`,
        `${signedFor(name)} || ${argumentsFor(`--${name}=`)} == [${literal(`--${name}=false`)}]`,
      ),
    ),
    ifWarranted(
      'these terms do not hold without the broker',
      [
        `"--fallback=none" in ${shell}.args`,
        ...(mode === 'copy'
          ? [
              signedFor('processControl'),
              `(${signedFor('hold')} && ${term('processAccess')} == "false")`,
            ]
          : []),
      ].join(' ||\n'),
    ),
    // An open attach outlives its grant, so only this deadline ends the shell of a portal that lies.
    ifWarranted(
      "the shell's --limit is later than was signed for",
      'size(variables.limits) == 1',
      'variables.limits[0].matches("^--limit=[0-9]{1,11}$")',
      `int(variables.limits[0].substring(8)) <= ${lapsesAt} + ${signedSeconds}`,
    ),
  ];
}
