import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { accessTokenFor, writeCredentials } from './credentials';

let url;
let renewals = 0;
/** As Backstage does, it takes each refresh token once. */
const portal = createServer(async (request, response) => {
  if ((await json(request)).refresh_token !== `refresh-${renewals}`)
    return response.writeHead(400).end('{}');
  renewals++;
  return response.end(
    JSON.stringify({
      access_token: `access-${renewals}`,
      refresh_token: `refresh-${renewals}`,
      expires_in: 3600,
    }),
  );
});
const home = mkdtempSync(join(tmpdir(), 'credentials-'));

beforeAll(async () => {
  process.env.XDG_CONFIG_HOME = home;
  await once(portal.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${portal.address().port}`;
});
afterAll(() => {
  portal.close().closeAllConnections();
  rmSync(home, { recursive: true });
});

const expired = refreshToken =>
  writeCredentials({ url, accessToken: 'old', expiresAt: 0, refreshToken });

it('commands that run at once renew a sign-in once, and keep it from other users', async () => {
  await expired('refresh-0');
  expect(await Promise.all([url, url, url].map(accessTokenFor))).toEqual(
    Array(3).fill('access-1'),
  );
  const { mode } = statSync(join(home, 'breakglass/credentials.json'));
  expect(mode.toString(8)).toBe('100600');
});

it('a sign-in that is revoked, or is for another portal, gives no token', async () => {
  await writeCredentials({ url, accessToken: 'a', expiresAt: 1e15 });
  await expect(accessTokenFor('https://other.example')).rejects.toThrow(
    'breakglass login https://other.example',
  );
  await expired('revoked');
  await expect(accessTokenFor(url)).rejects.toThrow(`breakglass login ${url}`);
});
