import { Countdown } from './Countdown';

afterEach(() => jest.useRealTimers());

it("warns once at five minutes and once at one, by the portal's clock, and again after an extension", () => {
  jest.useFakeTimers({ now: 0 });
  const at = minutes => new Date(1e12 + minutes * 60_000).toISOString();
  const countdown = new Countdown({
    now: at(0),
    endsAt: at(6),
    extendsTo: at(20),
  });
  const warnings = minutes =>
    Array.from({ length: 60 * minutes }, () => {
      jest.advanceTimersByTime(1000);
      return countdown.takeWarning();
    }).filter(Boolean);
  expect(warnings(5.5)).toEqual([
    'The session ends in 5:00. Enter ~ + extends it.',
    'The session ends in 1:00. Enter ~ + extends it.',
  ]);
  countdown.update({ now: at(5.5), endsAt: at(20) });
  expect(warnings(10)).toEqual(['The session ends in 5:00.']);
});
