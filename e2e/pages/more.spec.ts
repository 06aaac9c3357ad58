// On the demo's own namespaces. The teammate asks here, because other tests ask as the developer meanwhile.
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { BUSYBOX_IMAGE, webWorkload } from 'lab';
import { Client } from '../api/Client.ts';
import { popupOf, signFor } from '../proof/signFor.ts';
import { signInAccount } from '../support/app.ts';
import { expect } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { isReady, listPods } from '../support/namespace.ts';
import { type DebugPages, debugTab } from './DebugPages.ts';
import { inspect } from './inspect.ts';
import { test } from './people.ts';

test.describe.configure({ mode: 'default' });

// What a failed test left open would keep the next from asking.
test.beforeEach(async () => {
  const client = new Client(await signInAccount('teammate'));
  const { items } = await client.get<{ items: Session[] }>(
    '/sessions?requester=teammate',
  );
  for (const { id, actions } of items) {
    if (actions.includes('cancel')) await client.post(`/sessions/${id}/cancel`);
    if (actions.includes('end')) await client.end(id);
  }
});

const idOf = ({ page }: DebugPages) => page.url().slice(-36);
const namespace = 'shop-staging';

async function openForm(pages: DebugPages, environment: string) {
  await pages.navigate(`${debugTab({ name: 'shop' })}?preset=connection`);
  await pages.choose(new RegExp(`^${environment}`));
  // Other tests count on these pods.
  await pages.choose('Restart the pod afterwards');
}

test('on shop-staging and shop-prod, more is asked for and approved, and the new shell opens in the same pod', async ({
  visit,
}) => {
  test.setTimeout(420_000);
  const [asker, approver] = await Promise.all([
    visit('teammate', '/breakglass'),
    visit('developer', '/breakglass'),
  ]);
  const client = new Client(await signInAccount('teammate'));

  for (const environment of ['staging', 'prod']) {
    const isSigned = environment === 'prod';
    const getApproval = async (
      read: (card: ReturnType<DebugPages['panel']>) => Promise<void>,
    ) => {
      if (isSigned)
        await signFor(await popupOf(asker, 'Sign in to confirm'), 'teammate');
      await expect(
        asker.page
          .getByText(/^(Waiting for approval|Your request for more waits)/)
          .first(),
      ).toBeVisible();
      const { items } = await client.get<{ items: Session[] }>(
        '/sessions?requester=teammate&state=requested',
      );
      await approver.navigate(items[0].link);
      await read(approver.panel('teammate asks for your approval'));
      if (isSigned)
        await signFor(
          await popupOf(approver, 'Sign in to approve'),
          'developer',
        );
      else await approver.button('Approve').click();
    };

    await openForm(asker, environment);
    await asker.submit('Ask for approval');
    await getApproval(card =>
      expect(card).toContainText('its replacement in Deployment web is used'),
    );
    await asker.button('Start session').click();
    await asker.waitForPrompt();
    const first = idOf(asker);
    await asker.run('ls /mnt/app/etc', 'No such file');

    const dialog = asker.page.getByRole('dialog');
    const fillIn = async () => {
      if (!(await dialog.isVisible()))
        await asker.button('Ask for more').click();
      if (
        !(await dialog
          .getByRole('checkbox', { name: 'Volume access' })
          .isChecked())
      )
        await asker.choose('Volume access');
      await expect(dialog).toContainText(
        'This adds volume access, the user 1234:5678, and 15 minutes',
      );
    };
    await (isSigned ? fillIn() : inspect(asker.page, 'more-form', fillIn));
    await dialog.getByRole('button', { name: 'Ask for approval' }).dblclick();
    await expect(dialog).toBeHidden();
    await asker.run('echo $((6 * 7))', '42');

    await getApproval(async card => {
      const added = card
        .getByRole('list', { name: 'What is added' })
        .getByRole('listitem');
      const read = () =>
        expect(added).toHaveText([
          'volume access',
          'the user 1234:5678',
          '15 minutes from its start',
        ]);
      await (isSigned ? read() : inspect(approver.page, 'more-card', read));
      if (isSigned)
        await expect(card).toContainText(
          'these terms do not outlast a rollout',
        );
    });
    const isApproved = () =>
      expect(
        asker.page.getByText('developer approved your request for more'),
      ).toBeVisible();
    await (isSigned
      ? isApproved()
      : inspect(asker.page, 'more-approved', isApproved));
    await asker.page.locator('.xterm-screen').click();
    await asker.run('echo $((6 * 8))', '48');
    await asker.button('Start new shell').dblclick();
    await expect(asker.page).not.toHaveURL(new RegExp(first));
    await asker.waitForPrompt();
    await asker.run('cat /mnt/app/etc/shop/config.json', '"port": 5423');

    const second = idOf(asker);
    const before = await client.reaches(first, 'ended');
    expect(before).toMatchObject({ endReason: 'replaced', replacedBy: second });
    const pod = (await listPods(`shop-${environment}`)).find(
      ({ metadata }) => metadata?.name === before.pod,
    );
    expect(pod?.status?.containerStatuses).toMatchObject([
      { restartCount: 0, ready: true },
    ]);
    expect(pod?.spec?.ephemeralContainers?.map(({ name }) => name)).toEqual(
      expect.arrayContaining([first, second].map(id => `breakglass-${id}`)),
    );

    await asker.end();
    await asker.link('The session before').click();
    await expect(asker.panel('The session has ended')).toContainText(
      'went on in a new session',
    );
    await expect(asker.link('Go to the new session')).toHaveAttribute(
      'href',
      new RegExp(second),
    );
  }
});

test('on shop-staging, an approval outlasts a rollout of the same image, and not a new image or a newly mounted Secret', async ({
  visit,
}) => {
  test.setTimeout(420_000);
  const asker = await visit('teammate', '/breakglass');
  const approver = new Client(await signInAccount('developer'));
  const original = webWorkload(namespace)[3].spec!.template;

  /** Answers the new pods, once all the old ones have gone. */
  async function rollOut(
    change: (spec: NonNullable<typeof original.spec>) => void,
    until = isReady,
  ) {
    const template = structuredClone(original);
    const rollout = `${Date.now()}`;
    template.metadata!.annotations = { rollout };
    change(template.spec!);
    const patch = [
      { op: 'replace', path: '/spec/strategy', value: { type: 'Recreate' } },
      { op: 'replace', path: '/spec/template', value: template },
    ];
    await kubectl(
      [
        'patch',
        'deployment',
        'web',
        '--type=json',
        `--patch=${JSON.stringify(patch)}`,
      ],
      { namespace },
    );
    const pods = () => listPods(namespace, 'app=web');
    await expect
      .poll(async () =>
        (await pods()).map(
          pod => pod.metadata?.annotations?.rollout === rollout && until(pod),
        ),
      )
      .toEqual([true, true]);
    return (await pods()).map(({ metadata }) => metadata?.name);
  }
  async function getApproval() {
    await openForm(asker, 'staging');
    await asker.choose('Volume access');
    await asker.submit('Ask for approval');
    await expect(asker.panel('Waiting for approval')).toBeVisible();
    return approver.post(`/sessions/${idOf(asker)}/approve`);
  }
  async function expectRefusal(words: string) {
    await asker.button('Start session').click();
    await expect(asker.panel('The request was cancelled')).toContainText(words);
  }

  try {
    const { id, pod: askedPod } = await getApproval();
    const pods = await rollOut(() => {});
    await asker.button('Start session').click();
    await asker.waitForPrompt();
    await asker.run('cat /mnt/app/etc/shop/config.json', '"port": 5423');
    const { pod } = await approver.get<Session>(`/sessions/${id}`);
    expect(pods).toContain(pod);
    await asker.end();
    await expect(asker.panel('Details')).toContainText(
      `${askedPod}, which was gone by the start`,
    );
    await expect(asker.panel('Timeline')).toContainText(
      `started it on ${pod}, which had replaced ${askedPod}`,
    );

    await getApproval();
    await rollOut(({ containers: [web], volumes }) => {
      volumes!.push({
        name: 'keys',
        secret: { secretName: 'keys', optional: true },
      });
      web.volumeMounts!.push({ name: 'keys', mountPath: '/etc/keys' });
    });
    await expectRefusal('has more to read: Secret keys at /etc/keys in web');

    await getApproval();
    await rollOut(
      ({ containers: [web] }) => (web.image = BUSYBOX_IMAGE),
      () => true,
    );
    await expectRefusal(`has another image, ${BUSYBOX_IMAGE}`);
  } finally {
    await rollOut(() => {});
  }
});
