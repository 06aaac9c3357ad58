import {
  createComponentExtension,
  createPlugin,
  createRoutableExtension,
} from '@backstage/core-plugin-api';
import type { JSX } from 'react';
import { breakglassApiFactory } from './api/BreakglassApi';
import { debugTabRouteRef, rootRouteRef, routes } from './routes';
import { ReturnNotice } from './terminal/ReturnNotice';

/** The plugin for the legacy frontend system. */
export const breakglassPlugin = createPlugin({
  id: 'breakglass',
  apis: [breakglassApiFactory],
  routes,
});

/** The session list and each session's page. The card and the tab link to it. */
export const BreakglassPage: () => JSX.Element = breakglassPlugin.provide(
  createRoutableExtension({
    name: 'BreakglassPage',
    mountPoint: rootRouteRef,
    component: () => import('./Router').then(m => m.LegacyRouter),
  }),
);

/** The Debug tab of a component. The card links to it. */
export const EntityDebugContent: () => JSX.Element = breakglassPlugin.provide(
  createRoutableExtension({
    name: 'EntityDebugContent',
    mountPoint: debugTabRouteRef,
    component: () => import('./request/DebugTab').then(m => m.DebugTab),
  }),
);

/** A component's card, with the presets of the request form. */
export const EntityDebugCard: () => JSX.Element = breakglassPlugin.provide(
  createComponentExtension({
    name: 'EntityDebugCard',
    component: {
      lazy: () => import('./request/DebugCard').then(m => m.DebugCard),
    },
  }),
);

/** Shows, on every page, the time left to return to a terminal. It goes inside `AppRouter`. */
export const BreakglassReturnNotice: () => JSX.Element | null =
  breakglassPlugin.provide(
    createComponentExtension({
      name: 'BreakglassReturnNotice',
      component: { sync: ReturnNotice },
    }),
  );
