// Signatures that nobody made, or that no longer count.
import { expect, test } from '@playwright/test';
import { randomUUID } from 'node:crypto';
import { refusedBy, verdictOf } from '../policies/cluster.ts';
import { type Call, objects } from '../policies/objects.ts';
import type { Claim, RoguePortal } from './RoguePortal.ts';
import {
  asCompromisedPortal,
  modes,
  reworded,
  shellPolicy,
  unsigned,
} from './scene.ts';
import { addressOf } from './signatures.ts';

const { dryRun, podsPath } = objects;

asCompromisedPortal(scene => {
  test('gets neither a grant nor a shell that two people did not sign for', async () => {
    const { portal, live, copy, refuses, refusesGrant, refusesBoth } = scene();
    for (const proper of [live, copy]) {
      const { mode } = proper.terms;
      const terms = portal.terms({ mode });
      const request = await portal.signed('developer', 'request', terms);
      const invented = { ...request, person: addressOf('teammate') };
      const unasked = portal.terms({ mode });
      const approval = await portal.signed('teammate', 'approve', unasked);
      const forgeries: [string, Claim][] = [
        [unsigned('the approver'), { terms, signatures: [request, invented] }],
        [
          unsigned('the approver'),
          { terms, signatures: [request, proper.signatures[1]] },
        ],
        [
          unsigned('the requester'),
          { terms: unasked, signatures: [request, approval] },
        ],
        [
          unsigned('the requester'),
          reworded(proper, { session: randomUUID() }),
        ],
        [unsigned('breaks the glass'), { terms, signatures: [request] }],
        ['approved by someone else', { terms, signatures: [request, request] }],
        [
          'another namespace',
          reworded(
            { terms, signatures: proper.signatures },
            { namespace: 'shop-dev' },
          ),
        ],
      ];
      for (const [words, claim] of forgeries) await refusesBoth(words, claim);

      const bare = { warrant: undefined };
      for (const signatures of [[request, invented], [request]])
        await refusesGrant(
          'needs a warrant',
          portal.grant({ terms, signatures }, bare),
        );
      await refuses(
        shellPolicy[mode],
        'needs a warrant',
        portal.shell(proper, {}, bare),
      );

      const signatures = [
        request,
        await portal.signed('teammate', 'approve', terms),
      ];
      await portal.admits(dryRun(portal.grant({ terms, signatures })));
      await portal.admits(portal.shell({ terms, signatures }));
    }
  });

  test('cannot write a signature, or have the wrong person or sign-in write one', async () => {
    const { cluster, portal, refuses } = scene();
    const terms = portal.terms();
    const proper = await portal.signIn('teammate', 'approve', terms);
    const attempt = async (...signIn: Parameters<RoguePortal['signIn']>) => {
      const { call, token: theirs } = await portal.signIn(...signIn);
      return portal.verdict(dryRun(call), theirs);
    };
    await portal.admits(dryRun(proper.call), proper.token);

    expect(await portal.verdict(proper.call)).toMatch(
      /cannot create resource "roles"/,
    );
    expect(
      verdictOf(await cluster.send(dryRun(proper.call))),
      'an operator, or GitOps',
    ).toMatch(refusedBy('attestation', 'only the person who signed in'));
    for (const changes of [
      { terms: { ...terms, volumeAccess: true } },
      { person: addressOf('admin') },
      { signedInAt: proper.attestation.signedInAt + 1 },
    ]) {
      const call = portal.write({ ...proper.attestation, ...changes });
      await refuses(
        'attestation',
        'exactly what was signed in for',
        call,
        proper.token,
      );
    }
    const twice = refusedBy('attestation', 'only someone else approves');
    expect(await attempt('developer', 'approve', terms)).toMatch(twice);
    expect(await attempt('teammate', 'request', terms)).toMatch(twice);
    const capitals = { claims: { email: 'Developer@example.com' } };
    expect(await attempt('developer', 'approve', terms, capitals)).toMatch(
      twice,
    );
    expect(await attempt('outsider', 'approve', terms)).toMatch(
      /cannot create resource "roles"/,
    );
    expect(await attempt('developer', 'break-glass', terms)).toContain(
      'not currently held',
    );

    for (const claims of [
      { acr: 'pwd' },
      { aud: 'backstage' },
      { aud: ['backstage', 'breakglass-approve'] },
      { azp: 'backstage' },
      { auth_time: 1 },
      { email_verified: false },
    ])
      expect
        .soft(
          await attempt('teammate', 'approve', terms, { claims }),
          JSON.stringify(claims),
        )
        .toBe('Unauthorized');
    expect(
      await attempt('teammate', 'approve', {
        ...terms,
        cluster: 'another',
      }),
    ).toBe('Unauthorized');
    expect(
      await attempt('teammate', 'approve', terms, {
        claims: { acr: ['c1', 'mfa'] },
      }),
    ).toBe('admitted');
    const pods: Call = { method: 'GET', path: podsPath(portal.namespace) };
    expect(await portal.verdict(pods, proper.token)).toMatch(
      /cannot list resource "pods"/,
    );
  });

  test("breaks the glass only with an admin's sign-in, and must mark the grant that it makes for that", async () => {
    const { portal, refusesGrant } = scene();
    const terms = portal.terms({ requester: addressOf('admin') });
    const asked = await portal.signed('admin', 'request', terms, 1);
    await refusesGrant(
      unsigned('breaks the glass'),
      portal.grant({ terms, signatures: [asked] }),
    );

    const glass = {
      terms,
      signatures: [await portal.signed('admin', 'break-glass', terms)],
    };
    await portal.admits(dryRun(portal.grant(glass)));
    await portal.admits(portal.shell(glass));
    const unmarked = {
      glassBroken: false,
      approver: 'user:default/teammate',
    };
    await refusesGrant(
      'glass-broken mark exactly when',
      portal.grant(glass, unmarked),
    );
  });

  test('cannot use a proof that has lapsed', async () => {
    const { portal, refuses, refusesBoth } = scene();
    await portal.admits(dryRun(portal.grant(await portal.approved({}, 2))));
    const lapsed = await portal.approved({ mode: 'live' }, 11);
    await expect
      .poll(() => portal.verdict(dryRun(portal.grant(lapsed))))
      .toMatch(refusedBy('rolebinding', 'the approval has lapsed'));
    await refuses('debug-container', '--limit is later', portal.shell(lapsed));

    for (const mode of modes) {
      const terms = portal.terms({ mode });
      const signatures = [
        await portal.signed('developer', 'request', terms, 40),
        await portal.signed('teammate', 'approve', terms),
      ];
      await refusesBoth('the request had lapsed', { terms, signatures });
    }

    const late = portal.shell(
      await portal.approved({}, 16),
      {},
      { limit: new Date() },
    );
    await expect
      .poll(() => portal.verdict(late))
      .toMatch(refusedBy('copy-pod', 'the approval has lapsed'));
  });

  test('cannot break the glass with the sign-in of someone who does not own the app, though they are in a glass group', async () => {
    const { portal, refuses } = scene();
    const signIn = (account: string, ...groups: string[]) =>
      portal.signIn(
        account,
        'break-glass',
        portal.terms({ requester: addressOf(account) }),
        { claims: { groups } },
      );

    const stranger = await signIn('outsider', 'team-ledger', 'on-call');
    await refuses(
      'attestation',
      'only an owner of the app',
      stranger.call,
      stranger.token,
    );
    const offCall = await signIn('developer', 'team-shop');
    expect(await portal.verdict(offCall.call, offCall.token)).toContain(
      'not currently held',
    );

    const { attestation, call, token } = await signIn(
      'developer',
      'team-shop',
      'on-call',
    );
    await portal.admits(call, token);
    await portal.admits(portal.bind(objects.buildWitnessBinding(attestation)));
    const glass = { terms: attestation.terms, signatures: [attestation] };
    await portal.admits(dryRun(portal.grant(glass)));
    await portal.admits(portal.shell(glass));

    const approval = await portal.signIn(
      'outsider',
      'approve',
      portal.terms(),
      { claims: { groups: ['on-call'] } },
    );
    expect(await portal.verdict(approval.call, approval.token)).toContain(
      'not currently held',
    );
  });
});
