import { createBackendModule } from '@backstage/backend-plugin-api';
import { requestHooksExtensionPoint } from '@tower/plugin-breakglass-node';

export default createBackendModule({
  pluginId: 'breakglass',
  moduleId: 'incidents',
  register(env) {
    env.registerInit({
      deps: { hooks: requestHooksExtensionPoint },
      async init({ hooks }) {
        hooks.addHook({
          name: 'incident-rules',
          async onCall({ person, entity }) {
            // A real portal would ask its pager here.
            const onCall = entity.metadata.annotations?.['example.com/on-call'];
            return person === onCall ? ['responder', 'glass'] : [];
          },
          async check({ entity, tier, terms, incidentUrl }) {
            if (!entity.metadata.tags?.includes('payments'))
              return { outcome: 'allow' };
            if (tier === 'flight' && !incidentUrl)
              return {
                outcome: 'refuse',
                message: 'A payments app needs an incident link on Flight.',
              };
            return terms.downloads
              ? {
                  outcome: 'require-approval',
                  message: 'No file leaves a payments app without approval.',
                }
              : { outcome: 'allow' };
          },
        });
      },
    });
  },
});
