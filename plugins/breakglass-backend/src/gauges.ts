// These are read from the database at each collection, so every replica reports the same.
import type { MetricsService } from '@backstage/backend-plugin-api/alpha';
import {
  runningStates,
  waitingStates,
} from '@tower/plugin-breakglass-common/internal';
import type { AuditChain } from './audit/AuditChain';
import type { Shipper } from './audit/Shipper';
import { seconds, type Clock } from './clock';
import type { Backlog } from './database/backlog';
import type { Anchoring } from './evidence/Anchoring';
import type { Notifier } from './notifications/Notifier';
import type { Indexer } from './search/Indexer';
import { atLeast, isSet, oneOf } from './sessions/conditions';
import type { SessionStore } from './sessions/SessionStore';

interface GaugeDeps {
  metrics: MetricsService;
  store: SessionStore;
  anchoring: Anchoring;
  indexer: Indexer;
  notifier: Notifier;
  chain: AuditChain;
  /** Of the chain to the bucket and the audit webhook. */
  shippers: Shipper[];
  publisher: Shipper;
  clock: Clock;
}

/** Each kind of work, by its label. */
function backlogsOf(deps: GaugeDeps): Record<string, () => Promise<Backlog>> {
  const { store, anchoring, indexer, notifier, chain } = deps;
  const unshipped = async (shippers: Shipper[]) =>
    chain.backlogAfter(await Promise.all(shippers.map(each => each.mark())));
  return {
    cleanup: () => store.backlog({ state: 'ending' }),
    sealing: () =>
      store.backlog({
        leaseUntil: atLeast(0),
        endedAt: isSet,
        bucket: isSet,
        sealed: null,
      }),
    anchoring: () => anchoring.jobs.backlog(),
    indexing: () => indexer.jobs.backlog(),
    shipping: () => unshipped(deps.shippers),
    events: () => unshipped([deps.publisher]),
    notifications: () => notifier.inbox.backlog(),
    webhook: async () => notifier.webhook?.backlog() ?? { count: 0 },
    'group-webhooks': async () =>
      notifier.groupWebhooks?.backlog() ?? { count: 0 },
  };
}

export function registerGauges(deps: GaugeDeps): void {
  const { metrics, store, clock } = deps;
  const backlogs = Object.entries(backlogsOf(deps));

  const states = [...waitingStates, ...runningStates];
  metrics
    .createObservableGauge('breakglass.open_sessions', {
      description: 'Sessions that are not over, by state',
    })
    .addCallback(async result => {
      const open = await store.statuses({ state: oneOf(states) });
      for (const state of states)
        result.observe(open.filter(each => each.state === state).length, {
          state,
        });
    });

  metrics
    .createObservableGauge('breakglass.backlog', {
      description: 'Items that wait, by kind of work',
    })
    .addCallback(async result => {
      for (const [work, backlog] of backlogs)
        result.observe((await backlog()).count, { work });
    });

  metrics
    .createObservableGauge('breakglass.backlog_age_seconds', {
      description: 'How long the oldest item has waited',
      unit: 's',
    })
    .addCallback(async result => {
      for (const [work, backlog] of backlogs) {
        const { since } = await backlog();
        result.observe(since === undefined ? 0 : (clock() - since) / seconds, {
          work,
        });
      }
    });
}
