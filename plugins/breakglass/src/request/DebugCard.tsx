import { stringifyEntityRef } from '@backstage/catalog-model';
import { useRouteRef } from '@backstage/core-plugin-api';
import { useEntity } from '@backstage/plugin-catalog-react';
import { ButtonLink, Text } from '@backstage/ui';
import { RiTerminalBoxLine } from '@remixicon/react';
import { QueryProvider } from '../api/QueryProvider';
import { Inline, Panel } from '../display/layout';
import { debugTabRouteRef } from '../routes';
import { OpenSessionNotice } from '../sessions/OpenSessionNotice';
import { presets } from './presets';
import { WithTargets } from './WithTargets';

export function DebugCard() {
  const entityRef = stringifyEntityRef(useEntity().entity);
  const tab = useRouteRef(debugTabRouteRef)();
  return (
    <QueryProvider>
      <Panel title="Debug">
        <OpenSessionNotice />
        <WithTargets entityRef={entityRef}>
          {({ environments }) => (
            <>
              <Text as="p" color="secondary">
                Open a short, read-only, recorded shell next to a pod in{' '}
                {[...new Set(environments.map(each => each.environment))].join(
                  ', ',
                )}
                .
              </Text>
              <Inline>
                <ButtonLink href={tab} iconStart={<RiTerminalBoxLine />}>
                  Debug
                </ButtonLink>
                {presets.map(({ id, question }) => (
                  <ButtonLink
                    key={id}
                    variant="secondary"
                    href={`${tab}?preset=${id}`}
                  >
                    {question}
                  </ButtonLink>
                ))}
              </Inline>
            </>
          )}
        </WithTargets>
      </Panel>
    </QueryProvider>
  );
}
