import { Flex, Select } from '@backstage/ui';
import type {
  TargetContainer,
  TargetEnvironment,
  TargetPod,
} from '@tower/plugin-breakglass-common/internal';
import { Aside, Code, Panel } from '../display/layout';
import { Notice } from '../display/Notice';
import { placeOf } from '../sessions/names';
import { TierPill } from '../sessions/TierPill';
import type { Choice, Draft } from './draft';
import { PodPicker } from './PodPicker';
import { Tiles } from './Tiles';

interface TargetFieldsProps {
  environments: TargetEnvironment[];
  draft: Draft;
  choice: Choice;
  onChange(change: Partial<Draft>): void;
}

export function TargetFields({
  environments,
  draft,
  choice: { environment, pod, container },
  onChange,
}: TargetFieldsProps) {
  // A container that was only a default is chosen afresh, since another may crash in this pod.
  const pick = (chosen: TargetPod) =>
    onChange(
      draft.picked === 'container'
        ? { pod: chosen }
        : { pod: chosen, picked: 'pod', container: undefined },
    );
  return (
    <Panel title="Where?">
      <Flex direction="column" gap="2">
        <Tiles
          label="Environment"
          size="small"
          value={environment && placeOf(environment)}
          onChange={key =>
            onChange({
              environment: key,
              pod: undefined,
              container: undefined,
              picked: undefined,
            })
          }
          tiles={environments.map(each => ({
            value: placeOf(each),
            title: each.environment,
            badge: <TierPill tier={each.tier} />,
            detail: placeOf(each),
          }))}
        />
        {environment && <TierFacts {...environment} />}
      </Flex>
      {environment && environment.pods.length > 0 && (
        <PodPicker
          key={placeOf(environment)}
          pods={environment.pods}
          chosen={pod}
          onChange={pick}
        />
      )}
      {environment?.pods.length === 0 && !environment.refusal && (
        <Notice
          status="info"
          title={`${environment.namespace} has no pods of this component now`}
        />
      )}
      {environment?.refusal?.code === 'not-a-target' && (
        <Notice
          status="warning"
          title={`No pod in ${environment.namespace} is known to be this component's`}
        >
          {environment.refusal.message}
        </Notice>
      )}
      {pod && pod.containers.length > 1 && (
        <Select
          label="Container"
          value={container}
          onChange={name =>
            onChange({ container: String(name), picked: 'container' })
          }
          options={pod.containers.map(each => ({
            id: each.name,
            label: labelOf(each),
          }))}
        />
      )}
    </Panel>
  );
}

function labelOf({ name, kind, running }: TargetContainer): string {
  const remarks = [
    kind === 'init' ? 'init container' : kind,
    !running && 'not running',
  ].filter(Boolean);
  return remarks.length > 0 ? `${name} (${remarks.join(', ')})` : name;
}

function TierFacts({ tierReason, needsApproval, tierFix }: TargetEnvironment) {
  return (
    <>
      <Aside>
        {tierReason}{' '}
        {needsApproval
          ? 'Someone else must approve first.'
          : 'You can start at once.'}
      </Aside>
      {tierFix && (
        <>
          <Aside>
            Only the portal enforces this tier. To make the cluster enforce it
            too:
          </Aside>
          <Code>{tierFix}</Code>
        </>
      )}
    </>
  );
}
