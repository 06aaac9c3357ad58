import { termsOf } from '@tower/plugin-breakglass-common/internal';
import { createHmac } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { serve } from '../__testUtils__/serve';
import { webhookChannel } from './webhook';

async function deliver(settings, reason, status = 200, answer = '') {
  let call;
  const url = await serve(async (request, response) => {
    call = { headers: request.headers, body: await text(request) };
    response.writeHead(status, { location: '/sign-in' }).end(answer);
  });
  const subject = {
    requester: 'user:default/admin',
    entityRef: 'component:default/shop',
    cluster: 'prod',
    namespace: 'shop-prod',
    pod: 'web-1',
    reason,
    ...termsOf({ volumeAccess: true }),
  };
  const channel = webhookChannel({
    webhook: { url, ...settings },
    appUrl: 'https://portal.example/',
    clock: () => 5000,
  });
  await channel({
    id: 'message-1',
    at: 0,
    event: { type: 'alarm', sessionId: 'id' },
    subject,
  });
  return { ...call, json: JSON.parse(call.body) };
}

const hostile =
  '<!channel> @channel <https://evil.example|here> *x* =cmd() 障害🙂\n\u001b[2J\u202e';

describe('the webhook', () => {
  it.each([
    ['a secret of plain words', 'a secret of plain words'],
    [
      `whsec_${Buffer.from('the key behind base64').toString('base64')}`,
      'the key behind base64',
    ],
  ])('signs its id, its time and its body with %s', async (secret, key) => {
    const { headers, body } = await deliver({ secret }, 'Orders fail');
    const signature = createHmac('sha256', key)
      .update(`message-1.5.${body}`)
      .digest('base64');
    expect(headers).toMatchObject({
      'webhook-id': 'message-1',
      'webhook-timestamp': '5',
      'webhook-signature': `v1,${signature}`,
    });
  });

  it('gives the reason exactly as data, and without escape codes as text', async () => {
    expect((await deliver({}, hostile)).json).toMatchObject({
      type: 'alarm',
      title: 'admin is breaking the glass on shop in prod/shop-prod',
      link: 'https://portal.example/breakglass/sessions/id',
      text: expect.stringContaining('障害🙂\n\\u001b[2J\\u202e'),
      session: { reason: hostile, sensitive: true },
    });
  });

  it("keeps a user's words out of everything that Slack formats", async () => {
    const { text: fallback, blocks } = (
      await deliver({ format: 'slack' }, hostile)
    ).json;
    expect([fallback, blocks[0].text.text]).toEqual(
      Array(2).fill(
        '<https://portal.example/breakglass/sessions/id|admin is breaking the glass on shop in prod/shop-prod>',
      ),
    );
    expect(blocks[1].text).toEqual({
      type: 'plain_text',
      emoji: false,
      text: expect.stringContaining('&lt;!channel&gt; @channel'),
    });
  });

  it('tells Slack the pod and each term that opens anything', async () => {
    const { blocks } = (await deliver({ format: 'slack' }, 'Orders fail')).json;
    expect(blocks[2].text.text.split('\n')).toEqual([
      'Target: web-1.',
      expect.stringMatching(/^Files: .*every key of its mounted Secrets/),
    ]);
  });

  it.each(['<', '🙂', '\u001b'])(
    "fits the longest reason of %j in Slack's limit",
    async character => {
      const { text: words } = (
        await deliver({ format: 'slack' }, character.repeat(2000))
      ).json.blocks[1].text;
      expect(words.length).toBeLessThanOrEqual(3000);
      expect(words).not.toMatch(/&\w*$|\p{Surrogate}/u);
    },
  );

  it.each([
    [302, '', 'it answered 302'],
    [410, 'channel_is_archived', 'it answered 410 (channel_is_archived)'],
    [500, 'Cannot POST /services/secret', 'it answered 500'],
  ])('counts a %i %j as not delivered', async (status, answer, message) => {
    await expect(
      deliver({}, 'Orders fail', status, answer),
    ).rejects.toMatchObject({ message });
  });
});
