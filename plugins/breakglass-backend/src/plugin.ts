import { createBackendPlugin } from '@backstage/backend-plugin-api';
import {
  requestHooksExtensionPoint,
  type RequestHook,
} from '@tower/plugin-breakglass-node';
import { buildActions } from './wiring/actions';
import { startBackground } from './wiring/background';
import { buildFollowers } from './wiring/followers';
import { buildFoundation } from './wiring/foundation';
import { openRoutes } from './wiring/routes';
import { buildRunners } from './wiring/runners';
import { serviceRefs } from './wiring/services';

export const breakglassPlugin = createBackendPlugin({
  pluginId: 'breakglass',
  register(env) {
    const hooks: RequestHook[] = [];
    env.registerExtensionPoint(requestHooksExtensionPoint, {
      addHook: hook => void hooks.push(hook),
    });

    env.registerInit({
      deps: serviceRefs,
      async init(services) {
        const foundation = await buildFoundation(services);
        const below = {
          ...foundation,
          ...buildFollowers(services, foundation),
          ...buildRunners(services, foundation),
        };
        const parts = buildActions(services, below, hooks);
        const { sockets, stopListening } = openRoutes(services, parts);
        await startBackground(services, parts);

        // Before the server closes, which would wait for the open terminals.
        services.rootLifecycle.addBeforeShutdownHook(async () => {
          stopListening();
          await parts.runners.close().finally(() => sockets.close());
          await parts.recorder.close();
          parts.bucket?.close();
        });
      },
    });
  },
});
