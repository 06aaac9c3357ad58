import { createBackend } from '@backstage/backend-defaults';
import { serveMetrics } from './metrics';

if (process.env.LAB_METRICS_PORT)
  serveMetrics(Number(process.env.LAB_METRICS_PORT));

const backend = createBackend();

backend.add(import('@backstage/plugin-auth-backend'));
backend.add(import('@backstage/plugin-auth-backend-module-oidc-provider'));
backend.add(import('@backstage/plugin-catalog-backend'));
backend.add(import('@backstage/plugin-catalog-backend-module-logs'));
backend.add(import('@backstage/plugin-mcp-actions-backend'));
backend.add(import('@backstage/plugin-notifications-backend'));
backend.add(import('@backstage/plugin-permission-backend'));
backend.add(import('@backstage/plugin-signals-backend'));
backend.add(import('@backstage/plugin-user-settings-backend'));

// The other two are for the tests of the setup that each needs.
if (process.env.LAB_POLICY === 'rbac')
  backend.add(import('@backstage-community/plugin-rbac-backend'));
else if (process.env.LAB_POLICY) backend.add(import('./ownersOnlyPolicy'));
else
  backend.add(
    import('@backstage/plugin-permission-backend-module-allow-all-policy'),
  );

// Most tests need only the API, and start sooner without the pages.
if (!process.env.LAB_NO_PAGES)
  backend.add(import('@backstage/plugin-app-backend'));

// For the tests of its proxy, which lends that plugin's credential to users.
if (process.env.LAB_KUBERNETES_PLUGIN)
  backend.add(import('@backstage/plugin-kubernetes-backend'));

backend.add(import('@tower/plugin-breakglass-backend'));
backend.add(import('./incidentHook'));

// Backstage would stay up and never be ready, and the lab would wait for it.
backend.start().catch(error => {
  console.error(String(error));
  process.exit(1);
});
