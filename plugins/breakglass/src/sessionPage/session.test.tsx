import { screen, waitFor } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import {
  base,
  find,
  me,
  open,
  openDebugTab,
  refusal,
} from '../__testUtils__/pages';

it('an admin can quarantine a session that still runs', async () => {
  const running = {
    ...base,
    state: 'active',
    recording: {},
    actions: ['quarantine'],
  };
  const quarantine = jest.fn(async (_id, { reason }) => ({
    ...running,
    actions: [],
    recording: { quarantine: { reason, by: me, at: base.now } },
  }));
  open('/sessions/abc', running, { quarantine });
  await userEvent.click(await find('Quarantine'));
  await userEvent.type(screen.getByLabelText('Reason'), 'A key');
  await userEvent.click(screen.getByText('Quarantine it'));
  expect(await find('The recording is quarantined')).toBeVisible();
});

it('a start that failed for a passing cause shows it beside Start, and waits to be pressed', async () => {
  const start = jest.fn();
  const error = { code: 'store-unavailable', message: 'The store is down.' };
  open(
    '/sessions/abc',
    { state: 'approved', actions: ['start'], error },
    { start },
  );
  expect(
    (await find(/The store is down/)).closest('[role=region]'),
  ).toHaveTextContent('Start session');
  expect(start).not.toHaveBeenCalled();
});

it.each([
  ['confirmed', /^Retained until.*2021/],
  ['unconfirmed', /^RetentionLock not confirmed/],
  ['none', /^RetentionThe bucket has no lock/],
])(
  'a recording whose lock is %s promises no more than that',
  async (lock, promise) => {
    open('/sessions/abc', {
      recording: { sha256: 'a', retainedUntil: '2021-01-15T12:00:00Z', lock },
    });
    const name = await find(/^(Retained until|Retention)$/);
    expect(name.textContent + name.nextSibling.textContent).toMatch(promise);
  },
);

describe('a locked person', () => {
  const locked = refusal('locked', 'guest was locked by admin: Stolen');
  const calls = { locks: locked, audit: locked, targets: locked };

  it.each([
    ['the overview', () => open('', {}, calls)],
    ['the Debug tab', () => openDebugTab(calls)],
    [
      'their own session',
      () =>
        open(
          '/sessions/abc',
          { requester: me, recording: { sha256: 'a' } },
          calls,
        ),
    ],
  ])('is told why, and offered nothing, on %s', async (_, visit) => {
    visit();
    await find('You are locked out of break-glass');
    expect(screen.getByText(/Stolen/)).toBeVisible();
    await waitFor(() =>
      expect(screen.queryAllByRole('progressbar')).toEqual([]),
    );
    expect(screen.queryAllByRole('button')).toEqual([]);
    expect(screen.queryByText(/Ask again|Search/)).toBeNull();
  });
});

it('"Reviews due" lists only what the viewer can review', async () => {
  const own = { ...base, id: 'own', environment: 'mine' };
  open(
    '',
    {},
    {
      sessions: async ({ reviewDue, can }) => ({
        items: reviewDue ? [base, ...(can === 'review' ? [] : [own])] : [],
      }),
    },
  );
  await find('shop in dev');
  expect(screen.queryByText('shop in mine')).toBeNull();
});

it('the audit trail takes the short id that it shows, and says what each event was', async () => {
  const events = [
    ['view', { what: 'report' }],
    ['search', {}],
    ['download', { what: 'recording' }],
    ['refusal', { deed: 'break the glass' }],
  ].map(([type, details], seq) => ({
    seq,
    type,
    details,
    at: base.now,
    actor: me,
  }));
  open(
    '/audit?sessionId=0a1b2c3d',
    {},
    {
      audit: async ({ sessionId }) => ({
        items: sessionId === '0a1b2c3d' ? events : [],
      }),
    },
  );
  for (const sentence of [
    'guest looked at the report.',
    'guest saw lines of the recording among the results of a search.',
    'guest downloaded the recording.',
    'guest tried to break the glass, and was refused.',
  ])
    expect(await find(sentence)).toBeVisible();
});

it('a session whose activity is not on record says so, and shows no empty summary', async () => {
  const activitySummary = jest.fn();
  open(
    '/sessions/abc',
    { whyNoActivity: 'The node cannot.', recording: { sha256: 'a' } },
    { activitySummary },
  );
  expect(await find(/The node cannot. Only the terminal/)).toBeVisible();
  expect(activitySummary).not.toHaveBeenCalled();
});

it('the page leaves the terminal to the command line that asked for the session', async () => {
  const terminal = jest.fn();
  open(
    '/sessions/abc',
    { state: 'active', via: 'cli', actions: ['attach', 'end'] },
    { terminal },
  );
  expect(await find('Open the terminal here')).toBeVisible();
  expect(terminal).not.toHaveBeenCalled();
});
