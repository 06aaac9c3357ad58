import { sessionRequestSchema, termsOf } from './request';

const least = {
  entityRef: 'component:default/shop',
  cluster: 'lab',
  namespace: 'shop-dev',
  pod: 'web-1',
  reason: 'Orders fail with a 503',
};
const wrongFields = changes =>
  sessionRequestSchema
    .safeParse({ ...least, ...changes })
    .error?.issues.map(({ path }) => path.join('.')) ?? [];

describe('a request', () => {
  it('asks for the least by default', () => {
    const least15 = {
      processAccess: false,
      processControl: false,
      volumeAccess: false,
      network: 'none',
      destinations: [],
      downloads: false,
      forwarding: false,
      minutes: 15,
    };
    expect(termsOf({})).toEqual({
      mode: 'copy',
      hold: true,
      restart: false,
      ...least15,
    });
    expect(termsOf({ mode: 'live' })).toEqual({
      mode: 'live',
      hold: false,
      restart: true,
      ...least15,
    });
  });

  it.each([
    [{ reason: '🙂'.repeat(2000) }],
    [{ volumeAccess: true, runAs: '2147483647:1' }],
    [{ reason: 'ऑर्डर विफल हैं' }],
    [{ reason: '本番の注文が失敗している\n<script>\u001b[2J' }],
    [{ mode: 'live', network: 'pod', restart: false, hold: false }],
    [
      {
        network: 'database',
        minutes: 60,
        incidentUrl: 'https://status.example/1',
      },
    ],
  ])('is admitted with choice %#', changes => {
    expect(wrongFields(changes)).toEqual([]);
  });

  it.each([
    ['reason', { reason: 'too short' }],
    ['reason', { reason: ' '.repeat(20) }],
    ['reason', { reason: '\u200b'.repeat(10) }],
    ['reason', { reason: `a${'\u3164\u2800\u00ad '.repeat(10)}b` }],
    ['reason', { reason: `a${'\u0301'.repeat(20)}` }],
    ['reason', { reason: 'x'.repeat(2001) }],
    ['reason', { reason: 'holds a \0 character' }],
    ['reason', { reason: 'half a pair \ud83d' }],
    ['incidentUrl', { incidentUrl: 'data:text/html,hello' }],
    ['minutes', { minutes: 45 }],
    ['pod', { pod: '../secrets' }],
    ['hold', { mode: 'live', hold: true }],
    ['restart', { restart: true }],
    ['runAs', { runAs: '1:1' }],
    ...['0:1', '1:0', '01:1', '1', '1:1\n', 'app:app', '2147483648:1'].map(
      runAs => ['runAs', { volumeAccess: true, runAs }],
    ),
    ['network', { network: 'pod' }],
    ['network', { mode: 'live', network: 'database' }],
  ])('is refused for its %s in case %#', (field, changes) => {
    expect(wrongFields(changes)).toEqual([field]);
  });
});
