import { createBackendPlugin } from '@backstage/backend-plugin-api';
import {
  eventsServiceFactory,
  eventsServiceRef,
} from '@backstage/plugin-events-node';
import { startHarness, until } from '../__testUtils__/harness';

it("another plugin follows the whole audit chain through Backstage's events service, also over a crash", async () => {
  const heard = new Map();
  const follower = createBackendPlugin({
    pluginId: 'follower',
    register: env =>
      env.registerInit({
        deps: { events: eventsServiceRef },
        init: ({ events }) =>
          events.subscribe({
            id: 'audit',
            topics: ['breakglass.audit'],
            onEvent: async ({ eventPayload }) =>
              void heard.set(eventPayload.seq, eventPayload),
          }),
      }),
  });
  const { backend, owner, admin } = await startHarness({
    features: [eventsServiceFactory, follower],
  });

  const { id } = await owner.ask();
  await backend.kill();
  await backend.start();
  await owner.post(`/sessions/${id}/cancel`);

  await until(() =>
    expect([...heard.values()].map(({ type }) => type)).toEqual([
      'request',
      'cancel',
    ]),
  );
  const { items } = await admin.get('/audit');
  expect([...heard.values()]).toEqual(items.toReversed().slice(0, 2));
});
