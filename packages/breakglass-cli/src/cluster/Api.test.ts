import { KubeConfig } from '@kubernetes/client-node';
import { Api } from './Api';

const body = { items: ['web'], metadata: {} };

function apiAnswering(...statuses: number[]): Api {
  const api = new Api(new KubeConfig(), 30);
  return Object.assign(api, {
    exchange: async () => ({
      status: statuses.shift(),
      body,
      message: 'no',
      retryAfter: '0',
    }),
  });
}

it('asks a busy API server again, and not one that refuses', async () => {
  expect(await apiAnswering(429, 503, 200).get('/')).toEqual(body);
  await expect(apiAnswering(403, 200).get('/')).rejects.toThrow('403: no');
});

it('begins a list again that has expired, and not one that is refused', async () => {
  expect(await apiAnswering(410, 200).list('/')).toEqual(['web']);
  await expect(apiAnswering(403, 200).list('/')).rejects.toThrow('403: no');
});
