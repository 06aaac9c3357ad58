import { termsOf } from '@tower/plugin-breakglass-common/internal';
import { requestOf } from './ask';
import { onTopOf, placeFor } from './more';

const live = {
  mode: 'live',
  restart: false,
  network: 'pod',
  destinations: ['db:1'],
  minutes: 30,
};

it.each([
  [live, {}, live],
  [
    live,
    { destination: ['db:2'], volumeAccess: true },
    { ...live, destinations: ['db:1', 'db:2'], volumeAccess: true },
  ],
  [live, { mode: 'copy' }, { destinations: ['db:1'], minutes: 30 }],
  [
    { hold: false, network: 'database' },
    { minutes: '60' },
    { hold: false, network: 'database', minutes: 60 },
  ],
  [{ hold: false, network: 'database' }, { live: true }, { mode: 'live' }],
  [{}, { processControl: true }, { processAccess: true, processControl: true }],
])(
  'a session with %j and the flags %j asks for %j',
  (terms, flags, expected) => {
    const running = {
      ...termsOf(terms),
      container: 'web',
      reason: 'Orders fail with a 503',
    };
    const request = requestOf(
      'shop',
      onTopOf(running, { hold: true, restart: true, ...flags }),
    );
    expect(termsOf(request)).toEqual(termsOf(expected));
    expect(request).toMatchObject({ container: 'web', reason: running.reason });
  },
);

it("asks for the session's own pod, or for one of its workload once that is gone", () => {
  const place = { cluster: 'lab', namespace: 'shop-prod' };
  const pods = ['api-1', 'web-2', 'web-3'].map(name => ({
    name,
    workload: { name: name.slice(0, 3) },
  }));
  const targets = { environments: [{ ...place, pods }], unreachable: [] };
  const podFor = (pod, named?) =>
    placeFor(targets, { ...place, pod, workload: { name: 'web' } }, named, {})
      .pod;
  expect([podFor('web-3'), podFor('web-1'), podFor('web-1', 'api')]).toEqual([
    'web-3',
    'web-2',
    'api-1',
  ]);
});
