import {
  coreServices,
  createBackendPlugin,
} from '@backstage/backend-plugin-api';
import { metricsServiceRef } from '@backstage/backend-plugin-api/alpha';
import { ScmIntegrations } from '@backstage/integration';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { notificationService } from '@backstage/plugin-notifications-node';
import { signalsServiceRef } from '@backstage/plugin-signals-node';
import { Anchor } from './anchor/Anchor';
import { ProxyWatch } from './approvals/ProxyWatch';
import { wireApprovals } from './approvals/wire';
import { AuditChain } from './audit/AuditChain';
import { AuditLog } from './audit/AuditLog';
import { Bucket } from './bucket/Bucket';
import { Documents } from './bucket/Documents';
import { clockServiceRef } from './clock';
import { Clusters } from './cluster/Clusters';
import { isInMemory, openDatabase } from './database';
import { Evidence } from './evidence/Evidence';
import { registerGauges } from './gauges';
import { Access } from './http/Access';
import { Callers } from './http/Callers';
import { registerPermissions } from './http/permissions';
import { createRouter } from './http/router';
import { TerminalSockets } from './http/TerminalSockets';
import { listenForUpgrades } from './http/upgrades';
import { Recorder } from './recording/Recorder';
import { Meters } from './sessions/Meters';
import { scheduleSweep } from './sessions/sweep';
import { Turns } from './sessions/Turns';
import { wireSessions } from './sessions/wire';
import { readSettings } from './settings';
import { CicdReader } from './targets/CicdReader';
import { Directory } from './targets/Directory';
import { Targets } from './targets/Targets';
import { Typists } from './terminal/Typists';

export const breakglassPlugin = createBackendPlugin({
  pluginId: 'breakglass',
  register(env) {
    env.registerInit({
      deps: {
        auditor: coreServices.auditor,
        auth: coreServices.auth,
        catalog: catalogServiceRef,
        clock: clockServiceRef,
        config: coreServices.rootConfig,
        database: coreServices.database,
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
      async init({ clock, config, logger, ...services }) {
        const settings = readSettings(config, process.env);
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

        const audit = new AuditLog(db, services.auditor, logger, clock);
        const recorder = new Recorder(db, bucket, clock);
        const directory = new Directory(
          services.catalog,
          services.auth,
          settings,
        );
        const cicd = new CicdReader(
          services.urlReader,
          ScmIntegrations.fromConfig(config),
          settings.limits.cicdBytes,
        );
        const targets = new Targets(clusters, directory, cicd, settings.labels);

        const ports = {
          settings,
          clock,
          logger,
          clusters,
          recorder,
          meters: new Meters(services.metrics),
          turns: new Turns(db, clock),
          typists: new Typists(clock),
        };
        const lifecycle = wireSessions(ports, {
          db,
          audit,
          directory,
          targets,
          volatile,
        });
        const { store, runs, sessions, locks, entitlements, tickets } =
          lifecycle;

        const appUrl = config.getString('app.baseUrl');
        const approvals = wireApprovals(ports, {
          ...lifecycle,
          db,
          audit,
          directory,
          targets,
          appUrl,
          notifications: services.notifications,
          signals: services.signals,
        });
        const { glass, proofs, drift, namespaces, outbox } = approvals;

        const anchor = new Anchor(db, settings);
        await anchor.rememberKeys();
        const evidence = new Evidence(
          {
            ...ports,
            db,
            store,
            audit,
            anchor,
            chain: new AuditChain(db),
            documents: new Documents(db),
          },
          bucket,
        );

        const callers = new Callers({
          httpAuth: services.httpAuth,
          userInfo: services.userInfo,
          directory,
          locks,
          proxyWatch: new ProxyWatch({
            ...ports,
            audit,
            permissions: services.permissions,
          }),
        });
        const api = {
          ...ports,
          ...lifecycle,
          ...approvals,
          callers,
          access: new Access(services.permissions, directory),
          audit,
          directory,
          targets,
          evidence,
        };
        const origins = [appUrl, config.getString('backend.baseUrl')].map(
          url => new URL(url).origin,
        );
        const sockets = new TerminalSockets(api, origins);

        registerGauges(
          services.metrics,
          db,
          evidence.destinations.map(({ name }) => name),
          clock,
        );
        registerPermissions(services.permissionsRegistry, store, directory);
        services.httpRouter.use(createRouter(api));
        const stopListening = listenForUpgrades(sockets);
        await scheduleSweep(services.scheduler, settings.clocks, {
          takeovers: () => runs.adoptAbandoned(),
          lapses: () => sessions.lapseDue(),
          locks: () => locks.enforce(),
          entitlements: () => entitlements.lookIfDue(),
          reviews: () => glass.chaseReviews(),
          attestations: () => proofs.withdrawUnused(),
          drift: () => drift.lookIfDue(),
          namespaces: () => namespaces.lookIfDue(),
          outbox: () => outbox.deliverDue(),
          tickets: () => tickets.dropExpired(),
          ...evidence.tasks,
        });

        // Before the server closes, which would wait for the open terminals.
        services.rootLifecycle.addBeforeShutdownHook(async () => {
          stopListening();
          await runs.close().finally(() => sockets.close());
          await recorder.close();
          bucket?.close();
        });
      },
    });
  },
});
