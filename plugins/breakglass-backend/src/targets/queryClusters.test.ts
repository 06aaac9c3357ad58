import { pause } from '../clock';
import { queryClusters } from './queryClusters';

const never = () => new Promise(() => {});
const after = ms => () => pause(ms).then(() => 'pods');
const refuse = async () => Promise.reject(new Error('refused'));
const cluster = (list, identity = list) => ({ name: 'c', list, identity });

async function outcomesAt(ms, clusters) {
  const outcomes = clusters.map(() => 'waiting');
  queryClusters(clusters, ({ list }) => list()).forEach((answer, index) =>
    answer
      .catch(error => error.message)
      .then(outcome => (outcomes[index] = outcome)),
  );
  await jest.advanceTimersByTimeAsync(ms);
  return outcomes;
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('a silent cluster is given up on two seconds after another has answered', async () => {
  expect(
    await outcomesAt(2100, [
      cluster(after(50)),
      cluster(never),
      cluster(refuse),
    ]),
  ).toEqual(['pods', expect.stringContaining('had not answered'), 'refused']);
});

it('a cluster that is alive is waited for, however long its list takes', async () => {
  expect(
    await outcomesAt(9100, [
      cluster(after(50)),
      cluster(after(9000), after(50)),
    ]),
  ).toEqual(['pods', 'pods']);
});

it("another cluster's failure does not hurry a slow one", async () => {
  expect(
    await outcomesAt(9100, [cluster(refuse), cluster(after(9000))]),
  ).toEqual(['refused', 'pods']);
});
