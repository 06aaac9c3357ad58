import { act, screen, waitFor } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import { base, find, me, open } from '../__testUtils__/pages';

const origin = 'https://approve.example';
const signIn = { page: `${origin}/`, statement: 'approve:terms' };
const requested = { ...base, state: 'requested', actions: ['approve', 'deny'] };
const by = 'user:default/teammate';
const denied = {
  ...base,
  state: 'denied',
  decision: { approved: false, by, at: base.now },
};

async function write(label, text) {
  await userEvent.click(
    await screen.findByLabelText(label, {}, { timeout: 20_000 }),
  );
  await userEvent.paste(text);
}

/** Opens a session that someone else changes just before `method` arrives. */
function loseRace(method, before, after) {
  let session = before;
  open(
    '/sessions/abc',
    {},
    {
      session: async () => session,
      [method]: async () => {
        session = after;
        throw new BreakglassError('wrong-state', 'Too late.');
      },
    },
  );
}

it("an approver who loses the race is told whose denial it was, in the buttons' place, and keeps the note", async () => {
  loseRace('approve', requested, denied);
  await write(/^Note/, 'Go ahead');
  await userEvent.click(screen.getByText('Approve'));
  expect(
    (await find(/teammate denied it first/)).closest('[role=region]'),
  ).toHaveTextContent(
    /asked for your approval.*Your approval was not recorded/,
  );
  expect(screen.getByLabelText(/^Note/)).toHaveValue('Go ahead');
  await userEvent.click(screen.getByText('Show the session'));
  expect(await find('The request was denied')).toBeVisible();
});

it('an approver whose own answer was recorded is not told that it was not', async () => {
  loseRace('deny', requested, {
    ...denied,
    decision: { ...denied.decision, by: me },
  });
  await userEvent.click(await find('Deny'));
  await find('The request was denied');
  expect(screen.queryByText(/not recorded/)).toBeNull();
});

it("someone else's verdict does not take away a note that is being written", async () => {
  let session = {
    ...base,
    glassBroken: true,
    reviewDue: true,
    actions: ['review'],
    recording: {},
  };
  open('/sessions/abc', {}, { session: async () => session });
  await write('What did you see?', 'It read a Secret');
  session = {
    ...session,
    reviewDue: false,
    actions: [],
    review: { verdict: 'ok', note: 'Fine', by, at: base.now },
  };
  await find(/teammate signed off/);
  expect(screen.getByLabelText('What did you see?')).toHaveValue(
    'It read a Secret',
  );
  expect(screen.getByText('Your verdict was not recorded')).toBeVisible();
});

it('a note that is edited while the sign-in window is open is sent as edited', async () => {
  const popup = { close() {} };
  window.open = () => popup;
  const approve = jest.fn(async () => ({ ...base, state: 'approved' }));
  open('/sessions/abc', { ...requested, signIn }, { approve });
  await write(/^Note/, 'Go ahead');
  await userEvent.click(screen.getByText('Sign in to approve'));
  await write(/^Note/, ', but only read');
  const data = { type: 'breakglass-proof', token: 'token' };
  await act(async () => {
    window.dispatchEvent(
      Object.assign(new Event('message'), { data, source: popup, origin }),
    );
  });
  expect(approve.mock.calls).toEqual([
    ['abc', { note: 'Go ahead, but only read', token: 'token' }],
  ]);
});

it.each([
  ['approves once where a sign-in is needed', { signIn }, 1],
  ['approves nothing where any token would do', {}, 0],
])('a token in a link %s', async (_, needs, calls) => {
  const approve = jest.fn(() => new Promise(() => {}));
  open('/sessions/abc#proof=token', { ...requested, ...needs }, { approve });
  await find('None that you may see.');
  expect(approve).toHaveBeenCalledTimes(calls);
});

it('an approver who returns from a sign-in too late is told so', async () => {
  open('/sessions/abc#proof=token', denied);
  expect(await find('Your approval was not recorded')).toBeVisible();
});

it("the approver's card states the terms, and does not advise asking for more", async () => {
  open('/sessions/abc', requested);
  const card = (await find(/asks for your approval/)).closest('[role=region]');
  expect(card).toHaveTextContent("The app's processes are hidden.");
  expect(card).not.toHaveTextContent('Ask for');
});

it('a verdict needs a note that can be seen', async () => {
  const review = jest.fn(async () => base);
  open('/sessions/abc', { glassBroken: true, actions: ['review'] }, { review });
  await write('What did you see?', '\u200b\u200b');
  await userEvent.click(screen.getByText('Sign off'));
  await find('A verdict needs a note.');
  await write('What did you see?', 'Fine');
  await userEvent.click(screen.getByText('Sign off'));
  await waitFor(() => expect(review).toHaveBeenCalledTimes(1));
});

it.each([true, false])(
  'with process control %s, the card says so plainly',
  async processControl => {
    open('/sessions/abc', {
      ...requested,
      mode: 'live',
      hold: false,
      processAccess: true,
      processControl,
    });
    await find('Approve');
    expect(
      screen.queryAllByText('This session can act as the app'),
    ).toHaveLength(Number(processControl));
    expect(screen.queryAllByText(/It cannot change them/)).toHaveLength(
      Number(!processControl),
    );
  },
);
