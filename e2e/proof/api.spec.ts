import type {
  Session,
  SessionRequest,
} from '@tower/plugin-breakglass-common/internal';
import { inLab, requireLab, run } from 'lab';
import { mkdirSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { Client, notificationsOf, ownerOf, requestFor } from '../api/Client.ts';
import { shellOf } from '../api/Terminal.ts';
import { leftovers } from '../api/traces.ts';
import type { Account, TestApp } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { containerReaches } from '../support/pods.ts';
import { addressOf, tokenOf } from './signatures.ts';

/** What the approval page would give this person for whatever the session asks of them now. */
async function signIn(app: TestApp, account: Account, id: string, claims = {}) {
  const session = await new Client(account).get<Session>(`/sessions/${id}`);
  const nonce = session.signIn?.statement ?? '';
  return {
    token: await tokenOf(account.name, nonce, {
      groups: [app.name],
      ...claims,
    }),
  };
}

async function attested(app: TestApp, choices: Partial<SessionRequest> = {}) {
  const { id } = await ownerOf(app).post('/sessions', requestFor(app, choices));
  return ownerOf(app).post(
    `/sessions/${id}/attest`,
    await signIn(app, app.owner, id),
  );
}

const refusal = (code: string, words: string) => ({
  status: 403,
  code,
  message: expect.stringContaining(words),
});

test('one namespace, at the step-up level and then at the cluster level', async ({
  newApp,
}) => {
  const app = await newApp({ labels: { 'hangar.io/approval': 'step-up' } });
  const { namespace } = app;
  const [owner, teammate] = [ownerOf(app), new Client(app.teammate)];
  const approve = async (id: string) =>
    teammate.post(
      `/sessions/${id}/approve`,
      await signIn(app, app.teammate, id),
    );

  const { id, state } = await owner.post('/sessions', requestFor(app));
  await test.step('a request waits for its own sign-in, and only then asks anyone', async () => {
    expect(state).toBe('unproved');
    for (const [client, action] of [
      [teammate, 'approve'],
      [owner, 'start'],
    ] as const) {
      expect(
        await client.refusal('POST', `/sessions/${id}/${action}`),
      ).toMatchObject({
        status: 409,
        message: expect.stringContaining("waits for its requester's sign-in"),
      });
    }
    expect(await owner.refusal('POST', `/sessions/${id}/attest`)).toEqual(
      refusal('proof-needed', 'at the step-up level'),
    );
    expect(await notificationsOf(app.teammate, id)).toEqual([]);
    const proved = await owner.post(
      `/sessions/${id}/attest`,
      await signIn(app, app.owner, id),
    );
    expect(proved.state).toBe('requested');
    await expect.poll(() => notificationsOf(app.teammate, id)).toHaveLength(1);
  });

  await test.step("an approval needs the approver's own fresh sign-in, with a second factor", async () => {
    const attempt = (body?: object) =>
      teammate.refusal('POST', `/sessions/${id}/approve`, body);
    expect(await attempt()).toEqual(
      refusal('proof-needed', 'a fresh sign-in with a second factor'),
    );
    for (const [claims, words] of [
      [{ acr: 'pwd' }, 'no second factor'],
      [{ auth_time: 1 }, 'minutes old'],
      [{ email: addressOf(app.admin.name) }, 'the portal knows you as'],
      [{ email: addressOf(app.owner.name) }, 'is the requester'],
    ] as const)
      expect(
        await attempt(await signIn(app, app.teammate, id, claims)),
      ).toEqual(refusal('proof-refused', words));
    expect((await approve(id)).proofs).toMatchObject([
      { act: 'request', person: addressOf(app.owner.name) },
      { act: 'approve', person: addressOf(app.teammate.name) },
    ]);
    expect(await leftovers(namespace)).toEqual([]);
  });

  await test.step('an approval at one level does not start a session at the next', async () => {
    await kubectl([
      'label',
      '--overwrite',
      'namespace',
      namespace,
      'hangar.io/approval=cluster',
    ]);
    expect(await owner.refusal('POST', `/sessions/${id}/start`)).toMatchObject({
      code: 'target-changed',
      message: expect.stringContaining('now at the cluster level'),
    });
  });

  await test.step('the cluster takes a sign-in only from a group that it knows, and keeps none of a denied request', async () => {
    const asked = await owner.post('/sessions', requestFor(app));
    const path = `/sessions/${asked.id}`;
    const proof = await signIn(app, app.owner, asked.id);
    expect(await owner.refusal('POST', `${path}/attest`, proof)).toEqual(
      refusal('proof-refused', '--owners'),
    );
    const bind = `create rolebinding owners --clusterrole=tower-breakglass-signer-owner --group=breakglass-signer:${app.name}`;
    await kubectl(bind.split(' '), { namespace });
    await expect(() => owner.post(`${path}/attest`, proof)).toPass();
    expect(await teammate.refusal('POST', `${path}/approve`)).toEqual(
      refusal('proof-needed', 'at the cluster level'),
    );
    expect(await leftovers(namespace)).toEqual([
      expect.stringMatching(/^role\./),
    ]);
    await teammate.post(`${path}/deny`);
    await expect.poll(() => leftovers(namespace)).toEqual([]);
  });

  await test.step("whoever writes the portal's database gets no shell by it", async step => {
    step.skip(requireLab().database !== 'sqlite', 'It opens the SQLite file.');
    const forged = await attested(app);
    const [request] = forged.proofs ?? [];
    const approval = {
      ...request,
      act: 'approve',
      person: addressOf(app.teammate.name),
    };
    const database = new DatabaseSync(
      inLab('run', 'portal', 'breakglass.sqlite'),
      { timeout: 10_000 },
    );
    database
      .prepare(
        "update sessions set state = 'approved', decision = ?, proofs = ? where id = ?",
      )
      .run(
        JSON.stringify({
          approved: true,
          by: app.teammate.ref,
          at: forged.now,
        }),
        JSON.stringify([request, approval]),
        forged.id,
      );
    database.close();
    await owner.post(`/sessions/${forged.id}/start`);
    expect((await owner.reaches(forged.id, 'failed')).error?.message).toContain(
      'the approver has not signed in for these terms',
    );
    expect(await leftovers(namespace)).toEqual([]);
  });

  await test.step("a live session that two people signed for runs in its pod's replacement, leaves nothing, and its evidence proves them offline", async () => {
    const live = await attested(app, {
      mode: 'live',
      processAccess: true,
      volumeAccess: true,
      network: 'pod',
      minutes: 60,
    });
    await approve(live.id);
    await kubectl(['delete', 'pod', app.pod], { namespace });
    await containerReaches(app, 'web', { ready: true });
    await shellOf(owner, live.id);
    const { pod, askedPod } = await owner.end(live.id, { restart: false });
    expect([askedPod, pod]).toEqual([
      app.pod,
      expect.not.stringContaining(app.pod),
    ]);
    expect(await leftovers(namespace)).toEqual([]);

    const path = `/sessions/${live.id}`;
    await expect
      .poll(async () => (await owner.get<Session>(path)).recording?.anchored)
      .toBe(true);
    mkdirSync(test.info().outputDir, { recursive: true });
    const save = async (route: string, name: string) => {
      const file = test.info().outputPath(name);
      writeFileSync(file, await (await owner.fetch(route)).bytes());
      return file;
    };
    const verdict = await run([
      ...[
        'breakglass',
        'verify',
        await save(`${path}/evidence`, 'evidence.tar.gz'),
      ],
      ...['--trust', await save('/trust', 'trust.json')],
    ]);
    expect(verdict).toMatch(
      new RegExp(
        `sign-ins .*${app.owner.name}@\\S+ asked .*${app.teammate.name}@\\S+ approved`,
      ),
    );
  });
});
