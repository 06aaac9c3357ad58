import { expect } from '@playwright/test';
import { Client, ownerOf, requestFor } from '../api/Client.ts';
import { debugTab } from '../pages/DebugPages.ts';
import { inspect } from '../pages/inspect.ts';
import { test } from '../pages/people.ts';
import { kubectl } from '../support/kubectl.ts';

const id = 'backstage.io/kubernetes-id';

test("in a shared namespace, pods whose id is another team's name go to neither team, and both are told why", async ({
  newApp,
  visit,
}) => {
  const namesake = await newApp({
    annotations: { 'hangar.io/shared': 'true' },
  });
  const { namespace, pod } = namesake;
  await kubectl(['label', 'pod', pod, `${id}=${namesake.name}`], { namespace });
  const place = { namespace, pod };
  const environmentOf = async app =>
    (
      await ownerOf(app).get(`/targets?entityRef=${app.entityRef}`)
    ).environments.find(each => each.namespace === namespace);
  expect((await environmentOf(namesake)).pods).toHaveLength(1);

  const rightful = await newApp({
    replicas: 0,
    metadata: () => ({ annotations: { [id]: namesake.name } }),
  });
  for (const [app, words] of [
    [namesake, `the catalog gives that id to ${rightful.name}`],
    [rightful, `add the annotation hangar.io/entity: ${rightful.entityRef}`],
  ]) {
    expect(await environmentOf(app)).toMatchObject({
      pods: [],
      refusal: { message: expect.stringContaining(words) },
    });
    expect(
      await ownerOf(app).refusal('POST', '/sessions', requestFor(app, place)),
    ).toMatchObject({ code: 'not-a-target' });
  }
  const { notices } = await new Client(namesake.admin).post(
    '/sessions',
    requestFor(namesake),
  );
  expect(notices).toContainEqual(
    expect.stringContaining("may be another team's"),
  );

  const { page } = await visit(namesake.owner, debugTab(namesake));
  await inspect(page, 'disputed-pods', () =>
    expect(page.getByText("may be another team's").first()).toBeVisible(),
  );

  await kubectl(
    ['annotate', 'pod', pod, `hangar.io/entity=${rightful.entityRef}`],
    { namespace },
  );
  expect(
    (await ownerOf(rightful).post('/sessions', requestFor(rightful, place)))
      .state,
  ).toBe('approved');
  expect(
    await ownerOf(namesake).refusal('POST', '/sessions', requestFor(namesake)),
  ).toMatchObject({ code: 'not-a-target' });
});
