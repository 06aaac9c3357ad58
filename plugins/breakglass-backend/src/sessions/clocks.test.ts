import { settingsWith } from '../__testUtils__/settings';
import { dueEnd, dueWarnings, timesFrom } from './clocks';

const { clocks } = settingsWith();
const minute = 60_000;

describe('the times of a session', () => {
  it.each([
    [15, 30, 29],
    [30, 45, 44],
    [60, 75, 74],
  ])(
    'of %i minutes are an expiry at %i and an extension to %i',
    (minutes, expiry, extension) => {
      expect(timesFrom(0, minutes, clocks)).toEqual({
        startedAt: 0,
        endsAt: minutes * minute,
        expiresAt: expiry * minute,
        extendsTo: extension * minute,
      });
    },
  );

  it('are extended by no more than the margin when the configuration cuts the session short', () => {
    expect(timesFrom(0, 60, { ...clocks, session: 5 * minute })).toMatchObject({
      endsAt: 5 * minute,
      extendsTo: 19 * minute,
    });
  });

  it('offer no extension when the margin leaves no room', () => {
    expect(timesFrom(0, 15, { ...clocks, grantMargin: 1000 })).toMatchObject({
      expiresAt: 16 * minute,
      extendsTo: undefined,
    });
  });
});

describe('the clocks', () => {
  const busy = {
    endsAt: 15 * minute,
    lastInputAt: 14 * minute,
    unreachableAt: 0,
    detachedAt: undefined,
    recordedBytes: 0,
  };

  it.each([
    ['expired', {}, 15 * minute],
    ['idle', { lastInputAt: minute }, 11 * minute],
    ['disconnected', { detachedAt: minute }, 3 * minute],
  ])('end a session as %s on time, and not before', (reason, activity, at) => {
    expect(
      [at - 1, at].map(now =>
        dueEnd(now, { ...busy, ...activity }, clocks, 100),
      ),
    ).toEqual([undefined, reason]);
  });

  it('give a whole warning once a shell is back in reach, before they call it idle', () => {
    const back = { ...busy, lastInputAt: 0, unreachableAt: 11 * minute };
    expect(dueWarnings(11 * minute, back, clocks, 100).idleSecondsLeft).toBe(
      60,
    );
    expect(
      [12 * minute - 1, 12 * minute].map(now => dueEnd(now, back, clocks, 100)),
    ).toEqual([undefined, 'idle']);
  });

  it('warn a minute before the idle end', () => {
    const idle = { ...busy, lastInputAt: 0 };
    expect(
      [9 * minute - 1, 9 * minute].map(
        now => dueWarnings(now, idle, clocks, 100).idleSecondsLeft,
      ),
    ).toEqual([undefined, 60]);
  });

  it('warn of a full recording before they end it', () => {
    const at = recordedBytes =>
      [dueWarnings, dueEnd].map(due =>
        due(0, { ...busy, recordedBytes }, clocks, 100),
      );
    expect([79, 80, 100].map(at)).toEqual([
      [{}, undefined],
      [{ recordingNearlyFull: true }, undefined],
      [{ recordingNearlyFull: true }, 'recording-limit'],
    ]);
  });
});
