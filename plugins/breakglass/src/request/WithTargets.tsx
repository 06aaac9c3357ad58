import { Flex, Text } from '@backstage/ui';
import type { Targets } from '@tower/plugin-breakglass-common/internal';
import type { ReactNode } from 'react';
import { useTargets } from '../api/useTargets';
import { Code } from '../display/layout';
import { LoadStatus, Notice } from '../display/Notice';
import { LockedOutNotice } from '../locks/LockedOutNotice';

interface WithTargetsProps {
  entityRef: string;
  children(targets: Targets, refresh: () => void): ReactNode;
}

/** Shows its children once the component has an environment, and otherwise says why it has none. */
export function WithTargets({ entityRef, children }: WithTargetsProps) {
  const query = useTargets(entityRef);
  const { value: targets, failure, refresh } = query;

  if (failure?.code === 'locked') return <LockedOutNotice lock={failure} />;
  if (failure?.code === 'not-allowed') {
    return (
      <Notice status="info" title="Debugging is for this component's owners">
        {failure.message} If you need a look inside, ask the team that owns it.
      </Notice>
    );
  }
  if (!targets) return <LoadStatus what="environments" of={query} />;

  const { environments, unreachable, labelCommand } = targets;
  return (
    <Flex direction="column" gap="4">
      {failure && (
        <Notice status="warning" title="The pods shown may be out of date">
          {failure.message}
        </Notice>
      )}
      {unreachable.map(({ cluster, message }) => (
        <Notice
          key={cluster}
          status="warning"
          title={`Cluster ${cluster} did not answer, so its environments are missing or out of date`}
        >
          {message}
        </Notice>
      ))}
      {environments.length > 0 && children(targets, refresh)}
      {environments.length === 0 && unreachable.length === 0 && (
        <>
          <Notice
            status="info"
            title="No namespace was found for this component"
          >
            A namespace belongs to a component by its labels. Nothing in the
            catalog can claim one.
          </Notice>
          <Text as="p">Ask a cluster operator to run:</Text>
          <Code>{labelCommand}</Code>
        </>
      )}
    </Flex>
  );
}
