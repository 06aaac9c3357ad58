import { TestApiProvider } from '@backstage/frontend-test-utils';
import { signalApiRef } from '@backstage/plugin-signals-react';
import {
  onlineManager,
  QueryClient,
  QueryClientProvider,
} from '@tanstack/react-query';
import { act, renderHook } from '@testing-library/react';
import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import { QueryProvider } from './QueryProvider';
import { liveList, useApiQuery } from './useApiQuery';

const untilDone = { pollMs: value => (value === 'done' ? undefined : 1000) };
const refused = new BreakglassError('not-allowed', 'No');
const outage = new BreakglassError('portal-unavailable', 'Down');
const wait = seconds =>
  act(() => jest.advanceTimersByTimeAsync(seconds * 1000));

function watch(
  load,
  options = {},
  apis = [],
  portalClient = new QueryClient(),
) {
  const usePage = (page = 'first') =>
    useApiQuery({ key: [page], load, ...options });
  return renderHook(usePage, {
    wrapper: ({ children }) => (
      <TestApiProvider apis={apis}>
        <QueryClientProvider client={portalClient}>
          <QueryProvider>{children}</QueryProvider>
        </QueryClientProvider>
      </TestApiProvider>
    ),
  });
}

function fakeSignals() {
  const unsubscribe = jest.fn();
  const subscribe = jest.fn(() => ({ unsubscribe }));
  return {
    apis: [[signalApiRef, { subscribe }]],
    subscribe,
    unsubscribe,
    send: () => subscribe.mock.lastCall[1]({}),
  };
}

function setTab(state) {
  jest.spyOn(document, 'visibilityState', 'get').mockReturnValue(state);
  act(() => {
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
  });
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
  onlineManager.setOnline(true);
});

describe('a failure', () => {
  it('keeps the last value through an outage, and stops at the final one', async () => {
    const load = jest
      .fn()
      .mockResolvedValueOnce('first')
      .mockRejectedValueOnce(new Error('Down'))
      .mockResolvedValue('done');
    const { result } = watch(load, untilDone);
    await wait(1.5);
    expect(result.current).toMatchObject({
      value: 'first',
      failure: { message: 'Down' },
    });
    await wait(60);
    expect(result.current).toMatchObject({ value: 'done', failure: undefined });
    expect(load).toHaveBeenCalledTimes(3);
  });

  it('does not repeat a call that was refused, even when it is invalidated or its tab is shown', async () => {
    const load = jest.fn().mockRejectedValue(refused);
    const { result } = watch(load, untilDone);
    await wait(60);
    act(() => result.current.invalidate());
    setTab('visible');
    await wait(1);
    expect(load).toHaveBeenCalledTimes(1);
  });

  it('stays on the page while the first load is tried again', async () => {
    const load = jest
      .fn(() => new Promise(() => {}))
      .mockRejectedValueOnce(outage);
    const { result } = watch(load);
    await wait(4);
    expect(load).toHaveBeenCalledTimes(2);
    expect(result.current.failure.message).toBe('Down');
  });

  it('hides a value from a lock until the lock is lifted, through an outage too', async () => {
    const load = jest
      .fn()
      .mockResolvedValueOnce('first')
      .mockRejectedValueOnce(new BreakglassError('locked', 'Locked'))
      .mockRejectedValueOnce(outage)
      .mockResolvedValue('done');
    const { result } = watch(load, untilDone);
    await wait(2);
    expect(result.current).toMatchObject({
      value: undefined,
      failure: { code: 'locked' },
    });
    await wait(30);
    expect(result.current).toMatchObject({
      value: undefined,
      failure: { message: 'Down' },
    });
    await wait(3);
    expect(result.current.value).toBe('done');
  });

  it('is reported when the browser is offline', async () => {
    onlineManager.setOnline(false);
    const { result } = watch(() => Promise.reject(outage));
    await wait(1);
    expect(result.current.failure.message).toBe('Down');
  });
});

describe('the order of answers', () => {
  const slowly = value => new Promise(done => setTimeout(done, 1000, value));

  it("does not let a slow poll undo an action's answer, which shows at once", async () => {
    const { result } = watch(() => slowly('stale'), untilDone);
    act(() => result.current.replace('done'));
    expect(result.current.value).toBe('done');
    await wait(5);
    expect(result.current.value).toBe('done');
  });

  it('does not let a slow first load undo a refresh', async () => {
    const load = jest.fn(async () => 'new').mockReturnValueOnce(slowly('old'));
    const { result } = watch(load);
    act(() => result.current.refresh());
    await wait(5);
    expect(result.current.value).toBe('new');
  });

  it('answers any number of invalidations during a poll with one more, and shows both answers', async () => {
    let count = 0;
    const load = jest.fn(() => slowly(++count));
    const { result } = watch(load);
    act(() => [1, 2, 3].forEach(() => result.current.invalidate()));
    await wait(1.5);
    expect(result.current.value).toBe(1);
    await wait(60);
    expect(result.current.value).toBe(2);
    expect(load).toHaveBeenCalledTimes(2);
  });

  it('shows nothing of an earlier page, on leaving it or on coming back', async () => {
    const { result, rerender } = watch(() => slowly('value'));
    for (const page of ['second', 'first']) {
      await wait(2);
      expect(result.current.value).toBe('value');
      rerender(page);
      expect(result.current.value).toBeUndefined();
    }
  });
});

describe('signals', () => {
  it('asks once for a burst of signals, and still polls slowly', async () => {
    const load = jest.fn().mockResolvedValue('value');
    const signals = fakeSignals();
    const { unmount } = watch(load, liveList, signals.apis);
    expect(signals.subscribe.mock.lastCall[0]).toBe('breakglass');

    for (let count = 0; count < 4; count += 1) {
      await wait(0.1);
      signals.send();
    }
    await wait(20);
    expect(load).toHaveBeenCalledTimes(2);
    await wait(20);
    expect(load).toHaveBeenCalledTimes(3);
    unmount();
    expect(signals.unsubscribe).toHaveBeenCalledTimes(1);
  });

  it('polls faster in a portal without signals', async () => {
    const load = jest.fn().mockResolvedValue('value');
    watch(load, liveList);
    await wait(25);
    expect(load).toHaveBeenCalledTimes(3);
  });
});

describe('a hidden tab', () => {
  it.each([
    ['polls', liveList],
    ['only follows signals', { live: true }],
  ])(
    'asks nothing for a query that %s, and catches up when it is shown',
    async (_kind, options) => {
      const load = jest.fn().mockResolvedValueOnce('old');
      load.mockResolvedValue('new');
      const signals = fakeSignals();
      const { result } = watch(load, options, signals.apis);
      await wait(1);
      setTab('hidden');
      signals.send();
      await wait(600);
      expect(load).toHaveBeenCalledTimes(1);

      setTab('visible');
      await wait(0.1);
      expect(result.current.value).toBe('new');
      expect(load).toHaveBeenCalledTimes(2);
    },
  );

  it('does not repeat a single load, which may be audited, when it is shown or signalled', async () => {
    const load = jest.fn().mockResolvedValue('value');
    const signals = fakeSignals();
    watch(load, {}, signals.apis);
    await wait(1);
    setTab('hidden');
    setTab('visible');
    signals.send();
    await wait(60);
    expect(load).toHaveBeenCalledTimes(1);
  });
});

it("leaves the portal's own query client alone", async () => {
  const portalClient = new QueryClient();
  portalClient.setQueryData(['first'], "the portal's");
  const { result } = watch(async () => 'ours', {}, [], portalClient);
  await wait(1);
  expect(result.current.value).toBe('ours');
  expect(portalClient.getQueryData(['first'])).toBe("the portal's");
});
