// The portal is the attacker here. It has its cluster credential and every token that people handed to it.
import { expect, test } from '@playwright/test';
import type { SignedTerms } from '@tower/plugin-breakglass-common/internal';
import { refusedBy, versions } from '../policies/cluster.ts';
import { type Call, objects } from '../policies/objects.ts';
import { type Claim, RoguePortal } from './RoguePortal.ts';
import { openVenue } from './venue.ts';

const { dryRun } = objects;

export const modes = ['live', 'copy'] as const;
export const shellPolicy = { live: 'debug-container', copy: 'copy-pod' };
export const unsigned = (who: string) =>
  `${who} has not signed in for these terms`;

/** True signatures, claimed for other terms. */
export const reworded = (
  claim: Claim,
  changes: Partial<SignedTerms>,
): Claim => ({
  ...claim,
  terms: { ...claim.terms, ...changes },
});

type Venue = Awaited<ReturnType<typeof openVenue>>;

async function setScene({ cluster, token }: Venue, portal: RoguePortal) {
  // Two true sessions, whose grants give the portal every right that a grant can.
  const live = await portal.approved({ mode: 'live' });
  const copy = await portal.approved({ mode: 'copy' });
  for (const claim of [live, copy]) {
    await portal.admits(portal.grant(claim));
    await portal.admits(portal.shell(claim));
  }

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
  return {
    cluster,
    token,
    portal,
    live,
    copy,
    refuses,
    refusesGrant,
    refusesBoth,
  };
}

export type Scene = Awaited<ReturnType<typeof setScene>>;

/** Declares these tests for each version of Kubernetes. */
export function asCompromisedPortal(
  declare: (scene: () => Scene) => void,
): void {
  for (const { version, tag } of versions) {
    test.describe(
      `a compromised portal, in shop-prod on Kubernetes ${version}`,
      { tag },
      () => {
        test.describe.configure({ mode: 'default' });
        let venue: Venue;
        let portal: RoguePortal;
        let scene: Scene;
        test.beforeAll(async () => {
          test.setTimeout(600_000);
          venue = await openVenue(version);
          portal = new RoguePortal(venue.cluster, venue.token, venue.pods);
          scene = await setScene(venue, portal);
        });
        test.afterAll(async () => {
          await portal?.cleanUp();
          await venue?.cluster.stop();
        });
        declare(() => scene);
      },
    );
  }
}
