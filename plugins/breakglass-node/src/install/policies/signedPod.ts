// Which live pod a warrant opens: the one that was signed for, or one that could have replaced it.
import { debugName, warrantFlag } from '../../marks';
import { revisionLabels, templateHashLabels } from '../../session/workload';
import { allOf, isOff, label, literal } from './cel';
import { isDebugName } from './conditions';
import type { Rule } from './policy';
import { anyApp, ifWarranted, term } from './warrant';

const isNamed = `oldObject.metadata.name == ${term('pod')}`;
const hasImage = anyApp(`app.image == ${term('image')}`);

/** The same rule as `workloadOf`, for the `replicatedKinds`. */
const isOfWorkload = `oldObject.metadata.?ownerReferences.orValue([]).exists(owner,\n${allOf(
  'owner.?controller.orValue(false)',
  'owner.kind in ["ReplicaSet", "ReplicationController"]',
  `(${[
    `${term('workload')} == owner.kind + "/" + owner.name`,
    ...Object.entries(templateHashLabels).map(
      ([kind, key]) =>
        `${term('workload')} + "-" + ${label('oldObject', key)} == ${literal(`${kind}/`)} + owner.name`,
    ),
  ].join(' ||\n')})`,
)})`;

/** The same rule as `revisionOf`. */
const revision = `([${revisionLabels.map(key => label('oldObject', key)).join(', ')}].filter(value, value != "") + [oldObject.metadata.uid])[0]`;

const readsNothing = allOf(
  `${term('processAccess')} == "false"`,
  `${term('volumeAccess')} == "false"`,
  isOff('oldObject.spec', 'hostNetwork'),
);

export function signedPodRules(): Rule[] {
  return [
    ifWarranted(
      'the warrant is for another pod',
      // Break-glass writes a copy's owners and labels itself.
      `${isNamed} || (\n${allOf(isOfWorkload, `${term('image')} != ""`, `!${isDebugName('oldObject.metadata.name')}`)})`,
    ),
    ifWarranted(
      'the warrant is for another image',
      `${term('image')} == "" || ${hasImage}`,
    ),
    // A statement is too short to list what a pod mounts, but pods of one template all mount the same.
    ifWarranted(
      'the warrant is for a pod of another template',
      `(${readsNothing}) ||\n${revision} == ${term('revision')} ||\n(${term('revision')} == "" && ${isNamed})`,
    ),
    ifWarranted(
      "the warrant replaces another person's session",
      `oldObject.spec.?ephemeralContainers.orValue([]).all(c,
  c.name != ${literal(debugName(''))} + ${term('replaces')} ||
  c.?args.orValue([]).exists(a, a.startsWith(${literal(warrantFlag)}) && a.contains(";requester=" + ${term('requester')} + ";")))`,
    ),
  ];
}
