import { EntityRefLink } from '@backstage/plugin-catalog-react';
import type { Attention } from '@tower/plugin-breakglass-common/internal';
import { Aside, Panel } from '../display/layout';
import { Notice } from '../display/Notice';
import { PlainTable } from '../display/PlainTable';
import { sessionColumns } from './sessionColumns';

export function Unanswered({
  unanswered,
  when,
}: Pick<Attention, 'unanswered'> & { when: string }) {
  const name = 'Requests that nobody answered';
  return (
    <Panel title={name}>
      <Aside>These lapsed {when} while they waited for an approver.</Aside>
      <PlainTable
        stacks
        name={name}
        rows={unanswered}
        columns={sessionColumns}
        empty="None."
      />
    </Panel>
  );
}

export function FewApprovers({
  fewApprovers,
  notSurveyed,
}: Omit<Attention, 'unanswered'>) {
  const name = 'Apps with fewer than two approvers';
  return (
    <Panel title={name}>
      <Aside>
        As of now, an owner who asks here has no other owner to answer, and must
        wait for an admin. Add someone to the owning group.
      </Aside>
      {notSurveyed.map(({ why }) => (
        <Notice key={why} status="warning" title="This list may lack apps">
          {why}
        </Notice>
      ))}
      <PlainTable
        stacks
        name={name}
        rows={fewApprovers}
        columns={[
          {
            label: 'App',
            cell: row => <EntityRefLink entityRef={row.entityRef} hideIcon />,
          },
          { label: 'Where', cell: row => `${row.cluster}/${row.namespace}` },
          { label: 'Owners', numeric: true, cell: row => row.owners },
          { label: 'Admins', numeric: true, cell: row => row.admins },
        ]}
        empty="None."
      />
    </Panel>
  );
}
