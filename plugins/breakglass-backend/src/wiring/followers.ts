import {
  bucketDestination,
  eventsDestination,
  webhookDestination,
  type Destination,
} from '../audit/destinations';
import { Shipper } from '../audit/Shipper';
import { AuditHeads } from '../evidence/AuditHeads';
import { groupChannels } from '../notifications/groupWebhooks';
import { inboxChannel } from '../notifications/inbox';
import { Notifier } from '../notifications/Notifier';
import { nudgePages } from '../notifications/signals';
import { webhookChannel } from '../notifications/webhook';
import type { Foundation } from './foundation';
import type { Services } from './services';

export type Followers = ReturnType<typeof buildFollowers>;

/** What follows from an audit event. */
export function buildFollowers(services: Services, foundation: Foundation) {
  const { notifications, signals } = services;
  const { db, store, audit, chain, bucket, directory } = foundation;
  const { settings, appUrl, clock, logger } = foundation;
  const { webhook, groupWebhooks, auditWebhook } = settings;
  const notifier = new Notifier({
    db,
    store,
    clock,
    logger,
    inbox: inboxChannel({ notifications, directory }),
    webhook: webhook && webhookChannel({ webhook, appUrl, clock }),
    groupWebhooks:
      groupWebhooks.length > 0
        ? groupChannels({
            groupWebhooks,
            directory,
            appUrl,
            clock,
            logger,
          })
        : undefined,
  });
  audit.follow(notifier);
  audit.follow(nudgePages({ signals, logger }));
  const started = new Promise<void>(resolve =>
    services.rootLifecycle.addStartupHook(resolve),
  );
  const shipTo = (destination: Destination) =>
    new Shipper({ db, chain, destination, clock });
  const toBucket = bucket && shipTo(bucketDestination(bucket));
  const toWebhook =
    auditWebhook && shipTo(webhookDestination(auditWebhook, clock));
  const toEvents = shipTo(eventsDestination(services.events, started));
  const heads = new AuditHeads({ ...foundation, shipper: toBucket });
  return { notifier, toBucket, toWebhook, toEvents, heads };
}
