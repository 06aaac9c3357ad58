import { ReadCache } from './ReadCache';

const newCache = () =>
  new ReadCache<string>({
    clock: () => 1,
    keepMs: () => 1000,
    maxSize: 10,
    sizeOf: answer => answer.length,
  });
const answering = (answer: string) => async () => answer;

it('a fresh read neither joins an earlier one nor is overwritten by it', async () => {
  const cache = newCache();
  const slow = Promise.withResolvers<string>();
  const earlier = cache.recent('key', () => slow.promise);
  const fresh = cache.fresh('key', answering('new'));
  slow.resolve('old');
  expect(await Promise.all([earlier, fresh])).toEqual(['old', 'new']);
  expect(await cache.recent('key', answering('newer'))).toBe('new');
});

it('a read that was under way when its key was forgotten is not kept', async () => {
  const cache = newCache();
  const earlier = cache.recent('key', answering('old'));
  cache.forget('key');
  await earlier;
  expect(await cache.recent('key', answering('new'))).toBe('new');
});

it('a read that rejects is not kept', async () => {
  const cache = newCache();
  await expect(
    cache.recent('key', () => Promise.reject(new Error('down'))),
  ).rejects.toThrow('down');
  expect(await cache.recent('key', answering('up'))).toBe('up');
});

it('the answer that was used longest ago makes room', async () => {
  const cache = newCache();
  await cache.recent('a', answering('first'));
  await cache.recent('b', answering('second'));
  expect(await cache.recent('b', answering('again'))).toBe('second');
  expect(await cache.recent('a', answering('again'))).toBe('again');
});
