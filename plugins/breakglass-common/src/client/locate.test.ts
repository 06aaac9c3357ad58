import { locate } from './locate';

const pod = (name, workload, more = {}) => ({
  name,
  workload: { name: workload },
  ready: true,
  restarts: 0,
  status: 'Running',
  ...more,
});
const pods = [
  pod('web-old', 'web', { status: 'Terminating' }),
  pod('web-sick', 'web', { ready: false, restarts: 9 }),
  pod('web-well', 'web'),
  pod('jobs-1', 'jobs'),
];
const place = (environment, cluster) => ({
  environment,
  cluster,
  namespace: `shop-${environment}`,
  pods,
});
const environments = [
  place('dev', 'eu'),
  place('prod', 'eu'),
  place('prod', 'us'),
];
const find = (wanted, terms = {}, unreachable = []) =>
  Object.values(locate({ environments, unreachable }, wanted, terms)).join(' ');

it.each([
  [{ environment: 'dev' }, {}, 'eu shop-dev web-well'],
  [{ environment: 'shop-dev', pod: 'jobs' }, {}, 'eu shop-dev jobs-1'],
  [{ cluster: 'us', pod: 'web-sick' }, {}, 'us shop-prod web-sick'],
  [{ environment: 'dev' }, { processAccess: true }, 'eu shop-dev web-sick'],
])('%j with %j is %s', (wanted, terms, found) =>
  expect(find(wanted, terms)).toBe(found),
);

it.each([
  [{}, 'Say which environment'],
  [{ environment: 'prod' }, 'prod (shop-prod in eu), prod (shop-prod in us).'],
  [{ environment: 'qa' }, 'no such environment. It has: dev'],
  [{ environment: 'dev', pod: 'db' }, 'are: web-sick, web-well, jobs-1.'],
])('%j is not guessed at', (wanted, message) =>
  expect(() => find(wanted)).toThrow(message),
);

it('blames a silent cluster for an environment that is missing', () => {
  const silent = [{ cluster: 'asia', message: 'asia did not answer.' }];
  expect(() => find({ environment: 'qa' }, {}, silent)).toThrow('asia did not');
  expect(find({ environment: 'dev' }, {}, silent)).toBe('eu shop-dev web-well');
});
