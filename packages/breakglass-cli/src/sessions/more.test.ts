import { termsOf } from '@tower/plugin-breakglass-common/internal';
import { requestOf } from './ask';
import { onTopOf } from './more';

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
