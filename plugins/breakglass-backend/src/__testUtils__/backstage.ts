// The services that Backstage gives the plugin, with a catalog of one app and six people.
import {
  coreServices,
  createServiceFactory,
} from '@backstage/backend-plugin-api';
import { mockCredentials, mockServices } from '@backstage/backend-test-utils';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { catalogServiceMock } from '@backstage/plugin-catalog-node/testUtils';
import { notificationService } from '@backstage/plugin-notifications-node';
import { image } from './settings';

export const groups = {
  requester: 'team',
  owner: 'team',
  admin: 'admins',
  auditor: 'auditors',
  responder: 'on-call',
  outsider: 'another-team',
};
export type Person = keyof typeof groups;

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

export const providing = (service, instance) =>
  createServiceFactory({ service, deps: {}, factory: () => instance });

export function mockBackstage() {
  const policy = { denied: [] };
  const authorize = jest.fn(async requests =>
    requests.map(({ permission }) => ({
      result: policy.denied.includes(permission.name.split('.').pop())
        ? 'DENY'
        : 'ALLOW',
    })),
  );
  let listed = entities;
  const catalog = {
    ...Object.fromEntries(
      ['getEntityByRef', 'getEntitiesByRefs', 'getEntities'].map(call => [
        call,
        request => catalogServiceMock({ entities: listed })[call](request),
      ]),
    ),
    /** Each takes the place of any that has its name. */
    add(...added) {
      const names = added.map(stringifyEntityRef);
      listed = [
        ...listed.filter(each => !names.includes(stringifyEntityRef(each))),
        ...added,
      ];
    },
  };
  const notify = jest.fn();
  /** What Backstage's auditor was told. */
  const audited = [];
  const auditor = {
    createEvent: jest.fn(async ({ eventId, request }) => {
      const note = status => async () =>
        void audited.push({
          eventId,
          status,
          by: request?.get('authorization'),
        });
      return { success: note('succeeded'), fail: note('failed') };
    }),
  };
  const userInfo = {
    getUserInfo: async ({ principal: { userEntityRef } }) => ({
      ownershipEntityRefs: [
        `group:default/${groups[userEntityRef.split('/')[1]]}`,
      ],
    }),
  };
  const features = [
    mockServices.permissions.mock({ authorize }).factory,
    providing(catalogServiceRef, catalog),
    providing(notificationService, { send: notify }),
    providing(coreServices.auditor, auditor),
    providing(coreServices.userInfo, userInfo),
  ];
  return { features, policy, authorize, catalog, notify, auditor, audited };
}

/** The plugin's settings, for a cluster named `lab` at this address. */
export function configOf(clusterUrl: string, breakglass: object) {
  const lab = { name: 'lab', url: clusterUrl, skipTLSVerify: true };
  const data = {
    app: { baseUrl: 'http://localhost' },
    backend: { baseUrl: 'http://localhost' },
    kubernetes: {
      clusterLocatorMethods: [{ type: 'config', clusters: [lab] }],
    },
    glidepath: {
      breakglass: {
        image,
        clusters: { lab: { token: 'a-token' } },
        auditorGroups: ['auditors'],
        responderGroups: ['on-call'],
        ...breakglass,
      },
    },
  };
  return mockServices.rootConfig.factory({ data });
}
