import { renderInTestApp } from '@backstage/frontend-test-utils';
import {
  EntityProvider,
  entityRouteRef,
} from '@backstage/plugin-catalog-react';
import { screen } from '@testing-library/react';
import {
  BreakglassError,
  termsOf,
} from '@tower/plugin-breakglass-common/internal';
import { Route, Routes } from 'react-router-dom';
import { breakglassApiRef } from '../api/BreakglassApi';
import { DebugTab } from '../request/DebugTab';
import { Router } from '../Router';
import { rootRouteRef } from '../routes';

// jsdom cannot draw a terminal. The end-to-end tests use the real one.
jest.mock('../terminal/mountTerminal', () => ({
  mountTerminal: jest.fn(() => ({ screen: { focus() {} }, dispose() {} })),
}));
jest.mock('@xterm/xterm', () => ({}));
// Otherwise the time of day would decide whether a poll falls inside a test.
jest.mock('../api/untilNextPoll', () => ({ untilNextPoll: ms => ms }));
jest.setTimeout(60_000);
afterEach(() => sessionStorage.clear());

const place = {
  cluster: 'lab',
  namespace: 'shop-dev',
  environment: 'dev',
  tier: 'ground',
  tierReason: 'It is labelled Ground.',
};
export const base = {
  ...termsOf({}),
  ...place,
  id: 'abc',
  state: 'ended',
  entityRef: 'component:default/shop',
  requester: 'user:default/developer',
  pod: 'web-1',
  container: 'web',
  reason: 'Orders fail with 503',
  cover: 'none',
  notices: [],
  actions: [],
  createdAt: '2020-01-01T10:00:00Z',
  now: '2020-01-01T10:00:00Z',
};
export const targets = {
  environments: [
    {
      ...place,
      egressProfiles: [],
      forbiddenTerms: [],
      pods: [
        {
          name: 'web-2',
          workload: { kind: 'StatefulSet', name: 'web' },
          status: 'Running',
          ready: true,
          restarts: 0,
          containers: [{ name: 'web' }],
        },
      ],
    },
  ],
  unreachable: [],
  sessionsPerPerson: 1,
  labelCommand: 'kubectl label namespace NAME hangar.io/app=shop',
};

function render(page, address, session, calls) {
  const api = {
    session: async () => ({ ...base, ...session }),
    sessions: async () => ({ items: [] }),
    events: async () => ({ items: [] }),
    locks: async () => [],
    attention: async () => ({
      unanswered: [],
      fewApprovers: [],
      notSurveyed: [],
    }),
    audit: async () => ({ items: [] }),
    targets: async () => targets,
    preview: async request => ({ terms: termsOf(request), notices: [] }),
    ...calls,
  };
  renderInTestApp(page, {
    apis: [[breakglassApiRef, api]],
    mountedRoutes: {
      '/mounted': rootRouteRef,
      '/catalog/:namespace/:kind/:name': entityRouteRef,
    },
    initialRouteEntries: [address],
  });
}

export function open(path, session, calls = {}) {
  const routes = (
    <Routes>
      <Route path="/:mount/*" element={<Router />} />
    </Routes>
  );
  render(routes, `/breakglass${path}`, session, calls);
}

export function openDebugTab(calls, search = '') {
  const entity = { kind: 'Component', metadata: { name: 'shop' } };
  render(
    <EntityProvider entity={entity}>
      <DebugTab />
    </EntityProvider>,
    `/debug${search}`,
    {},
    calls,
  );
}

export const find = text => screen.findByText(text, {}, { timeout: 20_000 });

export const findButton = async text => (await find(text)).closest('button');

/** The signed-in user. */
export const me = 'user:default/guest';

export const refusal = (code, message) =>
  jest.fn(() => Promise.reject(new BreakglassError(code, message)));
