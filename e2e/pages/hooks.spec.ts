import { Client, ownerOf, requestFor } from '../api/Client.ts';
import { expect } from '../support/fixtures.ts';
import { debugTab } from './DebugPages.ts';
import { inspect } from './inspect.ts';
import { flight, test } from './people.ts';

test("the demo's hook refuses, requires approval on Ground, and lets the owner who is on call break the glass", async ({
  newApp,
  visit,
}) => {
  const app = await newApp({
    ...flight,
    environment: 'prod',
    metadata: name => ({
      tags: ['payments'],
      annotations: { 'example.com/on-call': `user:default/${name}-owner` },
    }),
  });
  const dev = await app.addNamespace({ environment: 'dev' });
  const teammate = new Client(app.teammate);
  const onGround = requestFor(app, {
    namespace: dev.name,
    pod: dev.pods[0],
    downloads: true,
  });
  expect(await teammate.post('/sessions', onGround)).toMatchObject({
    tier: 'ground',
    state: 'requested',
  });
  expect(
    await teammate.refusal(
      'POST',
      '/sessions',
      requestFor(app, { breakGlass: true }),
    ),
  ).toMatchObject({ status: 403 });

  const owner = await visit(app.owner, debugTab(app));
  await owner.choose(/^prod/);
  await owner.submit('Ask for approval');
  await expect(owner.alert).toContainText(
    'incident-rules refused the request: A payments app needs an incident link on Flight.',
  );
  await owner.page
    .getByRole('textbox', { name: 'Incident link' })
    .fill('https://pager.example/1');
  await owner.submit('Break the glass');
  await owner.button('Alert everyone and start').click();
  await owner.waitForPrompt();
  await owner.end();
  await expect(owner.panel('Details')).toContainText(
    'incident-rules allowed it. It said that the requester is on call',
  );
  const { manifest } = await ownerOf(app).get<{ manifest: string }>(
    `/sessions/${owner.page.url().slice(-36)}/manifest`,
  );
  expect(JSON.parse(manifest)).toMatchObject({
    approval: { glassBroken: true },
    verdicts: [
      {
        hook: 'incident-rules',
        outcome: 'allow',
        onCall: ['responder', 'glass'],
      },
    ],
  });
});

test('the only owner of an app is told so on the Break-glass page', async ({
  visit,
}) => {
  const outsider = await visit('outsider', '/breakglass');
  const thin = outsider.panel('Apps with fewer than two approvers');
  await inspect(outsider.page, 'attention', () =>
    expect(thin.getByRole('row').filter({ hasText: 'lab/' })).toHaveText([
      /^ledgerlab\/ledger-prod1\d+$/,
    ]),
  );
});
