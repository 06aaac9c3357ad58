import { ProxyWatch } from '../drift/ProxyWatch';
import { Access } from '../http/Access';
import { Callers } from '../http/Callers';
import { registerPermissions } from '../http/permissions';
import { createRouter } from '../http/router';
import { Sockets } from '../http/Sockets';
import { StreamSockets } from '../http/StreamSockets';
import { TerminalSockets } from '../http/TerminalSockets';
import { listenForUpgrades } from '../http/upgrades';
import { registerActions } from '../registry/registerActions';
import { ApproverSurvey } from '../survey/ApproverSurvey';
import { NamespaceSurvey } from '../survey/NamespaceSurvey';
import type { Parts } from './actions';
import type { Services } from './services';

/** Opens the ways in: the routes, the agents' actions and the sockets. */
export function openRoutes(services: Services, parts: Parts) {
  const { auth, config, discovery, httpAuth, permissions, userInfo } = services;
  const { store, directory, hooks, settings, appUrl } = parts;
  registerPermissions(services.permissionsRegistry, store, directory);
  const proxyWatch = new ProxyWatch({ ...parts, permissions });
  const approvers = new ApproverSurvey({ ...parts, keys: settings.labels });
  services.httpRouter.use(
    createRouter({
      ...parts,
      callers: new Callers({ ...parts, httpAuth, userInfo, proxyWatch }),
      access: new Access(permissions, directory, hooks),
      approverSurvey: approvers,
      namespaceSurvey: new NamespaceSurvey({ ...parts, approvers }),
    }),
  );
  registerActions({ registry: services.actions, auth, discovery });

  const sockets = new Sockets({
    ...parts,
    terminals: new TerminalSockets(parts),
    streams: new StreamSockets(parts),
    portalOrigins: [appUrl, config.getString('backend.baseUrl')].map(
      url => new URL(url).origin,
    ),
  });
  return { sockets, stopListening: listenForUpgrades(sockets) };
}
