import type { PermissionsRegistryService } from '@backstage/backend-plugin-api';
import {
  createConditionExports,
  createPermissionResourceRef,
  createPermissionRule,
} from '@backstage/plugin-permission-node';
import {
  RESOURCE_TYPE_SESSION,
  breakglassPermissions,
} from '@tower/plugin-breakglass-common';
import { z } from 'zod';
import type { SessionStore } from '../sessions/SessionStore';
import type { Directory } from '../targets/Directory';

/** What a permission policy's conditions can see of a session. */
export interface SessionResource {
  requester: string;
  owners: string[];
}

const resourceRef = createPermissionResourceRef<
  SessionResource,
  Partial<Record<keyof SessionResource, string[]>>
>().with({
  pluginId: 'breakglass',
  resourceType: RESOURCE_TYPE_SESSION,
});

const paramsSchema = z.object({
  claims: z.array(z.string()).describe("The user's ownership refs"),
});
const isClaimed = (ref: string, claims: string[]) =>
  claims.some(claim => claim.toLowerCase() === ref);

const rules = {
  isOwner: createPermissionRule({
    name: 'IS_OWNER',
    description: 'Allow sessions on apps that one of the claims owns',
    resourceRef,
    paramsSchema,
    apply: ({ owners }, { claims }) =>
      owners.some(owner => isClaimed(owner, claims)),
    toQuery: ({ claims }) => ({ owners: claims }),
  }),
  isRequester: createPermissionRule({
    name: 'IS_REQUESTER',
    description: 'Allow sessions that one of the claims asked for',
    resourceRef,
    paramsSchema,
    apply: ({ requester }, { claims }) => isClaimed(requester, claims),
    toQuery: ({ claims }) => ({ requester: claims }),
  }),
};

export const {
  conditions: breakglassConditions,
  createConditionalDecision: createBreakglassConditionalDecision,
} = createConditionExports({ resourceRef, rules });

export function registerPermissions(
  registry: PermissionsRegistryService,
  store: SessionStore,
  directory: Directory,
): void {
  registry.addResourceType({
    resourceRef,
    permissions: breakglassPermissions,
    rules: Object.values(rules),
    async getResources(ids) {
      const sessions = await store.getMany(ids);
      const owners = await directory.owners(
        sessions.map(({ entityRef }) => entityRef),
      );
      return ids.map(id => {
        const session = sessions.find(candidate => candidate.id === id);
        return (
          session && {
            requester: session.requester,
            owners: owners.get(session.entityRef) ?? [],
          }
        );
      });
    },
  });
}
