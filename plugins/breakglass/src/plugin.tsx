import {
  ApiBlueprint,
  AppRootElementBlueprint,
  createFrontendPlugin,
  PageBlueprint,
} from '@backstage/frontend-plugin-api';
import {
  EntityCardBlueprint,
  EntityContentBlueprint,
} from '@backstage/plugin-catalog-react/alpha';
import { RiTerminalBoxLine } from '@remixicon/react';
import { breakglassApiFactory } from './api/BreakglassApi';
import { debugTabRouteRef, rootRouteRef, routes } from './routes';
import { ReturnNotice } from './terminal/ReturnNotice';

const filter = { kind: 'component' };

/** The plugin for the new frontend system. */
export const plugin = createFrontendPlugin({
  pluginId: 'breakglass',
  routes,
  extensions: [
    ApiBlueprint.make({ params: define => define(breakglassApiFactory) }),
    PageBlueprint.make({
      params: {
        path: '/breakglass',
        title: 'Break-glass',
        icon: <RiTerminalBoxLine />,
        routeRef: rootRouteRef,
        loader: () => import('./Router').then(m => <m.Router />),
      },
    }),
    AppRootElementBlueprint.make({
      name: 'return-notice',
      params: { element: <ReturnNotice /> },
    }),
    EntityCardBlueprint.make({
      params: {
        filter,
        loader: () => import('./request/DebugCard').then(m => <m.DebugCard />),
      },
    }),
    EntityContentBlueprint.make({
      params: {
        path: '/debug',
        title: 'Debug',
        filter,
        routeRef: debugTabRouteRef,
        loader: () => import('./request/DebugTab').then(m => <m.DebugTab />),
      },
    }),
  ],
});
