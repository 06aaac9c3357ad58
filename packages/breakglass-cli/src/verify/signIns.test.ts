import {
  termsOf,
  writeStatement,
  type Act,
  type Manifest,
  type SignedTerms,
} from '@tower/plugin-breakglass-common/internal';
import { reasonHash } from '@tower/plugin-breakglass-node/internal';
import { randomUUID, sign } from 'node:crypto';
import { newKeys } from '../signature/__fixtures__/signing';
import {
  breakglass,
  directoryOf,
  fileOf,
  manifestOf,
  pins,
  signed,
  trust,
} from './__fixtures__/evidence';

const keys = newKeys();
const provider = {
  issuer: 'https://id.example',
  clientId: 'approve',
  factor: { values: ['mfa'] },
  keys: [keys.publicKey.export({ format: 'jwk' })],
};
const pinned = ['--provider', fileOf(JSON.stringify(provider))];

const base: Manifest = {
  ...JSON.parse(manifestOf(randomUUID())),
  terms: termsOf({ mode: 'live' }),
};
const terms: SignedTerms = {
  ...base.target,
  ...termsOf({ mode: 'live' }),
  session: base.sessionId,
  requester: 'developer@example.com',
  reason: reasonHash(base.reason),
};

function proofOf(
  act: Act,
  name: string,
  { key = keys.privateKey, secondsAgo = 60, signedFor = terms } = {},
) {
  const time = Date.parse(base.times.started) / 1000 - secondsAgo;
  const statement = writeStatement({ act, terms: signedFor });
  const person = `${name}@example.com`;
  const claims = {
    iss: provider.issuer,
    aud: 'approve',
    acr: 'mfa',
    email: person,
    nonce: statement,
    auth_time: time,
    iat: time,
    exp: time + 300,
  };
  const body = [{ alg: 'ES256' }, claims]
    .map(part => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const signature = sign('sha256', Buffer.from(body), {
    key,
    dsaEncoding: 'ieee-p1363',
  });
  const at = new Date(time * 1000).toISOString();
  const token = `${body}.${signature.toString('base64url')}`;
  return { act, statement, token, person, signedInAt: at, acceptedAt: at };
}

const request = proofOf('request', 'developer');
const approval = proofOf('approve', 'teammate');

/** The portal's own key signs each of these, as it would if the portal lied. */
function evidenceOf(proofs: object[], changes: Partial<Manifest> = {}): string {
  const manifest = {
    ...base,
    approval: { level: 'step-up', glassBroken: false, proofs },
    ...changes,
  };
  return directoryOf(signed('manifest.json', JSON.stringify(manifest)));
}
const verify = (path: string) => breakglass('verify', path, ...pins, ...pinned);

it('true sign-ins pass long after their tokens expired, also with the restart turned off at the end', async () => {
  const glass = [proofOf('break-glass', 'developer')];
  for (const path of [
    evidenceOf([request, approval]),
    evidenceOf([
      proofOf('request', 'developer', { secondsAgo: 1800 }),
      approval,
    ]),
    evidenceOf([request, approval], {
      terms: { ...base.terms, restart: false },
    }),
    evidenceOf([], {
      approval: { level: 'cluster', glassBroken: true, proofs: glass },
    }),
  ])
    expect(await verify(path)).toMatchObject({ code: 0, faults: [] });
});

it("a pod's replacement passes only if its workload and image were signed for", async () => {
  const workload = 'Deployment/web';
  const moved = { ...base.target, pod: 'web-new', askedPod: base.target.pod };
  const signedFor = { ...terms, workload };
  const proofs = [
    proofOf('request', 'developer', { signedFor }),
    proofOf('approve', 'teammate', { signedFor }),
  ];
  const faultsOf = async (signIns, target, more = {}) =>
    (await verify(evidenceOf(signIns, { target, ...more }))).faults.join();
  expect(await faultsOf(proofs, { ...moved, workload })).toBe('');
  expect(await faultsOf([request, approval], moved)).toContain('in: pod.');
  expect(
    await faultsOf(proofs, { ...moved, workload: 'Deployment/admin' }),
  ).toContain('in: workload.');
  expect(
    await faultsOf(proofs, { ...moved, workload, image: 'web:2' }),
  ).toContain('in: image.');
  expect(
    await faultsOf(proofs, { ...moved, workload }, { replaces: randomUUID() }),
  ).toContain('in: replaces.');
});

it('the portal level needs no sign-in', async () => {
  const path = evidenceOf([], {
    approval: { level: 'portal', glassBroken: false },
  });
  expect(await verify(path)).toMatchObject({ code: 0, faults: [] });
});

it('the provider may be pinned with the other keys, and with no pin the result is incomplete', async () => {
  const path = evidenceOf([request, approval]);
  const together = fileOf(JSON.stringify({ ...trust, provider }));
  expect(await breakglass('verify', path, '--trust', together)).toMatchObject({
    code: 0,
  });
  expect(await breakglass('verify', path, ...pins)).toMatchObject({
    code: 2,
    faults: [expect.stringMatching(/^absent sign-ins .*Give --provider/)],
  });
});

it.each<[string, object[], Partial<Manifest>, string]>([
  ['no approval', [request], {}, 'does not hold the sign-ins'],
  [
    'a forged approval',
    [request, proofOf('approve', 'teammate', { key: newKeys().privateKey })],
    {},
    'not signed by a key of',
  ],
  [
    'a destination that nobody signed for',
    [request, approval],
    { terms: { ...base.terms, destinations: ['db:1'] } },
    'destinations',
  ],
  [
    'process control that nobody signed for',
    [request, approval],
    { terms: { ...base.terms, processControl: true } },
    'processControl',
  ],
  [
    'one person as both',
    [request, proofOf('approve', 'developer')],
    {},
    'is the requester',
  ],
  [
    "another session's approval",
    [
      request,
      proofOf('approve', 'teammate', {
        signedFor: { ...terms, session: randomUUID() },
      }),
    ],
    {},
    'another session',
  ],
  [
    'a renamed approver',
    [request, { ...approval, person: 'admin@example.com' }],
    {},
    'not what the token says',
  ],
  [
    'a redated approval',
    [request, { ...approval, signedInAt: base.times.started }],
    {},
    'not what the token says',
  ],
  [
    'a reworded approval',
    [request, { ...approval, statement: request.statement }],
    {},
    'not what the token says',
  ],
  [
    'a request for no statement',
    [{ ...request, statement: 'x' }, approval],
    {},
    'for no statement',
  ],
  [
    'an approval after the start',
    [request, proofOf('approve', 'teammate', { secondsAgo: -600 })],
    {},
    'within 10 minutes after',
  ],
  [
    'a lapsed approval',
    [request, proofOf('approve', 'teammate', { secondsAgo: 660 })],
    {},
    'within 10 minutes',
  ],
  [
    'wider terms',
    [request, approval],
    { terms: { ...base.terms, volumeAccess: true } },
    'signed for in: volumeAccess',
  ],
  [
    'another reason',
    [request, approval],
    { reason: 'y' },
    'signed for in: reason',
  ],
])('%s fails', async (_, proofs, changes, words) => {
  expect(await verify(evidenceOf(proofs, changes))).toMatchObject({
    code: 1,
    faults: [expect.stringMatching(`^failed sign-ins .*${words}`)],
  });
});
