import { mockServices } from '@backstage/backend-test-utils';
import { inboxChannel } from '../notifications/inbox';
import { Notifier } from '../notifications/Notifier';

const ownerAndAdmin = {
  owners: async refs => new Map([[refs[0], ['team']]]),
  ownersAndAdmins: async () => [
    { ref: 'owner', refs: ['team'] },
    { ref: 'admin', refs: [], isAdmin: true },
  ],
};

/** A notifier that delivers nothing at commit, so that each test says when that happens. */
export function followWithNotifier(
  { db, store, audit, clock },
  { send, directory = ownerAndAdmin, webhook = undefined },
) {
  const notifier = new Notifier({
    db,
    store,
    clock,
    logger: mockServices.logger.mock(),
    inbox: inboxChannel({ notifications: { send }, directory }),
    webhook,
  });
  audit.follow({
    onEvent: async (event, trx) => void (await notifier.onEvent(event, trx)),
  });
  const deliverDue = () =>
    Promise.all([notifier.inbox.runDue(), notifier.webhook?.runDue()]);
  return { notifier, deliverDue };
}
