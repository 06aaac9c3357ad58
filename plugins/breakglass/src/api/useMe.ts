import { identityApiRef, useApi } from '@backstage/core-plugin-api';
import { useApiQuery } from './useApiQuery';

/** The user's entity ref as the backend writes it, once it is known. */
export function useMe(): string | undefined {
  const identity = useApi(identityApiRef);
  return useApiQuery({
    key: ['me'],
    load: async () => (await identity.getBackstageIdentity()).userEntityRef,
  }).value?.toLocaleLowerCase('en-US');
}
