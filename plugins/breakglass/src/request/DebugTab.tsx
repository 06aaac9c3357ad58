import { stringifyEntityRef } from '@backstage/catalog-model';
import { useEntity } from '@backstage/plugin-catalog-react';
import { Flex } from '@backstage/ui';
import { useSearchParams } from 'react-router-dom';
import { QueryProvider } from '../api/QueryProvider';
import { Panel } from '../display/layout';
import { OpenSessionNotice } from '../sessions/OpenSessionNotice';
import { SessionTable } from '../sessions/SessionTable';
import { newDraft } from './draft';
import { RequestForm } from './RequestForm';
import { WithTargets } from './WithTargets';

export function DebugTab() {
  const entityRef = stringifyEntityRef(useEntity().entity);
  const [search] = useSearchParams();
  return (
    <QueryProvider key={entityRef}>
      <Flex direction="column" gap="4" data-testid="breakglass">
        <OpenSessionNotice />
        <WithTargets entityRef={entityRef}>
          {(targets, refresh) => (
            <>
              <RequestForm
                entityRef={entityRef}
                targets={targets}
                initial={newDraft(search.get('preset') ?? undefined)}
                onRefused={refresh}
              />
              <Panel title="Sessions on this component">
                <SessionTable
                  filter={{ entityRef }}
                  empty="No sessions yet."
                  pageSize={5}
                />
              </Panel>
            </>
          )}
        </WithTargets>
      </Flex>
    </QueryProvider>
  );
}
