import { signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { Client, notificationsOf, ownerOf, requestFor } from './Client.ts';
import { shellOf } from './Terminal.ts';
import { marksOnGrant } from './traces.ts';

const flight = { labels: { 'hangar.io/tier': 'flight' } };

test('a broken glass alarms everyone, marks its grant, and stays due until someone else has played and judged it', async ({
  newApp,
}) => {
  const app = await newApp(flight);
  const [admin, owner] = [new Client(app.admin), ownerOf(app)];
  const outsider = await signInAccount('outsider');
  const request = requestFor(app, {
    breakGlass: true,
    mode: 'live',
    processAccess: true,
  });
  expect(await owner.refusal('POST', '/sessions', request)).toMatchObject({
    status: 403,
    message: expect.stringContaining('Only an admin can break the glass'),
  });

  const unanswered = await owner.post(
    '/sessions',
    requestFor(app, { mode: 'live' }),
  );
  const { id, ...session } = await admin.post('/sessions', request);
  expect(await owner.get(`/sessions/${unanswered.id}`)).toMatchObject({
    state: 'cancelled',
    error: { message: expect.stringContaining('broke the glass instead') },
  });
  expect(session).toMatchObject({
    state: 'approved',
    glassBroken: true,
    reviewDue: true,
  });
  expect(await notificationsOf(outsider, id)).toMatchObject([
    {
      severity: 'critical',
      title: expect.stringContaining('is breaking the glass'),
    },
  ]);
  await shellOf(admin, id);
  expect(await marksOnGrant(app, id)).toEqual(['true', app.admin.ref]);
  await admin.end(id);

  const review = [
    `/sessions/${id}/review`,
    { verdict: 'ok', note: 'It read only the environment' },
  ];
  await admin.recording(id);
  expect(await admin.refusal('POST', ...review)).toMatchObject({
    status: 403,
    message: 'Nobody can review their own session.',
  });
  expect(
    (await owner.get('/sessions?reviewDue=true&can=review')).items,
  ).toMatchObject([{ id }]);
  await owner.fetch(`/sessions/${id}/recording`, { method: 'HEAD' });
  await owner.fetch(`/sessions/${id}/recording`, {
    headers: { range: 'bytes=0-0' },
  });
  for (const verdict of ['ok', 'concern'])
    expect(
      await owner.refusal('POST', review[0], { ...review[1], verdict }),
    ).toMatchObject({
      status: 409,
      message: expect.stringContaining('Play the recording'),
    });
  await owner.recording(id);
  expect(await owner.post(...review)).toMatchObject({
    reviewDue: false,
    review: { verdict: 'ok', by: app.owner.ref },
  });
  expect((await owner.refusal('POST', ...review)).status).toBe(409);
  expect(
    (await new Client(app.teammate).refusal('GET', `/sessions/${id}/recording`))
      .status,
  ).toBe(403);
});
