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

export interface GroupChannels {
  groupsToTell(subject: Subject): Promise<string[]>;
  channelOf(group: string): Channel;
}

/** Tells a team, in its own channel, of what happens on its own apps. */
export function groupChannels({
  groupWebhooks,
  directory,
  appUrl,
  clock,
  logger,
}: GroupWebhooksDeps): GroupChannels {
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

  return {
    async groupsToTell(subject) {
      const owning = await owningGroups(subject);
      return groupWebhooks
        .map(({ group }) => group)
        .filter(group => owning.includes(group));
    },
    channelOf: group => async message => {
      // It may have left the settings while its message waited.
      const webhook = groupWebhooks.find(each => each.group === group);
      if (!webhook) return;
      await webhookChannel({ webhook, appUrl, clock })(message).catch(error => {
        logger.warn(
          `The webhook of ${group} failed, and will be called again: ${reasonOf(error)}`,
        );
        // This kind of error holds up no other team's message.
        throw new NotYetError();
      });
    },
  };
}
