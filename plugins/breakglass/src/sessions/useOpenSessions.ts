import { identityApiRef, useApi } from '@backstage/core-plugin-api';
import { openStates } from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from '../api/BreakglassApi';
import { liveList, useApiQuery } from '../api/useApiQuery';

/** A page that holds the user's sessions that wait or run. */
export function useOpenSessions() {
  const api = useApi(breakglassApiRef);
  const identity = useApi(identityApiRef);
  async function load() {
    const { userEntityRef } = await identity.getBackstageIdentity();
    return api.sessions({ requester: userEntityRef, state: [...openStates] });
  }
  return useApiQuery({ key: ['openSession'], load, ...liveList });
}
