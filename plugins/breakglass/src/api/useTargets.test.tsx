import { TestApiProvider } from '@backstage/frontend-test-utils';
import { act, renderHook } from '@testing-library/react';
import { breakglassApiRef } from './BreakglassApi';
import { QueryProvider } from './QueryProvider';
import { useTargets } from './useTargets';

const wait = seconds =>
  act(() => jest.advanceTimersByTimeAsync(seconds * 1000));

function openTab() {
  /** When each call was made, in seconds, or that it was for a fresh list. */
  const calls = [];
  async function targets(_entityRef, { fresh }) {
    calls.push(fresh ? 'fresh' : Math.floor(Date.now() / 1000));
    return { environments: [], unreachable: [] };
  }
  const { result } = renderHook(() => useTargets('shop'), {
    wrapper: ({ children }) => (
      <TestApiProvider apis={[[breakglassApiRef, { targets }]]}>
        <QueryProvider>{children}</QueryProvider>
      </TestApiProvider>
    ),
  });
  return { calls, result };
}

beforeEach(() => jest.useFakeTimers({ now: 3000 }));
afterEach(() => jest.useRealTimers());

it('tabs that were opened at different times poll at the same moments', async () => {
  const first = openTab();
  await wait(11);
  const second = openTab();
  await wait(30);
  expect([first.calls, second.calls]).toEqual([
    [3, 20, 40],
    [14, 20, 40],
  ]);
});

it('a refresh asks for a fresh list, and the next poll does not', async () => {
  const { calls, result } = openTab();
  await wait(1);
  act(() => result.current.refresh());
  await wait(20);
  expect(calls).toEqual([3, 'fresh', 20]);
});
