import type { NotificationService } from '@backstage/plugin-notifications-node';
import type { SignalsService } from '@backstage/plugin-signals-node';
import type { Knex } from 'knex';
import type { AuditLog } from '../audit/AuditLog';
import type { Ports } from '../sessions/ports';
import type { wireSessions } from '../sessions/wire';
import type { Directory } from '../targets/Directory';
import type { Targets } from '../targets/Targets';
import { Decisions } from './Decisions';
import { DriftWatch } from './DriftWatch';
import { Glass } from './Glass';
import { NamespaceWatch } from './NamespaceWatch';
import { notificationChannel } from './notifications';
import { Outbox } from './Outbox';
import { Proofs } from './Proofs';
import { nudgePages } from './signals';
import { webhookChannel } from './webhook';

interface Parts extends ReturnType<typeof wireSessions> {
  db: Knex;
  audit: AuditLog;
  directory: Directory;
  targets: Targets;
  notifications: NotificationService;
  signals: SignalsService;
  appUrl: string;
}

export function wireApprovals(ports: Ports, parts: Parts) {
  const { settings, logger, clock } = ports;
  const { db, audit, store, sessions } = parts;
  const notifications = notificationChannel(
    parts.notifications,
    parts.directory,
  );
  const webhooks = settings.webhook
    ? [webhookChannel(settings.webhook, parts.appUrl, clock)]
    : [];
  const outbox = new Outbox(
    db,
    store,
    [notifications, ...webhooks],
    logger,
    clock,
  );
  audit.follow(outbox);
  audit.follow(nudgePages(parts.signals, logger));

  const deps = { ...ports, ...parts, outbox };
  const proofs = new Proofs(deps);
  return {
    outbox,
    proofs,
    decisions: new Decisions(sessions, proofs, settings.clocks, clock),
    glass: new Glass(deps),
    drift: new DriftWatch(deps),
    namespaces: new NamespaceWatch(deps),
  };
}
