import fc from 'fast-check';
import { buildCopy, planSession } from '../../internal';
import { launchOf, samplePods } from '../../testing';
import { amountOf } from '../quantity';

const podOf = (resources, more) => ({
  ...samplePods.plain,
  spec: {
    containers: resources.map((each, index) => ({
      name: index ? `other-${index}` : 'app',
      resources: each,
    })),
    ...more,
  },
});
const rangesOf = limits => [{ spec: { limits } }];
const sizesOf = (pod, terms, limits) =>
  buildCopy(
    pod,
    launchOf(terms, { limitRanges: rangesOf(limits) }),
  ).spec.containers.map(({ resources }) => resources);
const planOf = (pod, terms, limits) =>
  planSession(pod, 'app', launchOf(terms).terms, {
    limitRanges: rangesOf(limits),
  });

const small = [{ type: 'Pod', max: { cpu: '1', memory: '512Mi' } }];
const running = { hold: false };
const held = { processAccess: true, runAs: '1:1' };

it("sizes the shell to fit a LimitRange's rules for containers", () => {
  const limits = [
    {
      type: 'Container',
      min: { memory: '512Mi' },
      max: { cpu: '200m' },
      maxLimitRequestRatio: { cpu: '3' },
    },
  ];
  expect(sizesOf(samplePods.plain, {}, limits)).toEqual([
    {
      requests: { cpu: '67m', memory: '512Mi' },
      limits: { cpu: '200m', memory: '512Mi' },
    },
  ]);
});

it('gives the shell what the app leaves of a pod, and says how little that is', () => {
  const app = { limits: { cpu: '800m', memory: '400Mi' } };
  expect(sizesOf(podOf([app]), running, small)).toEqual([
    app,
    {
      requests: { cpu: '50m', memory: '64Mi' },
      limits: { cpu: '200m', memory: '112Mi' },
    },
  ]);
  expect(planOf(podOf([app]), running, small).notices).toEqual([
    expect.stringContaining('the shell gets 98 MiB of memory'),
  ]);
});

it('takes from an app that fills the pod, and says so', () => {
  const pod = podOf([{ limits: small[0].max }]);
  expect(sizesOf(pod, running, small).map(({ limits }) => limits)).toEqual([
    { cpu: '950m', memory: '464Mi' },
    { cpu: '50m', memory: '48Mi' },
  ]);
  expect(planOf(pod, running, small).notices[0]).toContain(
    'app a cpu limit of 950m and app a memory limit of 464Mi',
  );
  expect(pod.spec.containers[0].resources).toEqual({
    limits: { cpu: '1', memory: '512Mi' },
  });
});

it('refuses before approval what cannot fit, and names what can', () => {
  const limits = [...small, { type: 'Container', min: { memory: '512Mi' } }];
  const pod = podOf([{ limits: small[0].max }]);
  expect(planOf(pod, held, limits).refusal).toMatch(
    /LimitRange allows a pod of memory.*no process access/,
  );
  expect(planOf(pod, {}, limits).refusal).toBeUndefined();
});

it("adds the shell's share to a running app's budget for the whole pod, and gives a held app that budget", () => {
  const pod = podOf([undefined], {
    resources: { limits: { cpu: '2', memory: '3Gi' } },
  });
  expect(buildCopy(pod, launchOf(running)).spec.resources).toEqual({
    limits: { cpu: '2500m', memory: '3584Mi' },
  });
  expect(sizesOf(pod, held, [])[1].limits).toEqual({
    cpu: '2000m',
    memory: '3072Mi',
  });
});

it('opens every kind of copy under any LimitRange that admitted the original', () => {
  const MiB = 2 ** 20;
  const size = fc.record({
    request: fc.integer({ min: 128, max: 1024 }),
    more: fc.nat(1024),
  });
  const slack = fc.oneof(fc.constant(0), fc.nat(1024));
  fc.assert(
    fc.property(
      fc.array(size, { minLength: 1, maxLength: 3 }),
      slack,
      slack,
      fc.nat(32),
      (apps, aboveOne, aboveAll, least) => {
        const resources = apps.map(({ request, more }) => ({
          requests: { memory: `${request}Mi` },
          limits: { memory: `${request + more}Mi` },
        }));
        const measure = all => {
          const [requests, limits] = ['requests', 'limits'].map(side =>
            all.map(each => amountOf(each[side].memory) / MiB),
          );
          const sum = amounts => amounts.reduce((a, b) => a + b);
          return {
            least: Math.min(...requests),
            most: Math.max(...limits),
            ratio: Math.max(
              ...limits.map((limit, index) => limit / requests[index]),
            ),
            requested: sum(requests),
            limited: sum(limits),
          };
        };
        const original = measure(resources);
        const allowed = {
          most: original.most + aboveOne,
          ratio: Math.ceil(original.ratio),
          requested: apps[0].request,
          limited: original.limited + aboveAll,
        };
        const limits = [
          {
            type: 'Container',
            min: { memory: `${least}Mi` },
            max: { memory: `${allowed.most}Mi` },
            maxLimitRequestRatio: { memory: `${allowed.ratio}` },
          },
          {
            type: 'Pod',
            min: { memory: `${allowed.requested}Mi` },
            max: { memory: `${allowed.limited}Mi` },
          },
        ];
        for (const terms of [{}, held, running]) {
          const copy = measure(sizesOf(podOf(resources), terms, limits));
          expect(copy.least).toBeGreaterThanOrEqual(least);
          expect(copy.requested).toBeGreaterThanOrEqual(allowed.requested);
          for (const bound of ['most', 'ratio', 'limited'])
            expect(copy[bound]).toBeLessThanOrEqual(allowed[bound]);
        }
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
