import { act, fireEvent } from '@testing-library/react';
import { find, findButton, open } from '../__testUtils__/pages';

const connection = { keepAlive: jest.fn() };

/** Answers how to change what the terminal's connection reports. */
async function openTerminal(session = {}) {
  const { mountTerminal } = jest.requireMock('./mountTerminal');
  mountTerminal.mockReturnValue({
    screen: { focus() {} },
    connection,
    dispose() {},
  });
  document.title = 'Portal';
  open('/sessions/abc', { state: 'active', actions: ['attach'], ...session });
  await find('Connecting');
  return state => act(() => mountTerminal.mock.lastCall[1].onState(state));
}

const live = (status = {}) => ({
  phase: 'live',
  status: { connected: true, ...status },
});

it("warns of the idle clock in the tab's title, and keeps the session with no key", async () => {
  const report = await openTerminal();
  report(live({ idleSecondsLeft: 59 }));
  expect(document.title).toBe('⚠ Idle: ends in 0:59 | Portal');
  fireEvent.click(await findButton('Keep the session'));
  expect(connection.keepAlive).toHaveBeenCalledTimes(1);
  report(live());
  expect(document.title).toBe('Portal');
});

it("warns in the tab's title when the session's time is nearly up", async () => {
  const report = await openTerminal({ endsAt: '2020-01-01T10:01:50Z' });
  report(live());
  expect(document.title).toMatch(/^⚠ Session ends in \d:\d\d \| Portal$/);
});

it('has the browser ask before the tab closes, unless the terminal is open elsewhere', async () => {
  const asks = () =>
    !window.dispatchEvent(new Event('beforeunload', { cancelable: true }));
  const report = await openTerminal();
  report(live());
  expect(asks()).toBe(true);
  report({ phase: 'replaced' });
  expect(asks()).toBe(false);
});
