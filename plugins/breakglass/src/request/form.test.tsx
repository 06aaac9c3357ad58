import { screen, waitFor, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import {
  BreakglassError,
  termsOf,
} from '@tower/plugin-breakglass-common/internal';
import {
  base,
  find,
  findButton,
  me,
  open,
  openDebugTab,
  refusal,
  targets,
} from '../__testUtils__/pages';

const pod = (workload, suffix, more) => ({
  name: `${workload}-7d9f8b6c5-${suffix}`,
  workload: { kind: 'Deployment', name: workload },
  status: 'Running',
  ready: true,
  restarts: 0,
  containers: [{ name: workload, running: true }],
  ...more,
});
const [api1, api2, web] = [
  pod('api', 'bbbbb'),
  pod('api', 'ccccc'),
  pod('web', 'ddddd'),
];

/** A cluster whose pods a test can change. */
function clusterOf(pods, environment) {
  const cluster = {
    pods,
    targets: async () => ({
      ...targets,
      environments: [
        { ...targets.environments[0], ...environment, pods: cluster.pods },
      ],
      glass: { webhook: false },
    }),
    async preview(request) {
      if (!cluster.pods.some(({ name }) => name === request.pod))
        throw new BreakglassError('not-found', 'There is no such pod.');
      return { terms: termsOf(request), notices: [] };
    },
    request: refusal('cluster-unavailable', 'Not now.'),
  };
  return cluster;
}

async function press(label) {
  const button = await findButton(label);
  await waitFor(() => expect(button).toBeEnabled(), { timeout: 20_000 });
  await userEvent.click(button);
}

async function send(reason = base.reason) {
  await userEvent.click(
    await screen.findByLabelText('Reason', {}, { timeout: 20_000 }),
  );
  await userEvent.paste(reason);
  await press('Start session');
}

const submitPanel = () => screen.getByRole('region', { name: 'Why?' });

describe('a preselected pod that goes', () => {
  /** A failed request makes the form ask for the pods again, as its poll would. */
  async function lose(rest) {
    const cluster = clusterOf([api1, web]);
    openDebugTab(cluster);
    await find('Why?');
    cluster.request.mockImplementation(async () => {
      cluster.pods = rest;
      throw new BreakglassError('cluster-unavailable', 'Not now.');
    });
    await send();
    await find(`${api1.name} is gone`);
    expect(await findButton('Start session')).toBeDisabled();
    return cluster;
  }

  it.each([
    ['is deleted', []],
    ['is terminating', [{ ...api1, status: 'Terminating' }]],
  ])(
    'is replaced only by consent, and from its own workload, when it %s',
    async (_, remains) => {
      const cluster = await lose([web, ...remains, api2]);
      await press('Use that pod');
      expect(submitPanel()).toHaveTextContent(
        `A copy of ${api2.name}, container api`,
      );
      await press('Start session');
      expect(
        cluster.request.mock.calls.map(([request]) => request.pod),
      ).toEqual([api1.name, api2.name]);
    },
  );

  it('is never replaced by a pod of another workload', async () => {
    await lose([web]);
    expect(screen.queryByText('Use that pod')).toBeNull();
  });
});

it('the form names the tier that it showed, and shows the new one when that is refused', async () => {
  const environment = {};
  const cluster = clusterOf([api1], environment);
  cluster.request.mockImplementation(async () => {
    Object.assign(environment, { tier: 'flight', needsApproval: true });
    throw new BreakglassError('target-changed', 'The tier has changed.');
  });
  openDebugTab(cluster);
  await send();
  await press('Ask for approval');
  expect(
    cluster.request.mock.calls.map(([request]) => request.expectedTier),
  ).toEqual(['ground', 'flight']);
});

it('a restart that was turned off stays off through other questions and modes', async () => {
  const cluster = clusterOf([api1]);
  openDebugTab(cluster, '?preset=connection');
  await userEvent.click(await find('Restart the pod afterwards'));
  await userEvent.click(screen.getByText('Read the config it got'));
  await userEvent.click(screen.getByText('See its processes'));
  await send();
  expect(cluster.request.mock.lastCall[0]).toMatchObject({
    mode: 'live',
    processAccess: true,
    restart: false,
  });
});

it('asking why it crashes chooses the container that crashes', async () => {
  const containers = [
    { name: 'web', running: true },
    { name: 'worker', running: false },
  ];
  const cluster = clusterOf([{ ...web, ready: false, containers }]);
  openDebugTab(cluster);
  await userEvent.click(await find('Find out why it crashes'));
  await send();
  expect(cluster.request.mock.lastCall[0].container).toBe('worker');
});

it('many pods are grouped and bounded, and a filter never hides the chosen one', async () => {
  const many = Array.from({ length: 60 }, (_, index) =>
    pod('web', 10_000 + index),
  );
  const cluster = clusterOf([api1, ...many]);
  openDebugTab(cluster);
  const shown = async workload =>
    within((await find(`Deployment ${workload}`)).parentElement).getAllByRole(
      'radio',
    );
  expect(await shown('web')).toHaveLength(24);
  await userEvent.type(
    screen.getByLabelText('Find one of 61 pods'),
    '10059{Enter}',
  );
  expect((await shown('web')).map(({ value }) => value)).toEqual([
    many[59].name,
  ]);
  expect((await shown('api'))[0]).toBeChecked();
});

it('the form cannot be sent beside an open session, and leads to it', async () => {
  openDebugTab({
    ...clusterOf([api1]),
    sessions: async ({ requester }) => ({
      items: requester ? [{ ...base, state: 'requested' }] : [],
    }),
    preview: async request => ({
      terms: termsOf(request),
      notices: ['Checked.'],
    }),
  });
  await find('Checked.');
  expect(await findButton('Start session')).toBeDisabled();
  expect(submitPanel()).toHaveTextContent('You have a waiting request on shop');
});

describe('asking again', () => {
  it("starts from a pod of the session's own workload, and shows the denial's note", async () => {
    const decision = {
      approved: false,
      by: me,
      note: 'Ask for a copy',
      at: base.now,
    };
    open(
      '/sessions/abc/again',
      { state: 'denied', decision, pod: 'api-5f6d7c8b9-zzzzz' },
      clusterOf([web, api2]),
    );
    await find('Why?');
    expect(screen.getByText('Ask for a copy')).toBeVisible();
    expect(submitPanel()).toHaveTextContent(api2.name);
  });

  it('offers live mode, and no recording, when a quota refused the copy', async () => {
    open('/sessions/abc', {
      requester: me,
      state: 'failed',
      endReason: 'start-failed',
      error: { code: 'cluster-refused', message: 'exceeded quota: one-pod' },
      recording: { sha256: 'a' },
      actions: ['play'],
    });
    const live = await find('Ask for a live session instead');
    expect(screen.queryByText('Play the recording')).toBeNull();
    expect(live.closest('a')).toHaveAttribute(
      'href',
      expect.stringMatching(/again\?mode=live$/),
    );
  });

  it('takes the mode that its link names', async () => {
    open('/sessions/abc/again?mode=live', {});
    await find('Why?');
    expect(submitPanel()).toHaveTextContent('Live in web-2');
  });
});

describe('breaking the glass on a waiting request', () => {
  async function confirmWith(pods) {
    const cluster = clusterOf(pods, { needsApproval: true });
    open(
      '/sessions/abc',
      {
        requester: me,
        state: 'requested',
        actions: ['cancel'],
        pod: api1.name,
      },
      cluster,
    );
    await press('Break the glass');
    return cluster;
  }

  it('offers a current pod before any alarm, if its own is gone', async () => {
    const cluster = await confirmWith([web, api2]);
    await find(`${api1.name} is gone`);
    expect(await findButton('Alert everyone and start')).toBeDisabled();
    await press('Use that pod');
    await press('Alert everyone and start');
    await find('Not now.');
    expect(cluster.request.mock.calls).toMatchObject([
      [{ pod: api2.name, breakGlass: true }],
    ]);
  });

  it('raises no alarm if the pod goes while the dialog is open', async () => {
    const cluster = await confirmWith([api1]);
    const yes = await findButton('Alert everyone and start');
    await waitFor(() => expect(yes).toBeEnabled());
    cluster.pods = [api2];
    await userEvent.click(yes);
    await find(`${api1.name} is gone`);
    expect(cluster.request).not.toHaveBeenCalled();
  });
});

describe('the terms that the kernel holds', () => {
  async function typeDestinations(text) {
    await userEvent.click(
      await screen.findByLabelText(/^Destinations/, {}, { timeout: 20_000 }),
    );
    await userEvent.paste(text);
  }

  it('takes destinations as they are pasted, and process control only with process access', async () => {
    const cluster = clusterOf([web]);
    openDebugTab(cluster);
    await typeDestinations(' DB:5432,cache.shop:6379  db:5432, ');
    expect(screen.queryByLabelText(/^Process control/)).toBeNull();
    await userEvent.click(screen.getByLabelText(/^Process access/));
    await userEvent.click(screen.getByLabelText(/^Process control/));
    await send();
    expect(cluster.request).toHaveBeenLastCalledWith(
      expect.objectContaining({
        destinations: ['db:5432', 'cache.shop:6379'],
        processControl: true,
      }),
    );

    await userEvent.click(screen.getByLabelText(/^Process access/));
    await press('Start session');
    expect(cluster.request).toHaveBeenLastCalledWith(
      expect.objectContaining({ processAccess: false, processControl: false }),
    );
  });

  it('sends nothing while a destination is not host:port', async () => {
    const cluster = clusterOf([web]);
    openDebugTab(cluster);
    await typeDestinations('db:5432 https://cache');
    await send();
    expect(await find(/https:..cache is not host:port/)).toBeVisible();
    expect(cluster.request).not.toHaveBeenCalled();
  });
});
