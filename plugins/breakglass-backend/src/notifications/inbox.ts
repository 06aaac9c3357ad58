import type {
  NotificationRecipients,
  NotificationService,
} from '@backstage/plugin-notifications-node';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import type { Directory } from '../targets/Directory';
import { secondPeople } from '../targets/ownership';
import {
  AbsentChannelError,
  wordingOf,
  type Audience,
  type Channel,
  type Subject,
} from './messages';

/** Backstage's own notifications. */
export function inboxChannel({
  notifications,
  directory,
}: {
  notifications: NotificationService;
  directory: Directory;
}): Channel {
  async function usersOf(
    audience: Audience,
    subject?: Subject,
  ): Promise<string[]> {
    if (!subject)
      return (await directory.ownersAndAdmins([])).map(({ ref }) => ref);
    const { entityRef: ref, pinnedOwner, requester } = subject;
    if (audience === 'requester') return [requester];
    if (audience === 'involved') {
      const asked = subject.approval ? await usersOf('approvers', subject) : [];
      return [
        ...new Set([requester, ...asked, subject.decision?.by ?? requester]),
      ];
    }
    const owners = (await directory.owners([ref])).get(ref) ?? [];
    const others = secondPeople(
      await directory.ownersAndAdmins(owners),
      { ref, owners, pinnedOwner },
      requester,
    );
    // Admins can answer for any app, but are asked only where no owner can.
    const [first, second] =
      audience === 'admins'
        ? [others.admins, others.owners]
        : [others.owners, others.admins];
    return first.length > 0 ? first : second;
  }

  return async message => {
    const { audience, severity, title, text, path } = wordingOf(message);
    const recipients: NotificationRecipients =
      audience === 'everyone'
        ? { type: 'broadcast' }
        : {
            type: 'entity',
            entityRef: await usersOf(audience, message.subject),
          };
    if (recipients.type === 'entity' && recipients.entityRef.length === 0)
      return;
    try {
      // The scope makes a repeated delivery replace the first.
      await notifications.send({
        recipients,
        payload: {
          title,
          description: text,
          link: path,
          severity,
          topic: message.event.type,
          scope: message.id,
        },
      });
    } catch (error) {
      // The service's error has its status only in the message.
      if (messageOf(error).endsWith('status 404'))
        throw new AbsentChannelError('this portal has no notifications plugin');
      throw error;
    }
  };
}
