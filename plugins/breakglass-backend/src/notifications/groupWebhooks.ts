import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Clock } from '../clock';
import { NotYetError } from '../database/JobQueue';
import { reasonOf } from '../reasonOf';
import type { Settings } from '../settings';
import type { Directory } from '../targets/Directory';
import type { Channel, Subject } from './messages';
import { webhookChannel } from './webhook';

interface GroupWebhooksDeps {
  groupWebhooks: Settings['groupWebhooks'];
  directory: Directory;
  appUrl: string;
  clock: Clock;
  logger: LoggerService;
}

/** Tells a team, in its own channel, of what happens on its own apps. */
export function groupWebhooksChannel({
  groupWebhooks,
  directory,
  appUrl,
  clock,
  logger,
}: GroupWebhooksDeps): Channel {
  async function owningGroups({ entityRef, pinnedOwner }: Subject) {
    const owners = (await directory.owners([entityRef])).get(entityRef) ?? [];
    if (pinnedOwner === undefined) return owners;
    // An owner that was changed in the catalog must not hear what the pin keeps from it.
    const pinned = (await directory.ownersAndAdmins(owners)).filter(
      ({ refs }) => refs.includes(pinnedOwner),
    );
    return [
      pinnedOwner,
      ...owners.filter(owner =>
        pinned.some(({ refs }) => refs.includes(owner)),
      ),
    ];
  }

  return async message => {
    if (!message.subject) return;
    const groups = await owningGroups(message.subject);
    const calls = groupWebhooks
      .filter(({ group }) => groups.includes(group))
      .map(({ group, ...webhook }) =>
        webhookChannel({ webhook, appUrl, clock })(message).then(
          () => true,
          error => {
            logger.warn(
              `The webhook of ${group} failed, and will be called again: ${reasonOf(error)}`,
            );
            return false;
          },
        ),
      );
    // This kind of error holds up no other team's message.
    if ((await Promise.all(calls)).includes(false)) throw new NotYetError();
  };
}
