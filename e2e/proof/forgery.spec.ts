// The portal is the attacker here. It has its cluster credential and every token that people handed to it.
import { expect, test } from '@playwright/test';
import type { SignedTerms } from '@tower/plugin-breakglass-common/internal';
import { webPodSpec } from 'lab';
import { randomBytes, randomUUID } from 'node:crypto';
import {
  addNamespace,
  type Cluster,
  refusedBy,
  verdictOf,
  versions,
} from '../policies/cluster.ts';
import { type Call, objects } from '../policies/objects.ts';
import { type Claim, RoguePortal } from './RoguePortal.ts';
import { addressOf } from './signatures.ts';
import { clusterLevel, openVenue } from './venue.ts';

const { dryRun, podsPath } = objects;
const modes = ['live', 'copy'] as const;
const shellPolicy = { live: 'debug-container', copy: 'copy-pod' };
const unsigned = (who: string) => `${who} has not signed in for these terms`;

/** True signatures, claimed for other terms. */
const reworded = (claim: Claim, changes: Partial<SignedTerms>): Claim => ({
  ...claim,
  terms: { ...claim.terms, ...changes },
});

for (const { version, tag } of versions) {
  test.describe(
    `a compromised portal, in shop-prod on Kubernetes ${version}`,
    { tag },
    () => {
      test.describe.configure({ mode: 'default' });
      let cluster: Cluster;
      let token: string;
      let portal: RoguePortal;
      let live: Claim;
      let copy: Claim;

      const refuses = async (
        policy: string,
        words: string,
        call: Call,
        as?: string,
      ) =>
        expect
          .soft(await portal.verdict(call, as))
          .toMatch(refusedBy(policy, words));
      const refusesGrant = (words: string, call: Call) =>
        refuses('rolebinding', words, dryRun(call));
      /** Neither a grant nor a shell. It waits for the authorizer's cache. */
      async function refusesBoth(words: string, claim: Claim, by = portal) {
        for (const [policy, call] of [
          ['rolebinding', dryRun(by.grant(claim))],
          [shellPolicy[claim.terms.mode], by.shell(claim)],
        ] as const)
          await expect
            .poll(() => by.verdict(call))
            .toMatch(refusedBy(policy, words));
      }

      test.beforeAll(async () => {
        test.setTimeout(600_000);
        const venue = await openVenue(version);
        ({ cluster, token } = venue);
        portal = new RoguePortal(cluster, token, venue.pods);
        // Two true sessions, whose grants give the portal every right that a grant can.
        live = await portal.approved({ mode: 'live' });
        copy = await portal.approved({ mode: 'copy' });
        for (const claim of [live, copy]) {
          await portal.admits(portal.grant(claim));
          await portal.admits(portal.shell(claim));
        }
      });
      test.afterAll(async () => {
        await portal?.cleanUp();
        await cluster?.stop();
      });

      test('gets neither a grant nor a shell that two people did not sign for', async () => {
        for (const proper of [live, copy]) {
          const { mode } = proper.terms;
          const terms = portal.terms({ mode });
          const request = await portal.signed('developer', 'request', terms);
          const invented = { ...request, person: addressOf('teammate') };
          const unasked = portal.terms({ mode });
          const approval = await portal.signed('teammate', 'approve', unasked);
          const forgeries: [string, Claim][] = [
            [
              unsigned('the approver'),
              { terms, signatures: [request, invented] },
            ],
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
            [
              'approved by someone else',
              { terms, signatures: [request, request] },
            ],
            [
              'another namespace',
              reworded(
                { terms, signatures: proper.signatures },
                { namespace: 'shop-dev' },
              ),
            ],
          ];
          for (const [words, claim] of forgeries)
            await refusesBoth(words, claim);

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
        const terms = portal.terms();
        const proper = await portal.signIn('teammate', 'approve', terms);
        const attempt = async (
          ...signIn: Parameters<RoguePortal['signIn']>
        ) => {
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
        await portal.admits(dryRun(portal.grant(await portal.approved({}, 2))));
        const lapsed = await portal.approved({ mode: 'live' }, 11);
        await expect
          .poll(() => portal.verdict(dryRun(portal.grant(lapsed))))
          .toMatch(refusedBy('rolebinding', 'the approval has lapsed'));
        await refuses(
          'debug-container',
          '--limit is later',
          portal.shell(lapsed),
        );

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

      test('cannot use a true approval for another session, pod, mode, option or length', async () => {
        const sessionId = randomUUID();
        await refusesGrant(
          'another session',
          portal.grant(live, { sessionId }),
        );
        await refusesGrant(
          'another mode',
          portal.grant(live, { mode: 'copy' }),
        );
        await refusesGrant(
          'last longer',
          portal.grant(live, { ttlMinutes: 31 }),
        );

        const pod = portal.pods[1];
        for (const [claim, network, mode] of [
          [live, 'pod', 'copy'],
          [copy, 'database', 'live'],
        ] as const) {
          const policy = shellPolicy[claim.terms.mode];
          await refuses(
            policy,
            'another session',
            portal.shell(claim, {}, { sessionId }),
          );
          await refuses(
            policy,
            'another pod',
            portal.shell(claim, {}, { pod }),
          );
          await refuses(
            policy,
            'these volumes',
            portal.shell(claim, { volumeAccess: true }),
          );
          await refuses(
            policy,
            'this network',
            portal.shell(claim, { network }),
          );
          await refuses(
            policy,
            'these destinations',
            portal.shell(claim, { destinations: ['db:5432'] }),
          );
          await refuses(
            policy,
            'process control',
            portal.shell(claim, { processControl: true }),
          );
          for (const term of ['downloads', 'forwarding'])
            await refuses(
              policy,
              `nobody signed for ${term}`,
              portal.shell(claim, { [term]: true }),
            );
          await refuses(
            policy,
            '--limit is later',
            portal.shell(claim, { minutes: 30 }),
          );
          await refuses(
            shellPolicy[mode],
            'another mode',
            portal.shell(claim, { mode }),
          );
          for (const changes of [
            { pod: pod.metadata?.name },
            { volumeAccess: true },
            { processControl: true },
            { destinations: ['db:5432'] },
            { minutes: 60 as const },
          ])
            await refuses(
              policy,
              unsigned('the requester'),
              portal.shell(reworded(claim, changes)),
            );
        }
        await refuses(
          'copy-pod',
          'nobody signed for process',
          portal.shell(copy, { processAccess: true }),
        );
        await refuses(
          'copy-pod',
          'in which the app runs',
          portal.shell(copy, { hold: false }),
        );
        await refuses(
          'copy-pod',
          'last longer',
          portal.shell(copy, {}, { ttlMinutes: 31 }),
        );

        const edited = (call: Call, from: string, to: string): Call => ({
          ...call,
          body: JSON.parse(JSON.stringify(call.body).replaceAll(from, to)),
        });
        for (const claim of [live, copy])
          await refuses(
            shellPolicy[claim.terms.mode],
            "the app's user",
            edited(
              portal.shell(claim),
              '"runAsUser":65532',
              '"runAsUser":1234',
            ),
          );
        await refuses(
          'copy-pod',
          'this network',
          edited(portal.shell(copy), 'egress":"none"', 'egress":"database"'),
        );

        await refuses(
          'debug-container',
          'without the broker',
          edited(portal.shell(live), '--fallback=none', '--fallback=allow'),
        );
        const widened = await portal.approved({
          mode: 'live',
          network: 'pod',
          processAccess: true,
          processControl: true,
          destinations: ['db:5432', '[fd00::1]:443'],
        });
        await portal.admits(dryRun(portal.grant(widened)));
        await refuses(
          'debug-container',
          'these destinations',
          portal.shell(widened, { processAccess: false, destinations: [] }),
        );
        await portal.admits(portal.shell(widened, { processAccess: false }));

        const profiled = await portal.approved({
          mode: 'live',
          network: 'database',
        });
        await portal.admits(portal.shell(profiled, { network: 'none' }));
        await refuses(
          'debug-container',
          'this network',
          portal.shell(profiled, { network: 'pod' }),
        );

        for (const mode of ['live', 'copy'] as const) {
          const named = await portal.approved({
            mode,
            volumeAccess: true,
            runAs: '7:8',
          });
          await portal.admits(portal.shell(named));
          for (const runAs of ['7:9', '9:8', undefined])
            await refuses(
              shellPolicy[mode],
              'with this user',
              portal.shell(named, { runAs }),
            );
        }

        const wide = { volumeAccess: true, minutes: 60 } as const;
        await portal.admits(
          portal.shell(
            await portal.approved({ ...wide, mode: 'live', network: 'pod' }),
          ),
        );
        await portal.admits(
          portal.shell(
            await portal.approved({
              ...wide,
              hold: false,
              processAccess: true,
              network: 'database',
            }),
          ),
        );
      });

      test('gets process access to a live pod only if that was signed for', async () => {
        const seeing = await portal.approved({
          mode: 'live',
          processAccess: true,
        });
        const path = podsPath(portal.namespace, live.terms.pod);
        const declare = ({ terms }: Claim) =>
          portal.admits({
            method: 'PATCH',
            path,
            body: objects.processAccessPatch(terms.session),
          });
        try {
          await declare(live);
          await refuses(
            'debug-container',
            'nobody signed for process',
            portal.shell(live, { processAccess: true }),
          );
          await declare(seeing);
          await portal.admits(portal.shell(seeing));
          const asProbe = (call: Call): Call => ({
            ...call,
            body: JSON.parse(
              JSON.stringify(call.body).replace(
                /("name":"breakglass-[^"]+)/,
                '$1-user',
              ),
            ),
          });
          await portal.admits(asProbe(portal.shell(seeing)));
          await declare(live);
          await refuses(
            'debug-container',
            'nobody signed for process',
            asProbe(portal.shell(live, { processAccess: true })),
          );
        } finally {
          const annotations = { [objects.annotations.processAccess]: null };
          await cluster.settle({
            method: 'PATCH',
            path,
            body: { metadata: { annotations } },
          });
        }
      });

      test('cannot carry an approval next door, where a witness that may say anything opens nothing', async () => {
        const namespace = `next-door-${randomBytes(4).toString('hex')}`;
        await addNamespace(cluster, namespace, {
          ...clusterLevel,
          'hangar.io/app': namespace,
        });
        try {
          const pod = {
            metadata: { name: 'web', namespace },
            spec: { ...webPodSpec(), schedulerName: 'none' },
          };
          await cluster.settle({
            method: 'POST',
            path: podsPath(namespace),
            body: pod,
          });
          const there = new RoguePortal(cluster, token, [pod]);
          // Two true broken glasses give the portal its rights there.
          for (const mode of modes) {
            const terms = there.terms({ mode, requester: addressOf('admin') });
            const glass = {
              terms,
              signatures: [await there.signed('admin', 'break-glass', terms)],
            };
            await there.admits(there.grant(glass));
            await there.admits(there.shell(glass));
          }
          await refusesBoth('another namespace', live, there);
          const moved = [live, copy].map(claim =>
            reworded(claim, { namespace }),
          );
          for (const claim of moved)
            await refusesBoth(unsigned('the requester'), claim, there);

          await cluster.settle(
            there.bind({
              metadata: { name: 'too-wide' },
              roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
              subjects: [objects.witness],
            }),
          );
          for (const claim of moved)
            await refusesBoth('a statement that nobody made', claim, there);
        } finally {
          await cluster.settle({
            method: 'DELETE',
            path: `/api/v1/namespaces/${namespace}`,
          });
        }
      });
    },
  );
}
