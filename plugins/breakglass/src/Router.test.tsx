import { act, screen, waitFor } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import {
  BreakglassError,
  termsOf,
} from '@tower/plugin-breakglass-common/internal';
import { base, find, findButton, open, targets } from './__testUtils__/pages';

it("counts down by the server's clock, however wrong the browser's is", async () => {
  open('/sessions/abc', {
    state: 'active',
    actions: ['attach'],
    endsAt: '2020-01-01T10:14:50Z',
  });
  expect(await find(/^14:\d\d left$/)).toBeVisible();
  expect(screen.queryByRole('button', { name: /Extend|End/ })).toBeNull();
});

it('warns of the idle clock and of a full recording', async () => {
  open('/sessions/abc', { state: 'active', actions: ['attach'] });
  await find('Connecting');
  const { onState } = jest.requireMock('./terminal/mountTerminal').mountTerminal
    .mock.lastCall[1];
  act(() =>
    onState({
      phase: 'live',
      status: {
        connected: true,
        idleSecondsLeft: 59,
        recordingNearlyFull: true,
      },
    }),
  );
  expect(await find(/Type something/)).toHaveTextContent(/ends in 0:\d\d/);
  expect(await find('The recording is nearly full')).toBeVisible();
});

it("shows the step in hand, in the cluster's words", async () => {
  open('/sessions/abc', {
    state: 'starting',
    progress: { step: 'launch', detail: '0/1 nodes are available' },
  });
  expect(
    (await find('0/1 nodes are available')).closest('[aria-current]'),
  ).toHaveTextContent('Create a copy of web-1');
});

it('does not start an approved session merely because its link was opened', async () => {
  const start = jest
    .fn()
    .mockRejectedValue(
      new BreakglassError('store-unavailable', 'The store is down.'),
    );
  open('/sessions/abc', { state: 'approved', actions: ['start'] }, { start });
  const button = await find('Start session');
  expect(start).not.toHaveBeenCalled();
  await userEvent.click(button);
  expect(await find('The store is down.')).toBeVisible();
});

it('offers no recording before it is sealed, and says what holds it up', async () => {
  open('/sessions/abc', {
    endReason: 'idle',
    recording: { anchored: false },
    delay: 'The store is down.',
    actions: ['play'],
  });
  expect(await find('The store is down.')).toBeVisible();
  expect(screen.queryByText('Play the recording')).toBeNull();
});

describe('a sealed recording', () => {
  const recording = {
    sha256: 'a'.repeat(64),
    retainedUntil: '2021-01-15T12:00:00Z',
    lock: 'confirmed',
    anchored: false,
    whyNotAnchored: 'No anchor key is set.',
  };

  it('says why it is not anchored, and until when it is kept', async () => {
    open('/sessions/abc', { recording, actions: ['play'] });
    expect(await find(/No anchor key is set/)).toBeVisible();
    expect(screen.getByText('Retained until').nextSibling).toHaveTextContent(
      '2021',
    );
    expect(screen.getByText('Play the recording')).toBeVisible();
  });

  it('is not fetched once it has expired, and leaves its manifest', async () => {
    const manifest = jest.fn();
    open(
      '/sessions/abc/recording',
      { recording: { ...recording, expired: true }, actions: ['play'] },
      { manifest },
    );
    expect(await find('The recording has expired')).toBeVisible();
    expect(screen.getByText('Manifest')).toBeVisible();
    expect(manifest).not.toHaveBeenCalled();
  });
});

describe('a broken glass whose recording cannot be played', () => {
  const sealed = { sha256: 'a'.repeat(64), anchored: true };
  const trust = async () => ({ keys: [], trustedRoot: { tlogs: [] } });
  const malformed = async () => ({ manifest: '{}' });
  const absent = () =>
    Promise.reject(new BreakglassError('not-found', 'Gone.'));

  it.each([
    ['its manifest is malformed', '/recording', sealed, ['play'], malformed],
    ['its manifest cannot be loaded', '/recording', sealed, ['play'], absent],
    ['it is closed to the reviewer', '', sealed, [], absent],
    ['it is not sealed', '', { anchored: false }, [], absent],
  ])(
    'takes a concern and no sign-off, when %s',
    async (_, path, recording, may, manifest) => {
      const review = jest.fn(async () => base);
      open(
        `/sessions/abc${path}`,
        { glassBroken: true, recording, actions: ['review', ...may] },
        { manifest, trust, review },
      );
      expect((await find('Sign off')).closest('button')).toBeDisabled();
      await userEvent.click(screen.getByLabelText('What did you see?'));
      await userEvent.paste('Nothing');
      await userEvent.click(screen.getByText('Raise a concern'));
      expect(review).toHaveBeenCalledWith('abc', {
        verdict: 'concern',
        note: 'Nothing',
      });
    },
  );
});

it.each([
  [{ approval: 'step-up' }, /did not sign in for it/],
  [
    { approval: 'step-up', proofs: [{ signedInAt: base.now }] },
    /Nobody answered/,
  ],
  [{}, /not started in time/],
])(
  'says why a request with %j lapsed, and shows a proof only where one is needed',
  async (session, why) => {
    open('/sessions/abc', { ...session, state: 'lapsed' });
    expect(await find(why)).toBeVisible();
    expect(screen.queryAllByText('Proof')).toHaveLength(
      session.approval ? 1 : 0,
    );
  },
);

it('pages past sessions that the user may not see', async () => {
  const pages = {
    first: { items: [base], nextCursor: '9' },
    9: { items: [], nextCursor: '5' },
    5: { items: [{ ...base, id: 'old', environment: 'staging' }] },
  };
  open(
    '?view=history',
    {},
    {
      sessions: async ({ state, reviewDue, cursor = 'first' }) =>
        state || reviewDue ? { items: [] } : pages[cursor],
    },
  );
  await userEvent.click(await find('Older'));
  expect(await find('shop in staging')).toBeVisible();
  await userEvent.click(await find('Newer'));
  expect(await find('shop in dev')).toBeVisible();
});

it('shows the terms as the server would widen them, with its notices', async () => {
  const preview = async () => ({
    terms: termsOf({ processAccess: true }),
    notices: ['This pod shares its processes.'],
  });
  open('/sessions/abc/again', {}, { preview });
  expect(await find('This pod shares its processes.')).toBeVisible();
  expect(screen.getByText('Sensitive')).toBeVisible();
  expect(screen.getByRole('button', { name: 'Start session' })).toBeEnabled();
});

it('does not send a request that the preview refuses', async () => {
  open(
    '/sessions/abc/again',
    {},
    {
      preview: async () => ({
        terms: termsOf({}),
        notices: [],
        refusal: { message: 'web-2 is not running.' },
      }),
    },
  );
  await find('web-2 is not running.');
  expect(screen.getByRole('button', { name: 'Start session' })).toBeDisabled();
});

describe('a component with no environment', () => {
  const askAgain = unreachable =>
    open(
      '/sessions/abc/again',
      {},
      {
        targets: async () => ({ ...targets, environments: [], unreachable }),
      },
    );

  it('gets the command that labels a namespace', async () => {
    askAgain([]);
    expect(await find(targets.labelCommand)).toBeVisible();
  });

  it('is not told to label one while a cluster is silent', async () => {
    askAgain([{ cluster: 'prod', message: 'Timed out.' }]);
    expect(await find(/Cluster prod did not answer/)).toBeVisible();
    expect(screen.queryByText(targets.labelCommand)).toBeNull();
  });
});

it("empties a filter's field when a link drops the filter", async () => {
  open('/audit?actor=developer', {});
  const field = await screen.findByDisplayValue('developer');
  await userEvent.click(
    await screen.findByRole('link', { name: 'Audit trail' }),
  );
  await waitFor(() => expect(field).toHaveValue(''));
});

it('keeps what was typed in a form through an outage of its cluster', async () => {
  const outage = {
    ...targets,
    environments: [],
    unreachable: [{ cluster: 'lab', message: 'Timed out.' }],
  };
  const answers = [targets];
  open(
    '/sessions/abc/again',
    {},
    {
      targets: async () => answers.shift() ?? outage,
      // A refusal makes the form ask for its targets again.
      request: () =>
        Promise.reject(new BreakglassError('cluster-unavailable', 'Not now.')),
    },
  );
  await find('Start session');
  const send = screen.getByRole('button', { name: 'Start session' });
  await waitFor(() => expect(send).toBeEnabled());
  await userEvent.type(screen.getByLabelText('Reason'), '!');
  await userEvent.click(send);
  await find(/Cluster lab did not answer/);
  expect(screen.getByLabelText('Reason')).toHaveValue(`${base.reason}!`);
});

it('reads a long timeline a page at a time', async () => {
  const event = type => ({
    at: base.now,
    type,
    actor: base.requester,
    details: {},
  });
  open(
    '/sessions/abc',
    {},
    {
      events: async (_id, cursor) =>
        cursor
          ? { items: [event('cancel')] }
          : { items: [event('request')], nextCursor: '1' },
    },
  );
  await userEvent.click(await find('Show later events'));
  expect(await find('developer cancelled it.')).toBeVisible();
  expect(screen.getByText('developer asked for the session.')).toBeVisible();
  expect(screen.queryByText('Show later events')).toBeNull();
});

describe('breaking the glass', () => {
  const adminTargets = async () => ({
    ...targets,
    environments: [{ ...targets.environments[0], needsApproval: true }],
    glass: { webhook: true },
  });

  it('names the webhook in its confirmation, and says why it failed', async () => {
    const session = {
      ...base,
      requester: 'user:default/guest',
      state: 'requested',
      actions: ['cancel'],
    };
    open(
      '/sessions/abc',
      {},
      {
        targets: adminTargets,
        session: async () => session,
        sessions: async () => ({ items: [session] }),
        request: async () => {
          throw new BreakglassError('not-found', 'web-1 is gone.');
        },
      },
    );
    await userEvent.click(await find('Break the glass'));
    expect(await find(/and so does the alert webhook/)).toBeVisible();
    const yes = await findButton('Alert everyone and start');
    await waitFor(() => expect(yes).toBeEnabled());
    await userEvent.click(yes);
    expect(await find('web-1 is gone.')).toBeVisible();
  });

  it('raises no alarm for an admin whose running session would get it refused', async () => {
    open(
      '/sessions/abc/again',
      {},
      {
        targets: adminTargets,
        sessions: async () => ({ items: [{ ...base, state: 'active' }] }),
      },
    );
    const button = (await find('Break the glass')).closest('button');
    await waitFor(() => expect(button).toBeEnabled(), { timeout: 20_000 });
    await userEvent.click(button);
    await find(/open session in shop-dev. End it first/);
    expect(
      screen.getByText('Alert everyone and start').closest('button'),
    ).toBeDisabled();
  });
});
