import { annotations, debugName, labels, product } from '../../marks';
import { proofClocks } from '../../proof/provider';
import { holdCommand } from '../../session/copy/containers';
import { baselineCapabilities } from '../../session/copy/privileges';
import { carriedKinds } from '../../session/copy/volumes';
import type { Installation } from '../installation';
import { allOf, annotation, isEmpty, isOff, label, literal } from './cel';
import {
  expiresInTime,
  expiryWording,
  isCopy,
  isDebugName,
} from './conditions';
import {
  closedVolumes,
  masksProc,
  shellRules,
  staysConfined,
} from './debugContainer';
import { calledBy, requestsTo, type Policy, type Rule } from './policy';
import {
  createdAt,
  ifWarranted,
  lapsesAt,
  lastsAsSigned,
  shellWarrantRules,
  shellWarrantVariables,
  term,
} from './warrant';

const everyVolume = (condition: string) =>
  `object.spec.?volumes.orValue([]).all(v,\n${condition})`;

function warrantedCopyRules(): Rule[] {
  return [
    ...shellWarrantRules('copy'),
    // Admission cannot read the original, so this holds only the copy's own word to the terms.
    ifWarranted(
      'the warrant is for another pod',
      `${annotation('object', annotations.original)} == ${term('pod')} ||\n(${term('workload')} != "" && ${annotation('object', annotations.workload)} == ${term('workload')})`,
    ),
    ifWarranted(
      'nobody signed for this network',
      `${label('object', labels.egress)} == ${term('network')}`,
    ),
    ifWarranted(
      'nobody signed for a copy in which the app runs',
      `${term('hold')} == "false" ||\nvariables.containers.all(c, c.name != ${term('container')} || c.?command.orValue([]) == ${literal(holdCommand)})`,
    ),
    ifWarranted(
      'the copy would last longer than was signed for',
      lastsAsSigned(labels.ttl),
    ),
    ifWarranted(
      'the approval has lapsed',
      `${createdAt} <= ${lapsesAt} + ${proofClocks.start}`,
    ),
  ];
}

/** It says what must not be there, rather than what may, because other admission plugins add to a pod first. */
export function copyPodPolicy(installation: Installation): Policy {
  return {
    name: 'copy-pod',
    caller: calledBy(installation.identity),
    requests: [requestsTo(['pods'], ['CREATE'])],
    variables: {
      containers:
        'object.spec.containers + object.spec.?initContainers.orValue([])',
      // Break-glass can attach to any container with such a name.
      shells: `variables.containers.filter(c, ${isDebugName('c.name')})`,
      closedVolumes,
      ...shellWarrantVariables(installation),
    },
    rules: [
      {
        message: 'a copy must set automountServiceAccountToken to false',
        expression: '!object.spec.?automountServiceAccountToken.orValue(true)',
      },
      {
        message: "a copy must not use the node's namespaces",
        expression: allOf(
          ...['hostNetwork', 'hostPID', 'hostIPC'].map(flag =>
            isOff('object.spec', flag),
          ),
        ),
      },
      {
        message: "a copy must not use the node's ports",
        expression:
          'variables.containers.all(c, c.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0))',
      },
      {
        message:
          'a copy must have no host path, directly attached disk or claim of its own',
        expression: everyVolume(
          // A copy gets an emptyDir for an ephemeral volume, which would make a writable claim.
          carriedKinds
            .filter(kind => kind !== 'ephemeral')
            .map(kind => `has(v.${kind})`)
            .join(' ||\n'),
        ),
      },
      {
        message: "a copy's claims and shared storage must be read-only",
        expression: everyVolume(
          allOf(
            ...['persistentVolumeClaim', 'nfs', 'csi'].map(
              kind => `(!has(v.${kind}) || v.${kind}.?readOnly.orValue(false))`,
            ),
          ),
        ),
      },
      {
        message: 'nothing in a copy may be privileged',
        expression: allOf(
          staysConfined('object.spec'),
          `variables.containers.all(c,\n${allOf(
            isOff('c.?securityContext', 'privileged'),
            `c.?securityContext.?capabilities.?add.orValue([]).all(name, name in ${literal(baselineCapabilities)})`,
            isEmpty('c', 'volumeDevices'),
            staysConfined('c'),
            masksProc,
          )})`,
        ),
      },
      {
        message: 'a copy must not have a system priority class',
        expression:
          '!object.spec.?priorityClassName.orValue("").startsWith("system-")',
      },
      {
        // A grant that waits for its dependents to be deleted still grants.
        message: 'a copy must not hold up the deletion of an owner',
        expression: `object.metadata.?ownerReferences.orValue([]).all(owner, ${isOff('owner', 'blockOwnerDeletion')})`,
      },
      {
        message: 'a copy must have one debug container, named as the pod is',
        expression: allOf(
          'size(variables.shells) == 1',
          'object.spec.containers.exists(c, c.name == object.metadata.name)',
        ),
      },
      ...shellRules(installation),
      {
        message: `break-glass may create only a copy: a pod named ${debugName('<session id>')}, labelled ${labels.managedBy}=${product} and ${labels.copy}=true`,
        expression: isCopy('object'),
      },
      {
        message: `a copy must expire: it needs ${expiryWording}`,
        expression: expiresInTime('object'),
      },
      {
        message:
          'a copy must never restart, and must have an activeDeadlineSeconds within its expiry',
        expression: allOf(
          'object.spec.?restartPolicy.orValue("") == "Never"',
          // From Kubernetes 1.35, a container's own policy overrides the pod's, and even Never admits rules that restart it.
          'object.spec.containers.all(c, !has(c.restartPolicy))',
          'has(object.spec.activeDeadlineSeconds)',
          `object.spec.activeDeadlineSeconds <= duration(${label('object', labels.ttl)}).getSeconds()`,
          // The kubelet waits this long again once the deadline has passed.
          'object.spec.?terminationGracePeriodSeconds.orValue(30) <= 300',
        ),
      },
      ...warrantedCopyRules(),
    ],
  };
}
