import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import {
  actionsRegistryServiceRef,
  metricsServiceRef,
} from '@backstage/backend-plugin-api/alpha';
import { ScmIntegrations } from '@backstage/integration';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { eventsServiceRef } from '@backstage/plugin-events-node';
import { notificationService } from '@backstage/plugin-notifications-node';
import { signalsServiceRef } from '@backstage/plugin-signals-node';
import {
  requestHooksExtensionPoint,
  type RequestHook,
} from '@tower/plugin-breakglass-node';
import { EntitlementWatch } from './actions/entitlement';
import { Glass } from './actions/Glass';
import { Locks } from './actions/Locks';
import { Logs } from './actions/Logs';
import { Proofs } from './actions/Proofs';
import { Quarantines } from './actions/Quarantines';
import { Requests } from './actions/Requests';
import { Reviews } from './actions/Reviews';
import { SessionActions } from './actions/SessionActions';
import { Streams } from './actions/Streams';
import { Anchor } from './anchor/Anchor';
import { AuditChain } from './audit/AuditChain';
import { AuditLog } from './audit/AuditLog';
import {
  bucketDestination,
  eventsDestination,
  webhookDestination,
  type Destination,
} from './audit/destinations';
import { Shipper } from './audit/Shipper';
import { Bucket } from './bucket/Bucket';
import { Documents } from './bucket/Documents';
import { clockServiceRef } from './clock';
import { Clusters } from './cluster/Clusters';
import { isInMemory, openDatabase } from './database/connection';
import { DbMutex } from './database/DbMutex';
import { DriftWatch } from './drift/DriftWatch';
import { NamespaceWatch } from './drift/NamespaceWatch';
import { ProxyWatch } from './drift/ProxyWatch';
import { SnapshotStore } from './drift/SnapshotStore';
import { Anchoring } from './evidence/Anchoring';
import { AuditHeads } from './evidence/AuditHeads';
import { registerGauges } from './gauges';
import { Access } from './http/Access';
import { Callers } from './http/Callers';
import { registerPermissions } from './http/permissions';
import { createRouter } from './http/router';
import { Sockets } from './http/Sockets';
import { StreamSockets } from './http/StreamSockets';
import { TerminalSockets } from './http/TerminalSockets';
import { listenForUpgrades } from './http/upgrades';
import { groupChannels } from './notifications/groupWebhooks';
import { inboxChannel } from './notifications/inbox';
import { Notifier } from './notifications/Notifier';
import { nudgePages } from './notifications/signals';
import { webhookChannel } from './notifications/webhook';
import { ActivityReader } from './recording/ActivityReader';
import { Recorder } from './recording/Recorder';
import { registerActions } from './registry/registerActions';
import { LeaseStore } from './runner/LeaseStore';
import { Meters } from './runner/Meters';
import { RunnerPool } from './runner/RunnerPool';
import { Indexer } from './search/Indexer';
import { SearchIndex } from './search/SearchIndex';
import { LockStore } from './sessions/LockStore';
import { SessionStore } from './sessions/SessionStore';
import { TicketStore } from './sessions/TicketStore';
import { readSettings } from './settings';
import { ApproverSurvey } from './survey/ApproverSurvey';
import { NamespaceSurvey } from './survey/NamespaceSurvey';
import { leaseMs, scheduleSweep } from './sweep';
import { CicdCache } from './targets/CicdCache';
import { CicdReader } from './targets/CicdReader';
import { Directory } from './targets/Directory';
import { Environments } from './targets/Environments';
import { RequestHooks } from './targets/RequestHooks';
import { Targets } from './targets/Targets';
import { Typists } from './Typists';

export const breakglassPlugin = createBackendPlugin({
  pluginId: 'breakglass',
  register(env) {
    const added: RequestHook[] = [];
    env.registerExtensionPoint(requestHooksExtensionPoint, {
      addHook: hook => void added.push(hook),
    });

    env.registerInit({
      deps: {
        actions: actionsRegistryServiceRef,
        auditor: coreServices.auditor,
        auth: coreServices.auth,
        catalog: catalogServiceRef,
        clock: clockServiceRef,
        config: coreServices.rootConfig,
        database: coreServices.database,
        discovery: coreServices.discovery,
        events: eventsServiceRef,
        httpAuth: coreServices.httpAuth,
        httpRouter: coreServices.httpRouter,
        logger: coreServices.logger,
        metrics: metricsServiceRef,
        notifications: notificationService,
        permissions: coreServices.permissions,
        permissionsRegistry: coreServices.permissionsRegistry,
        rootLifecycle: coreServices.rootLifecycle,
        scheduler: coreServices.scheduler,
        signals: signalsServiceRef,
        urlReader: coreServices.urlReader,
        userInfo: coreServices.userInfo,
      },
      async init(services) {
        const { auditor, auth, catalog, clock, config, httpAuth, logger } =
          services;
        const { metrics, notifications, permissions, signals, userInfo } =
          services;
        const settings = readSettings(config, process.env);
        const appUrl = config.getString('app.baseUrl');

        // The outside world.
        const clusters = Clusters.fromConfig(settings, config);
        const bucket = settings.recordings && new Bucket(settings.recordings);
        const db = await openDatabase(services.database);
        const volatile = await isInMemory(db);
        if (volatile)
          logger.warn(
            'The database is in memory, so only Ground sessions are served, and a restart loses their records.',
          );
        if (!bucket)
          logger.warn(
            'Recordings are not configured, so every request is refused.',
          );
        const anchor = new Anchor(db, settings);
        await anchor.rememberKeys();
        const directory = new Directory({ catalog, auth, groups: settings });
        const cicdReader = new CicdReader(
          services.urlReader,
          ScmIntegrations.fromConfig(config),
          settings.limits.cicdBytes,
        );
        const cicd = new CicdCache(cicdReader, clock);
        const environments = new Environments({
          clusters,
          directory,
          cicd,
          keys: settings.labels,
          allowedTerms: settings.allowedTerms,
          clock,
        });
        const targets = new Targets({
          clusters,
          directory,
          cicd,
          environments,
          keys: settings.labels,
          limits: settings.limits,
          allowedTerms: settings.allowedTerms,
          copyLabels: settings.copyLabels,
        });
        const hooks = new RequestHooks({ hooks: added, clock, logger });

        // What is stored.
        const audit = new AuditLog({ db, auditor, logger, clock });
        const chain = new AuditChain(db);
        const store = new SessionStore({ db, audit, ...settings.limits });
        const lockStore = new LockStore({ db, audit });
        const documents = new Documents(db);
        const index = new SearchIndex(db);
        const mutex = new DbMutex({ db, clock });
        const typists = new Typists(clock);
        const recorder = new Recorder({ db, bucket, typists, clock });
        const tickets = new TicketStore({
          db,
          clock,
          lifeMs: settings.clocks.ticket,
        });

        // What follows from an audit event.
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
        const heads = new AuditHeads({
          db,
          chain,
          shipper: toBucket,
          anchor,
          documents,
          recorder,
          settings,
          clock,
          logger,
        });

        // What runs a session, and what follows from its seal.
        const anchoring = new Anchoring({
          db,
          store,
          anchor,
          documents,
          recorder,
          settings,
          clock,
          logger,
        });
        const activity = new ActivityReader({ recorder, documents });
        const indexer = new Indexer({
          activity,
          typists,
          db,
          store,
          index,
          recorder,
          settings,
          clock,
          logger,
        });
        const leases = new LeaseStore({
          store,
          audit,
          clock,
          lengthMs: leaseMs(settings.clocks),
        });
        const runners = new RunnerPool({
          leases,
          ports: {
            clusters,
            recorder,
            anchoring,
            indexer,
            mutex,
            typists,
            meters: new Meters(metrics),
            settings,
            clock,
            logger,
          },
        });

        // What people can do.
        const locks = new Locks({
          lockStore,
          store,
          runners,
          directory,
          clusters,
          clock,
        });
        const proofs = new Proofs({
          store,
          directory,
          clusters,
          settings,
          clock,
        });
        const requests = new Requests({
          store,
          targets,
          hooks,
          locks,
          proofs,
          recorder,
          settings,
          clock,
          volatile,
        });
        const sessions = new SessionActions({
          store,
          leases,
          runners,
          directory,
          targets,
          locks,
          clusters,
          recorder,
          settings,
          clock,
        });
        const glass = new Glass({
          targets,
          requests,
          store,
          audit,
          notifier,
          recorder,
          mutex,
          settings,
          clock,
        });
        const reviews = new Reviews({
          store,
          audit,
          recorder,
          settings,
          clock,
        });
        const quarantines = new Quarantines({ store, index, indexer, clock });
        const streams = new Streams({
          store,
          typists,
          recorder,
          clusters,
          audit,
          settings,
        });

        // What is watched.
        const snapshots = new SnapshotStore({ db, audit });
        const watchDeps = { clusters, snapshots, settings, clock, logger };
        const drift = new DriftWatch(watchDeps);
        const namespaces = new NamespaceWatch(watchDeps);
        const proxyWatch = new ProxyWatch({
          permissions,
          audit,
          settings,
          clock,
          logger,
        });
        const entitlements = new EntitlementWatch({
          store,
          runners,
          directory,
          settings,
          clock,
        });

        const approvers = new ApproverSurvey({
          clusters,
          directory,
          lockStore,
          keys: settings.labels,
          clock,
        });

        // The ways in.
        registerPermissions(services.permissionsRegistry, store, directory);
        services.httpRouter.use(
          createRouter({
            callers: new Callers({
              httpAuth,
              userInfo,
              directory,
              locks,
              proxyWatch,
            }),
            access: new Access(permissions, directory, hooks),
            survey: approvers,
            namespaceSurvey: new NamespaceSurvey({
              clusters,
              directory,
              approvers,
              settings,
            }),
            logs: new Logs({ clusters, audit, settings }),
            streams,
            requests,
            sessions,
            glass,
            reviews,
            quarantines,
            locks,
            directory,
            targets,
            environments,
            store,
            tickets,
            recorder,
            anchor,
            anchoring,
            documents,
            activity,
            audit,
            chain,
            heads,
            index,
            indexer,
            settings,
            appUrl,
            clock,
            logger,
          }),
        );
        registerActions({
          registry: services.actions,
          auth,
          discovery: services.discovery,
        });
        const portalOrigins = [appUrl, config.getString('backend.baseUrl')].map(
          url => new URL(url).origin,
        );
        const sockets = new Sockets({
          tickets,
          terminals: new TerminalSockets({ store, runners, audit, logger }),
          streams: new StreamSockets({
            store,
            streams,
            audit,
            settings,
            logger,
          }),
          portalOrigins,
          settings,
        });
        const stopListening = listenForUpgrades(sockets);

        registerGauges({
          metrics,
          store,
          anchoring,
          indexer,
          notifier,
          chain,
          shippers: [toBucket, toWebhook].filter(each => each !== undefined),
          publisher: toEvents,
          clock,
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

        // Before the server closes, which would wait for the open terminals.
        services.rootLifecycle.addBeforeShutdownHook(async () => {
          stopListening();
          await runners.close().finally(() => sockets.close());
          await recorder.close();
          bucket?.close();
        });
      },
    });
  },
});
