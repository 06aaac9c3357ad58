import { stopSession } from './lifecycle';

it.each([
  ['live', 'ended'],
  ['copy', 'ending'],
])('stopping a %s session answers once it is %s', async (mode, state) => {
  const readings = ['active', 'ending', 'ending', 'ended'];
  const next = async () => ({ id: 'one', mode, state: readings.shift() });
  const client = { session: next, end: next, cancel: jest.fn() };
  expect(await stopSession(client, 'one')).toMatchObject({ state });
});
