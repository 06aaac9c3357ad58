import { serve } from '../__testUtils__/serve';
import { settingsWith } from '../__testUtils__/settings';
import { readProvider, recentProvider } from './identityProvider';

async function newProvider(issuer = 'https://id.example') {
  const provider = { kid: 'first', status: 200, requests: 0 };
  const address = await serve(({ url, headers }, response) => {
    provider.requests++;
    response
      .writeHead(provider.status)
      .end(
        JSON.stringify(
          url === '/keys'
            ? { keys: [{ kty: 'RSA', kid: provider.kid }] }
            : { issuer, jwks_uri: `http://${headers.host}/keys` },
        ),
      );
  });
  const { stepUp } = settingsWith({
    stepUp: {
      issuer: 'https://id.example',
      metadataUrl: address.replace('127.0.0.1', 'localhost'),
      pageUrl: 'https://approve.example/',
      clientId: 'approve',
      factor: { values: ['mfa'] },
    },
  });
  return { provider, stepUp };
}

it('a sign-in is checked against the keys of this moment', async () => {
  const { provider, stepUp } = await newProvider();
  await readProvider(stepUp);
  provider.kid = 'second';
  expect((await readProvider(stepUp)).keys[0].kid).toBe('second');
});

it('an issuer that differs by a slash is shown beside the setting', async () => {
  const { stepUp } = await newProvider('https://id.example/');
  await expect(readProvider(stepUp)).rejects.toThrow(
    'is "https://id.example/", and stepUp.issuer must be exactly that, not "https://id.example"',
  );
});

it('the keys on show are read once a minute, and sooner after a failure', async () => {
  const { provider, stepUp } = await newProvider();
  let now = 0;
  const recent = recentProvider(stepUp, () => now);
  const kidAt = async second => {
    now = second * 1000;
    return (await recent())?.keys[0].kid;
  };

  await Promise.all([kidAt(0), kidAt(0)]);
  provider.kid = 'second';
  expect(await kidAt(59)).toBe('first');
  expect(provider.requests).toBe(2);

  provider.status = 503;
  expect(await kidAt(60)).toBeUndefined();
  provider.status = 200;
  expect(await kidAt(69)).toBeUndefined();
  expect(await kidAt(70)).toBe('second');
});
