import { ConfigReader } from '@backstage/config';
import { portalConfigOf } from './portalConfig';

const image = `registry.example/debug@sha256:${'a'.repeat(64)}`;
const read = (settings: object, override?: string) =>
  portalConfigOf(
    new ConfigReader({
      glidepath: {
        breakglass: { clusters: { dev: {}, prod: {} }, ...settings },
      },
    }),
    override,
  );

it('reads the tiers and label keys, with no secret at hand', () => {
  const { clusters, keys } = read({
    image,
    groundClusters: ['dev'],
    labels: { app: 'example.com/app' },
  });
  expect(clusters).toMatchObject([
    { name: 'dev', ground: true },
    { name: 'prod', ground: false },
  ]);
  expect(keys).toMatchObject({ app: 'example.com/app', env: 'hangar.io/env' });
});

it('takes the image from the flag before the file', () => {
  expect(read({ image: 'debug:1' }, image).image).toBe(image);
});

it.each([
  [{}, 'glidepath.breakglass.image: is missing'],
  [{ image: 'debug:1' }, 'has the tag "1"'],
  [{ image, clusters: {} }, 'names no cluster'],
  [
    { image, recordings: { endpoint: 'minio' } },
    'glidepath.breakglass.recordings.endpoint',
  ],
])('names what is wrong with %j', (settings, message) => {
  expect(() => read(settings)).toThrow(message);
});
