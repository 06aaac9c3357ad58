import { ReadBatches } from './ReadBatches';

it('all who come during a read share the next one, even if the first fails', async () => {
  const batches = new ReadBatches<number>();
  let reads = 0;
  async function read() {
    if (++reads === 1) throw new Error('down');
    return reads;
  }
  const [first, ...later] = [1, 2, 3].map(() => batches.join('pods', read));
  await expect(first).rejects.toThrow('down');
  expect(await Promise.all(later)).toEqual([2, 2]);
  expect(await batches.join('pods', read)).toBe(3);
});

it('a read of one key does not wait for that of another', async () => {
  const batches = new ReadBatches<number>();
  void batches.join('silent', () => new Promise(() => {}));
  expect(await batches.join('pods', async () => 1)).toBe(1);
});
