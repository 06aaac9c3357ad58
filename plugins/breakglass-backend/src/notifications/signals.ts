import type { LoggerService } from '@backstage/backend-plugin-api';
import type { SignalsService } from '@backstage/plugin-signals-node';
import {
  messageOf,
  signalChannel,
  type AuditEventType,
} from '@tower/plugin-breakglass-common/internal';
import type { Follower } from '../audit/AuditLog';

/** These change no session. A page's own reads can cause some, so a nudge for them could loop. */
const quiet: AuditEventType[] = [
  'refusal',
  'play',
  'download',
  'view',
  'search',
  'attach',
  'logs',
  'takeover',
];

/** A broadcast reaches people who may see nothing of the session, so it says nothing. */
export function nudgePages({
  signals,
  logger,
}: {
  signals: SignalsService;
  logger: LoggerService;
}): Follower {
  function nudge() {
    signals
      .publish({
        recipients: { type: 'broadcast' },
        channel: signalChannel,
        message: {},
      })
      .catch(error =>
        logger.warn(`Open pages could not be signalled: ${messageOf(error)}`),
      );
  }
  return {
    onEvent: async ({ type }) => (quiet.includes(type) ? undefined : nudge),
  };
}
