// The real plugin, with a catalog of six people. The cluster and the store answer only 503.
import {
  coreServices,
  createServiceFactory,
} from '@backstage/backend-plugin-api';
import {
  mockCredentials,
  mockServices,
  startTestBackend,
} from '@backstage/backend-test-utils';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { catalogServiceMock } from '@backstage/plugin-catalog-node/testUtils';
import { notificationService } from '@backstage/plugin-notifications-node';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { breakglassPlugin } from '../plugin';
import { toRow } from '../sessions/rows';
import { newSession, openStore } from './databases';
import { image } from './settings';

export const groups = {
  requester: 'team',
  owner: 'team',
  admin: 'admins',
  auditor: 'auditors',
  responder: 'on-call',
  outsider: 'another-team',
};
export const entity = (kind, name, type, group) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'default' },
  relations: [{ type, targetRef: `group:default/${group}` }],
});
const entities = [
  entity('Component', 'shop', 'ownedBy', 'team'),
  ...Object.entries(groups).map(([name, group]) =>
    entity('User', name, 'memberOf', group),
  ),
];

export const as = name => mockCredentials.user.header(`user:default/${name}`);

const providing = (service, instance) =>
  createServiceFactory({ service, deps: {}, factory: () => instance });

export async function startPortal(settings = {}) {
  const outage = createServer((_request, response) =>
    response.writeHead(503).end(),
  ).listen(0, '127.0.0.1');
  await once(outage, 'listening');
  const url = `http://127.0.0.1:${outage.address().port}`;
  const lab = await openStore('SQLITE_3');
  const data = {
    app: { baseUrl: 'http://localhost' },
    backend: { baseUrl: 'http://localhost' },
    kubernetes: {
      clusterLocatorMethods: [
        {
          type: 'config',
          clusters: [{ name: 'lab', url, skipTLSVerify: true }],
        },
      ],
    },
    glidepath: {
      breakglass: {
        image,
        clusters: { lab: { token: 'a-token' } },
        recordings: { endpoint: url, accessKey: 'a', secretKey: 'b' },
        auditorGroups: ['auditors'],
        responderGroups: ['on-call'],
        ...settings,
      },
    },
  };

  const policy = { denied: [] };
  const authorize = jest.fn(async requests =>
    requests.map(({ permission }) => ({
      result: policy.denied.includes(permission.name.split('.').pop())
        ? 'DENY'
        : 'ALLOW',
    })),
  );
  const catalog = catalogServiceMock({ entities });
  const notify = jest.fn();
  /** What Backstage's auditor was told. */
  const audited = [];
  const auditor = {
    createEvent: async ({ eventId, request }) => {
      const note = status => async () =>
        void audited.push({
          eventId,
          status,
          by: request?.get('authorization'),
        });
      return { success: note('succeeded'), fail: note('failed') };
    },
  };
  const userInfo = {
    getUserInfo: async ({ principal: { userEntityRef } }) => ({
      ownershipEntityRefs: [
        `group:default/${groups[userEntityRef.split('/')[1]]}`,
      ],
    }),
  };
  const backend = await startTestBackend({
    features: [
      breakglassPlugin,
      mockServices.rootConfig.factory({ data }),
      mockServices.database.factory({ knex: lab.db }),
      mockServices.permissions.mock({ authorize }).factory,
      providing(catalogServiceRef, catalog),
      providing(notificationService, { send: notify }),
      providing(coreServices.auditor, auditor),
      providing(coreServices.userInfo, userInfo),
    ],
  });

  return {
    ...lab,
    policy,
    authorize,
    catalog,
    notify,
    audited,
    call(authorization, route, body?) {
      const [method, path] = route.split(' ');
      return fetch(
        `http://localhost:${backend.server.port()}/api/breakglass${path}`,
        { method, headers: { authorization }, body: JSON.stringify(body) },
      );
    },
    /** Makes the requester's session, as the only one. */
    async seed(state, more = {}) {
      const later = Date.now() + 3_600_000;
      const session = newSession({
        state,
        requester: 'user:default/requester',
        approval: 'portal',
        lapsesAt: later,
        endsAt: later,
        extendsTo: later + 1,
        ...more,
      });
      await lab.db('sessions').delete();
      await lab.db('sessions').insert(toRow(session));
      return session.id;
    },
    async stop() {
      await backend.stop();
      outage.close().closeAllConnections();
    },
  };
}
