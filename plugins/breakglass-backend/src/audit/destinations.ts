// Where the audit chain is shipped. A name is stored with how far its destination has come.
import type { EventsService } from '@backstage/plugin-events-node';
import {
  auditEventsFile,
  type ChainedEvent,
} from '@tower/plugin-breakglass-common/internal';
import type { Bucket } from '../bucket/Bucket';
import { seconds, within, type Clock } from '../clock';
import type { Settings } from '../settings';
import { signedPost } from '../signedPost';
import { linesOf } from './AuditChain';

export interface Destination {
  name: string;
  /** The most events in one batch, all of which come again if it fails. */
  batchSize: number;
  send(batch: {
    first: number;
    last: number;
    events: ChainedEvent[];
  }): Promise<void>;
}

const linesType = 'application/x-ndjson';

export function bucketDestination(bucket: Bucket): Destination {
  return {
    // A new bucket gets the whole chain.
    name: `bucket ${bucket.name}`,
    batchSize: 200,
    async send({ first, last, events }) {
      const name = { bucket: bucket.name, key: auditEventsFile(first, last) };
      await bucket.putNow(name, linesType, Buffer.from(linesOf(events)));
    },
  };
}

export function webhookDestination(
  webhook: NonNullable<Settings['auditWebhook']>,
  clock: Clock,
): Destination {
  return {
    name: 'webhook',
    batchSize: 200,
    send: ({ first, last, events }) =>
      signedPost(webhook, {
        id: `audit-${first}-${last}`,
        at: clock(),
        contentType: linesType,
        body: linesOf(events),
      }),
  };
}

/** `started` resolves once every plugin has had its chance to subscribe. */
export function eventsDestination(
  service: EventsService,
  started: Promise<void>,
): Destination {
  return {
    name: 'events service',
    batchSize: 1,
    async send({ events: [eventPayload] }) {
      await started;
      await within(
        10 * seconds,
        service.publish({ topic: 'breakglass.audit', eventPayload }),
      ).catch(error => {
        // The events backend would refuse it for ever, and so keep every later event from its subscribers.
        if (error.statusCode !== 413) throw error;
      });
    },
  };
}
