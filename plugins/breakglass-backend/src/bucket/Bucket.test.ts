import { createHash } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { serve } from '../__testUtils__/serve';
import { settingsWith } from '../__testUtils__/settings';
import { Bucket } from './Bucket';

async function bucketOf(store, stallMs?) {
  const { recordings } = settingsWith({
    recordings: {
      endpoint: `${await serve(store)}/`,
      accessKey: 'a',
      secretKey: 'b',
    },
  });
  return new Bucket(recordings, stallMs);
}
const name = { bucket: 'bucket', key: 'key' };
const read = async bucket => text(await bucket.read(name, { versionId: '1' }));
const put = bucket => bucket.putNow(name, 'text/plain', Buffer.from('half'));

const refuse = (response, status, code, headers = {}) =>
  response
    .writeHead(status, headers)
    .end(`<Error><Code>${code}</Code><Message>No</Message></Error>`);
const accept = ({ method }, response) =>
  response
    .writeHead(200, {
      'x-amz-version-id': '1',
      'content-length': method === 'PUT' ? 0 : 4,
    })
    .end(method === 'GET' ? 'half' : undefined);

it("a write has both checksums that a locked bucket may demand, and none of the endpoint's last slash", async () => {
  const puts = [];
  await put(
    await bucketOf((request, response) => {
      if (request.method === 'PUT') puts.push(request);
      accept(request, response);
    }),
  );
  const sum = kind => createHash(kind).update('half').digest('base64');
  expect(
    puts.map(({ url, headers }) => [url.split('?')[0], headers]),
  ).toMatchObject([
    [
      '/bucket/key',
      { 'content-md5': sum('md5'), 'x-amz-checksum-sha256': sum('sha256') },
    ],
  ]);
});

it('a read fails when the store falls silent in the middle of the body', async () => {
  expect(await read(await bucketOf(accept))).toBe('half');
  const silent = await bucketOf(
    (_request, response) =>
      response.writeHead(200, { 'content-length': 4 }).write('ha'),
    1000,
  );
  await expect(read(silent)).rejects.toThrow('Reading bucket/key stalled');
}, 30_000);

it.each([
  [503, 'SlowDown', {}],
  [
    403,
    'RequestTimeTooSkewed',
    { date: new Date(Date.now() + 3_600_000).toUTCString() },
  ],
])(
  'a write is sent again after %i %s',
  async (status, code, headers) => {
    let requests = 0;
    const bucket = await bucketOf((request, response) =>
      requests++
        ? accept(request, response)
        : refuse(response, status, code, headers),
    );
    expect(await put(bucket)).toMatchObject({ versionId: '1', bytes: 4 });
  },
  30_000,
);

it.each([
  ['PUT', 301, 'PermanentRedirect', put, 'another region'],
  ['PUT', 400, 'AuthorizationHeaderMalformed', put, 'another region'],
  ['HEAD', 403, '', put, 'kms:Decrypt'],
  ['HEAD', 404, '', put, 'could not be read back (status 404)'],
  ['GET', 403, 'InvalidObjectState', read, 'must restore it'],
])(
  'a %s that gets %i %s says why',
  async (method, status, code, act, words) => {
    const bucket = await bucketOf((request, response) =>
      request.method === method
        ? refuse(response, status, code)
        : accept(request, response),
    );
    await expect(act(bucket)).rejects.toThrow(words);
  },
);

it.each([
  [403, 'AccessDenied', { status: 'unconfirmed' }],
  [501, 'NotImplemented', { status: 'unconfirmed' }],
  [404, 'NoSuchObjectLockConfiguration', { status: 'none' }],
  [500, 'InternalError', 'store-unavailable'],
])(
  'a lock for which the store answers %i %s is %j',
  async (status, code, lock) => {
    const bucket = await bucketOf((_request, response) =>
      refuse(response, status, code),
    );
    expect(
      await bucket.lockOf(name, { versionId: '1' }).catch(error => error.code),
    ).toEqual(lock);
  },
);
