import type { V1Pod } from '@kubernetes/client-node';
import { expect, test } from '@playwright/test';
import { randomUUID } from 'node:crypto';
import { addNamespace, type Cluster, verdictOf } from './cluster.ts';
import { flight, installation, stage } from './installation.ts';
import { type Call, objects, samples } from './objects.ts';

const { bindingsPath, dryRun, podsPath } = objects;

/** Adds the tests of what a session needs to a group that has a staged cluster. */
export function testSessions(staged: () => Cluster): void {
  const verdict = async (call: Call) => verdictOf(await staged().send(call));

  test('every sample pod can be debugged both ways, with every option, under nothing but a grant', async () => {
    const as = stage.portal;
    for (const mode of ['copy', 'live'] as const) {
      await addNamespace(staged(), mode, flight);
      await staged().settle({
        method: 'POST',
        path: bindingsPath(mode),
        body: stage.grant({ namespace: mode, mode }),
        as,
      });
    }
    await staged().settle(
      dryRun({
        method: 'POST',
        path: podsPath('copy'),
        body: new objects.Stage(installation, 'copy').copy(),
        as,
      }),
    );

    for (const [kind, sample] of Object.entries(samples.samplePods)) {
      const name = kind.toLowerCase();
      const body = {
        metadata: { ...sample.metadata, name, namespace: 'live' },
        spec: { ...sample.spec, nodeName: undefined },
      };
      await staged().settle({ method: 'POST', path: podsPath('live'), body });
      const { body: stored } = await staged().send<V1Pod>({
        method: 'GET',
        path: podsPath('live', name),
      });
      const pod = { ...stored, status: sample.status };

      for (const access of [false, true]) {
        const launch = (more: object) => {
          const asked = samples.launchOf({
            processAccess: access,
            volumeAccess: access,
            ...more,
          }).terms;
          return samples.launchOf(
            objects.planSession(pod, 'app', asked).terms,
            { sessionId: randomUUID() },
          );
        };
        for (const hold of [true, false]) {
          const copy = objects.buildCopy(
            {
              ...sample,
              spec: { ...stored.spec!, nodeName: 'node-1' },
              metadata: { ...sample.metadata, namespace: 'copy' },
            },
            launch({ hold }),
          );
          expect
            .soft(
              await verdict(
                dryRun({
                  method: 'POST',
                  path: podsPath('copy'),
                  body: copy,
                  as,
                }),
              ),
              `a copy of ${kind}`,
            )
            .toBe('admitted');
        }
        const live = launch({ mode: 'live' });
        if (live.terms.processAccess) {
          await staged().settle({
            method: 'PATCH',
            path: podsPath('live', name),
            body: objects.processAccessPatch(live.sessionId),
            as,
          });
        }
        const add = new objects.Stage(installation, 'live').addContainer(
          name,
          objects.buildEphemeralContainer(pod, live),
        );
        expect
          .soft(await verdict(add), `a live session in ${kind}`)
          .toBe('admitted');
      }
      const evict = {
        method: 'POST' as const,
        path: podsPath('live', name, 'eviction'),
        body: {
          apiVersion: 'policy/v1',
          kind: 'Eviction',
          metadata: { name },
        },
        as,
      };
      // The policy reads pods from the API server's cache, which hears of the container a moment later.
      await expect
        .poll(() => verdict(evict), {
          message: `restarting ${kind}`,
          intervals: [20],
        })
        .toBe('admitted');
    }
  });

  test('a copy fits a quota and a narrow LimitRange under Pod Security restricted', async () => {
    await addNamespace(staged(), 'shop', {
      ...flight,
      'pod-security.kubernetes.io/enforce': 'restricted',
    });
    const limits = [
      {
        type: 'Container',
        min: { memory: '512Mi' },
        max: { cpu: '1', memory: '1Gi' },
        maxLimitRequestRatio: { cpu: '3' },
      },
    ];
    const range = { metadata: { name: 'range' }, spec: { limits } };
    const quota = {
      metadata: { name: 'quota' },
      spec: { hard: { 'limits.cpu': '8', 'requests.memory': '8Gi' } },
    };
    await staged().settle({
      method: 'POST',
      path: '/api/v1/namespaces/shop/limitranges',
      body: range,
    });
    await staged().settle({
      method: 'POST',
      path: '/api/v1/namespaces/shop/resourcequotas',
      body: quota,
    });
    await staged().settle({
      method: 'POST',
      path: bindingsPath('shop'),
      body: stage.grant({ namespace: 'shop', mode: 'copy' }),
    });
    const create = (hold: boolean, limitRanges: (typeof range)[]) => {
      const body = objects.buildCopy(
        samples.samplePods.restricted,
        samples.launchOf({ hold }, { limitRanges }),
      );
      return verdict(
        dryRun({
          method: 'POST',
          path: podsPath('shop'),
          body,
          as: stage.portal,
        }),
      );
    };

    await expect
      .poll(() => create(true, []))
      .toContain('minimum memory usage per Container');
    await expect.poll(() => create(true, [range])).toBe('admitted');
    expect(await create(false, [range])).toBe('admitted');
  });
}
