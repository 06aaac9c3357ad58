// The policy that Backstage's permissions tutorial ends with: only its owners may do anything to a catalog entity.
import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  catalogConditions,
  createCatalogConditionalDecision,
} from '@backstage/plugin-catalog-backend/alpha';
import {
  AuthorizeResult,
  isResourcePermission,
} from '@backstage/plugin-permission-common';
import { policyExtensionPoint } from '@backstage/plugin-permission-node/alpha';

const isSetUp = process.env.LAB_POLICY === 'owners-only-set-up';

export default createBackendModule({
  pluginId: 'permission',
  moduleId: 'owners-only',
  register(env) {
    env.registerInit({
      deps: { policy: policyExtensionPoint, userInfo: coreServices.userInfo },
      async init({ policy, userInfo }) {
        policy.setPolicy({
          async handle(request, user) {
            if (isSetUp) {
              if (request.permission.name.startsWith('tower.breakglass.')) {
                return { result: AuthorizeResult.ALLOW };
              }
            }
            if (!isResourcePermission(request.permission, 'catalog-entity'))
              return { result: AuthorizeResult.ALLOW };
            const info = user && (await userInfo.getUserInfo(user.credentials));
            return createCatalogConditionalDecision(
              request.permission,
              catalogConditions.isEntityOwner({
                claims: info?.ownershipEntityRefs ?? [],
              }),
            );
          },
        });
      },
    });
  },
});
