import {
  act,
  fireEvent,
  screen,
  waitFor,
  within,
} from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import {
  base,
  find,
  findButton,
  me,
  open,
  refusal,
  targets,
} from './__testUtils__/pages';

const never = () => jest.fn(() => new Promise(() => {}));
const lock = {
  id: '1',
  kind: 'user',
  target: base.requester,
  reason: 'Stolen',
  lockedBy: me,
  lockedAt: base.now,
};
const waiting = {
  ...base,
  requester: me,
  pod: 'web-2',
  state: 'requested',
  actions: ['cancel'],
};
const asAdmin = {
  sessions: async () => ({ items: [] }),
  locks: async () => [lock],
  targets: async () => ({
    ...targets,
    environments: [{ ...targets.environments[0], needsApproval: true }],
    glass: { webhook: false },
  }),
};

describe.each([
  [
    'request',
    '/sessions/abc',
    waiting,
    'Break the glass',
    'Alert everyone and start',
  ],
  ['unlock', '', {}, 'Lift', 'Lift the lock'],
  [
    'end',
    '/sessions/abc',
    { state: 'active', actions: ['end'] },
    'End',
    'End session',
  ],
  [
    'cancel',
    '/sessions/abc',
    { state: 'requested', actions: ['cancel'] },
    'Cancel request',
    'Cancel it',
  ],
])('the dialog that calls %s', (method, path, session, trigger, yes) => {
  async function reach(call) {
    open(path, session, { ...asAdmin, [method]: call });
    await userEvent.click(await find(trigger));
    const button = await findButton(yes);
    await waitFor(() => expect(button).toBeEnabled());
    return button;
  }

  it('stays open while it acts, and acts once however often it is pressed', async () => {
    const call = never();
    const button = await reach(call);
    await userEvent.dblClick(button);
    fireEvent.click(button);
    expect(button).toBeInTheDocument();
    expect(call).toHaveBeenCalledTimes(1);
  });

  it('shows a failure by its button, until that is dismissed', async () => {
    const call = refusal('portal-unavailable', 'Not now.');
    await userEvent.dblClick(await reach(call));
    const dialog = within(screen.getByRole('dialog'));
    expect(await dialog.findByText('Not now.')).toBeVisible();
    expect(call).toHaveBeenCalledTimes(1);
    await userEvent.click(dialog.getByText('Dismiss'));
    expect(screen.queryByText('Not now.')).toBeNull();
  });
});

it.each([
  ['approve', 'Approve', { state: 'requested', actions: ['approve', 'deny'] }],
  ['deny', 'Deny', { state: 'requested', actions: ['approve', 'deny'] }],
  ['start', 'Start session', { state: 'approved', actions: ['start'] }],
  ['cancel', 'Cancel request', waiting],
  ['archive', 'Manifest', { recording: { sha256: 'a' } }],
])(
  'a double click calls %s once, and its failure appears beside the button',
  async (method, label, session) => {
    const call = refusal('portal-unavailable', 'Not now.');
    open('/sessions/abc', session, { [method]: call });
    await find(label);
    // The page then learns who the user is.
    await act(async () => {});
    await userEvent.dblClick(await findButton(label));
    await find('Not now.');
    expect((await findButton(label)).parentElement).toHaveTextContent(
      'Not now.',
    );
    expect(call).toHaveBeenCalledTimes(1);
  },
);

it('a lock that another admin has just lifted is not said to be in force', async () => {
  let locks = [lock];
  open(
    '',
    {},
    {
      locks: async () => locks,
      unlock: refusal('not-found', 'There is no such lock.'),
    },
  );
  await userEvent.click(await find('Lift'));
  locks = [];
  await userEvent.click(await find('Lift the lock'));
  await find(/Nothing is locked/);
  expect(screen.queryByText('The lock was not lifted')).toBeNull();
});

it('a dialog that is closed by mistake keeps what was typed in it', async () => {
  open('', {});
  await userEvent.click(await find('Add a lock'));
  await userEvent.click(screen.getByLabelText('Reason'));
  await userEvent.paste('A stolen laptop');
  await userEvent.keyboard('{Escape}');
  await userEvent.click(await find('Add a lock'));
  expect(screen.getByLabelText('Reason')).toHaveValue('A stolen laptop');
});
