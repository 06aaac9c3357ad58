import { BreakglassClient } from './BreakglassClient';

const clientOf = fetch =>
  new BreakglassClient({
    baseUrl: async () => 'https://portal.test/api/breakglass',
    fetch,
  });

it('puts the ticket in a subprotocol, never in the address', async () => {
  const client = clientOf(async () => Response.json({ ticket: 'secret' }));
  expect(await client.terminal('a/b', 7)).toEqual({
    url: 'wss://portal.test/api/breakglass/sessions/a%2Fb/terminal?offset=7',
    protocols: ['breakglass.v1', 'ticket.secret'],
  });
});

it('sends only the filters that are given, with states joined by commas', async () => {
  const fetch = jest.fn(async () => Response.json({ items: [] }));
  await clientOf(fetch).sessions({
    state: ['active', 'ending'],
    cursor: undefined,
  });
  expect(new URL(fetch.mock.calls[0][0]).search).toBe('?state=active%2Cending');
});

it.each([
  [
    "the backend's refusal",
    async () =>
      Response.json(
        { error: { code: 'busy', message: 'One at a time.' } },
        { status: 409 },
      ),
    'busy',
    'One at a time.',
  ],
  [
    "Backstage's own refusal",
    async () =>
      Response.json(
        { error: { message: 'Missing credentials' } },
        { status: 401 },
      ),
    'unauthenticated',
    'Missing credentials',
  ],
  [
    "a proxy's page",
    async () => new Response('<html>', { status: 502 }),
    'portal-unavailable',
    'status 502',
  ],
  [
    'a dead network',
    () => Promise.reject(new TypeError('Failed to fetch')),
    'portal-unavailable',
    'did not answer',
  ],
])('gives %s a code and a cause', async (_name, fetch, code, message) => {
  await expect(clientOf(fetch).session('a')).rejects.toMatchObject({
    code,
    message: expect.stringContaining(message),
  });
});
