import { Flex, Tab, TabList, TabPanel, Tabs } from '@backstage/ui';
import { openStates } from '@tower/plugin-breakglass-common/internal';
import { useSearchParams } from 'react-router-dom';
import { Halves, Panel } from '../display/layout';
import { LocksPanel } from '../locks/LocksPanel';
import { OpenSessionNotice } from '../sessions/OpenSessionNotice';
import { SessionTable } from '../sessions/SessionTable';
import { AttentionPanels } from './AttentionPanels';
import { History } from './History';
import { MySessions } from './MySessions';
import styles from './overview.module.css';

const views = { mine: 'Mine', open: 'Open now', history: 'History' };

/** What needs the user comes first. */
export function OverviewPage() {
  const [search, setSearch] = useSearchParams();
  const view =
    Object.keys(views).find(id => id === search.get('view')) ?? 'mine';
  return (
    <Flex direction="column" gap="4">
      <OpenSessionNotice />
      <Halves>
        <Panel title="Waiting for me">
          <SessionTable
            narrow
            filter={{ state: ['requested'], can: 'approve' }}
            empty="No request waits for your approval."
          />
        </Panel>
        <Panel title="Reviews due">
          <SessionTable
            narrow
            pageSize={5}
            filter={{ reviewDue: true, can: 'review' }}
            empty="No broken glass waits for your review."
          />
        </Panel>
      </Halves>
      <Panel title="Sessions">
        <Tabs
          selectedKey={view}
          onSelectionChange={key =>
            key !== view && setSearch({ view: String(key) }, { replace: true })
          }
        >
          <TabList aria-label="Which sessions">
            {Object.entries(views).map(([id, label]) => (
              <Tab key={id} id={id}>
                {label}
              </Tab>
            ))}
          </TabList>
          <TabPanel id="mine" className={styles.view}>
            <MySessions empty="You have had no session yet. To start one, open a component in the catalog and choose Debug." />
          </TabPanel>
          <TabPanel id="open" className={styles.view}>
            <SessionTable
              filter={{ state: [...openStates] }}
              empty="No session that you may see is open."
            />
          </TabPanel>
          <TabPanel id="history" className={styles.view}>
            <History />
          </TabPanel>
        </Tabs>
      </Panel>
      <AttentionPanels />
      <LocksPanel />
    </Flex>
  );
}
