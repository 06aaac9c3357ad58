import { TestApiProvider } from '@backstage/frontend-test-utils';
import { act, renderHook } from '@testing-library/react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { QueryProvider } from '../api/QueryProvider';
import { useSession } from './useSession';

beforeEach(() => jest.useFakeTimers());
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

it.each([
  ['follows', 'starting', []],
  ['follows', 'active', ['attach']],
  ['does not follow', 'active', []],
  ['does not follow', 'requested', ['cancel']],
])(
  'a hidden tab %s a session that is %s and offers %j',
  async (does, state, actions) => {
    jest.spyOn(document, 'visibilityState', 'get').mockReturnValue('hidden');
    const now = '2020-01-01T10:00:00Z';
    const session = jest.fn(async () => ({ state, actions, now }));
    renderHook(() => useSession('abc'), {
      wrapper: ({ children }) => (
        <TestApiProvider apis={[[breakglassApiRef, { session }]]}>
          <QueryProvider>{children}</QueryProvider>
        </TestApiProvider>
      ),
    });
    // React renders the first answer when `act` ends.
    for (const ms of [100, 20_000])
      await act(() => jest.advanceTimersByTimeAsync(ms));
    expect(session.mock.calls.length > 1).toBe(does === 'follows');
  },
);
