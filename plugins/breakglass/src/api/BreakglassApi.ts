import {
  createApiFactory,
  createApiRef,
  discoveryApiRef,
  fetchApiRef,
} from '@backstage/core-plugin-api';
import { BreakglassClient } from '@tower/plugin-breakglass-common/internal';
import { withoutFieldNames } from './fieldNames';

export type BreakglassApi = Pick<BreakglassClient, keyof BreakglassClient>;

export const breakglassApiRef = createApiRef<BreakglassApi>({
  id: 'plugin.breakglass.service',
});

export const breakglassApiFactory = createApiFactory({
  api: breakglassApiRef,
  deps: { discovery: discoveryApiRef, fetchApi: fetchApiRef },
  factory: ({ discovery, fetchApi }) =>
    new BreakglassClient({
      baseUrl: () => discovery.getBaseUrl('breakglass'),
      fetch: (url, init) => fetchApi.fetch(url, init),
      via: 'page',
      rewordMalformed: withoutFieldNames,
    }),
});
