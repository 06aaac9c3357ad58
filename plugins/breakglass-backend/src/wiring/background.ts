import { EntitlementWatch } from '../actions/entitlement';
import { DriftWatch } from '../drift/DriftWatch';
import { NamespaceWatch } from '../drift/NamespaceWatch';
import { registerGauges } from '../gauges';
import { scheduleSweep } from '../sweep';
import type { Parts } from './actions';
import type { Services } from './services';

/** Starts what no request causes: the gauges and the sweep. */
export async function startBackground(services: Services, parts: Parts) {
  const { store, tickets, chain, settings, clock } = parts;
  const { notifier, toBucket, toWebhook, toEvents, heads } = parts;
  const { runners, anchoring, indexer, locks, reviews, proofs } = parts;
  const entitlements = new EntitlementWatch(parts);
  const drift = new DriftWatch(parts);
  const namespaces = new NamespaceWatch(parts);

  registerGauges({
    ...parts,
    metrics: services.metrics,
    shippers: [toBucket, toWebhook].filter(each => each !== undefined),
    publisher: toEvents,
  });
  await scheduleSweep(services.scheduler, settings.clocks, {
    takeovers: () => runners.adoptAbandoned(),
    lapses: () => store.lapseDue(clock()),
    locks: () => locks.enforce(),
    entitlements: () => entitlements.lookIfDue(),
    reviews: () => reviews.chase(),
    attestations: () => proofs.withdrawUnused(),
    drift: () => drift.lookIfDue(),
    namespaces: () => namespaces.lookIfDue(),
    notifications: () => notifier.inbox.runDue(),
    webhook: () => notifier.webhook?.runDue(),
    'group-webhooks': () => notifier.groupWebhooks?.runDue(),
    tickets: () => tickets.dropExpired(),
    chain: () => chain.link(),
    anchors: () => anchoring.anchorDue(),
    heads: () => heads.anchorDue(),
    index: () => indexer.indexDue(),
    'audit-bucket': () => toBucket?.shipIfRested(),
    'audit-webhook': () => toWebhook?.shipIfRested(),
    'audit-events': () => toEvents.shipIfRested(),
  });
}
