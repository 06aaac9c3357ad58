import {
  previewRequestSchema,
  termsOf,
} from '@tower/plugin-breakglass-common/internal';
import {
  choose as chooseAsIs,
  draftFrom,
  newDraft,
  problemsOf,
  requestOf,
  withDefaults,
  withHeldCopy,
  withMode,
} from './draft';
import { presetOf, presets } from './presets';

const choose = (draft, environments) =>
  chooseAsIs(withDefaults(draft, environments), environments);
const pod = (name, more) => ({
  name,
  status: 'Running',
  ready: true,
  restarts: 0,
  containers: [{ name: 'web' }],
  ...more,
});
const environment = (namespace, tier, more) => ({
  cluster: 'lab',
  namespace,
  tier,
  egressProfiles: [],
  forbiddenTerms: [],
  pods: [pod('web-1')],
  ...more,
});

it('starts on Ground with a request for the least', () => {
  const choice = choose(newDraft(), [
    environment('prod', 'flight'),
    environment('empty', 'ground', { pods: [] }),
    environment('dev', 'ground'),
  ]);
  expect(requestOf('component:default/shop', choice)).toMatchObject({
    namespace: 'dev',
    pod: 'web-1',
    ...termsOf({}),
  });
});

it.each(presets.map(preset => preset.id))(
  'the %s preset makes a valid request and is recognised again',
  id => {
    const choice = choose(newDraft(id), [environment('dev', 'ground')]);
    expect(
      previewRequestSchema.safeParse(requestOf('shop', choice)).error,
    ).toBeUndefined();
    expect(presetOf(choice.terms).id).toBe(id);
  },
);

it('picks the crashing pod for a crash, a ready one otherwise, and never overrides the user', () => {
  const pods = [
    pod('leaving', { status: 'Terminating' }),
    pod('crashing', { ready: false, restarts: 9 }),
    pod('healthy'),
  ];
  const picked = draft =>
    choose(draft, [environment('dev', 'ground', { pods })]).pod.name;
  expect(picked(newDraft('crash'))).toBe('crashing');
  expect(picked({ ...newDraft('crash'), terms: termsOf({}) })).toBe('crashing');
  expect(picked(newDraft('processes'))).toBe('healthy');
  expect(picked({ ...newDraft('crash'), pod: { name: 'healthy' } })).toBe(
    'healthy',
  );
});

it('carries no network into a mode or an environment that lacks it', () => {
  const draft = {
    ...newDraft(),
    terms: termsOf({ network: 'db', volumeAccess: true }),
  };
  expect(withMode(draft.terms, 'live')).toEqual(
    termsOf({ mode: 'live', volumeAccess: true }),
  );
  expect(choose(draft, [environment('dev', 'ground')]).terms.network).toBe(
    'none',
  );
  expect(
    choose(draft, [
      environment('dev', 'ground', { egressProfiles: [{ name: 'db' }] }),
    ]).terms.network,
  ).toBe('db');
});

it('names a short reason and a link that is not http', () => {
  expect(
    problemsOf({ reason: '  short     ', incidentUrl: 'ftp://example.com' }),
  ).toEqual({
    reason: expect.stringContaining('10 to 2,000'),
    incidentUrl: expect.stringContaining('http or https'),
  });
  expect(
    problemsOf({
      reason: 'Orders fail with 503',
      incidentUrl: ' https://example.com/1 ',
    }),
  ).toEqual({});
});

it('asks again for the user that was found, but only in the same container and image', () => {
  const containers = [
    { name: 'web', image: 'web:1' },
    { name: 'agent', image: 'web:1' },
  ];
  const draft = draftFrom({
    ...termsOf({ processAccess: true }),
    ...{
      cluster: 'lab',
      namespace: 'dev',
      pod: 'web-1',
      container: 'web',
      image: 'web:1',
      foundUser: '7:8',
    },
  });
  const userIn = (changes, now = containers) =>
    choose({ ...draft, ...changes }, [
      environment('dev', 'ground', {
        pods: [pod('web-1', { containers: now })],
      }),
    ]).terms.runAs;
  expect(userIn({})).toBe('7:8');
  expect(userIn({ container: 'agent' })).toBeUndefined();
  expect(userIn({}, [{ name: 'web', image: 'web:2' }])).toBeUndefined();
});

it("offers a held copy that has the app's container in it", () => {
  expect(
    withHeldCopy(newDraft('connection'), { forCrash: true }).terms,
  ).toEqual(termsOf({ processAccess: true }));
});

it('asks for no term that the portal forbids there, nor for forwarding without a destination', () => {
  const draft = newDraft('dump');
  draft.terms.forwarding = true;
  const termsIn = (forbiddenTerms, destinations) => {
    const places = [environment('dev', 'ground', { forbiddenTerms })];
    const { processControl, downloads, forwarding } = choose(
      withDefaults({ ...draft, destinations }, places),
      places,
    ).terms;
    return [processControl, downloads, forwarding];
  };
  expect(termsIn([], 'db:1')).toEqual([true, true, true]);
  expect(termsIn(['processControl', 'downloads'], '')).toEqual([
    false,
    false,
    false,
  ]);
});
