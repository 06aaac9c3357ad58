// True signatures, used for more than they say.
import { test } from '@playwright/test';
import { randomUUID } from 'node:crypto';
import { type Call, objects } from '../policies/objects.ts';
import type { Claim } from './RoguePortal.ts';
import {
  asCompromisedPortal,
  reworded,
  shellPolicy,
  unsigned,
} from './scene.ts';

const { dryRun, podsPath } = objects;

asCompromisedPortal(scene => {
  test('cannot use a true approval for another session, pod, mode, option or length', async () => {
    const { portal, live, copy, refuses, refusesGrant } = scene();
    const sessionId = randomUUID();
    await refusesGrant('another session', portal.grant(live, { sessionId }));
    await refusesGrant('another mode', portal.grant(live, { mode: 'copy' }));
    await refusesGrant('last longer', portal.grant(live, { ttlMinutes: 31 }));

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
      await refuses(policy, 'another pod', portal.shell(claim, {}, { pod }));
      await refuses(
        policy,
        'these volumes',
        portal.shell(claim, { volumeAccess: true }),
      );
      await refuses(policy, 'this network', portal.shell(claim, { network }));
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
        edited(portal.shell(claim), '"runAsUser":65532', '"runAsUser":1234'),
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
    const { cluster, portal, live, refuses } = scene();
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
});
