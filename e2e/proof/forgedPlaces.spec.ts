// True signatures, used on a pod, in a namespace or after a session that they are not for.
import type { V1Pod } from '@kubernetes/client-node';
import { expect, test } from '@playwright/test';
import type { SignedTerms } from '@tower/plugin-breakglass-common/internal';
import { BUSYBOX_IMAGE, WEB_IMAGE, webPodSpec } from 'lab';
import { randomBytes } from 'node:crypto';
import { addNamespace, refusedBy } from '../policies/cluster.ts';
import { objects } from '../policies/objects.ts';
import { type Claim, RoguePortal } from './RoguePortal.ts';
import {
  asCompromisedPortal,
  modes,
  reworded,
  type Scene,
  unsigned,
} from './scene.ts';
import { addressOf } from './signatures.ts';
import { clusterLevel } from './venue.ts';

const { podsPath } = objects;

/** No node runs it, and no controller knows its owner's API, so it stays as it is. */
function podOf(
  name: string,
  owner: string,
  { kind = 'ReplicaSet', image = WEB_IMAGE, hostNetwork = false } = {},
): V1Pod {
  const spec = { ...webPodSpec(), schedulerName: 'none', hostNetwork };
  spec.containers[0].image = image;
  return {
    metadata: {
      name,
      labels: { 'pod-template-hash': owner.split('-').at(-1)! },
      ownerReferences: [
        {
          apiVersion: 'lab.invalid/v1',
          kind,
          name: owner,
          uid: owner,
          controller: true,
        },
      ],
    },
    spec,
  };
}

/** Another namespace at the cluster level, where two true broken glasses give the portal its rights. */
async function nextDoor(
  { cluster, token }: Scene,
  pods: V1Pod[],
  work: (there: RoguePortal) => Promise<void>,
) {
  const namespace = `next-door-${randomBytes(4).toString('hex')}`;
  await addNamespace(cluster, namespace, {
    ...clusterLevel,
    'hangar.io/app': namespace,
  });
  try {
    for (const body of pods) {
      body.metadata = { ...body.metadata, namespace };
      await cluster.settle({ method: 'POST', path: podsPath(namespace), body });
    }
    const there = new RoguePortal(cluster, token, pods);
    for (const mode of modes) {
      const glass = await glassOf(there, { mode });
      await there.admits(there.grant(glass));
      await there.admits(there.shell(glass));
    }
    await cluster.settle(
      there.bind({
        metadata: { name: 'owners' },
        roleRef: { kind: 'ClusterRole', name: 'tower-breakglass-signer-owner' },
        subjects: [
          { kind: 'Group', name: `${objects.signerPrefixOf({})}team-shop` },
        ],
      }),
    );
    await work(there);
  } finally {
    await cluster.settle({
      method: 'DELETE',
      path: `/api/v1/namespaces/${namespace}`,
    });
  }
}

async function glassOf(
  portal: RoguePortal,
  changes: Partial<SignedTerms>,
): Promise<Claim> {
  const terms = portal.terms({ ...changes, requester: addressOf('admin') });
  return {
    terms,
    signatures: [await portal.signed('admin', 'break-glass', terms)],
  };
}

asCompromisedPortal(scene => {
  test("gets the last user of OpenShift's range for a plain shell, and not the first, which is the app's", async () => {
    await nextDoor(scene(), [podOf('web', 'web-aaa')], async there => {
      for (const range of ['5000/100', '5000-5099']) {
        const annotations = { 'openshift.io/sa.scc.uid-range': range };
        const metadata = { annotations };
        const path = `/api/v1/namespaces/${there.namespace}`;
        await scene().cluster.settle({
          method: 'PATCH',
          path,
          body: { metadata },
        });
        const glass = await glassOf(there, { mode: 'copy' });
        await there.admits(there.grant(glass));
        const as = defaultUser => there.shell(glass, {}, { defaultUser });
        await there.admits(as(objects.defaultUserIn({ metadata })));
        expect(await there.verdict(as({ uid: 5000, gid: 65532 }))).toMatch(
          refusedBy('copy-pod', "the app's user"),
        );
      }
    });
  });

  test("gets a pod's replacement, and not another workload's pod, another image, or another template to read", async () => {
    const pods = {
      asked: podOf('asked', 'web-aaa'),
      sibling: podOf('sibling', 'web-aaa'),
      rolled: podOf('rolled', 'web-bbb'),
      onNode: podOf('on-node', 'web-ccc', { hostNetwork: true }),
      upgraded: podOf('upgraded', 'web-ddd', { image: BUSYBOX_IMAGE }),
      stranger: podOf('stranger', 'web-admin-aaa'),
      daemon: podOf('daemon', 'web-aaa', { kind: 'DaemonSet' }),
    };
    await nextDoor(scene(), Object.values(pods), async there => {
      const signed = {
        workload: 'Deployment/web',
        revision: 'aaa',
        image: WEB_IMAGE,
      };
      const live = { ...signed, mode: 'live' } as const;
      /** For each pod, the words of its refusal, or none if it is admitted. */
      async function expectOf(
        claim: Claim,
        outcomes: Partial<Record<keyof typeof pods, string>>,
      ) {
        const policy =
          claim.terms.mode === 'live' ? 'debug-container' : 'copy-pod';
        for (const [name, words] of Object.entries(outcomes)) {
          const call = there.shell(
            claim,
            { processAccess: false },
            { pod: pods[name as keyof typeof pods] },
          );
          await expect
            .poll(() => there.verdict(call), { message: name })
            .toMatch(words ? refusedBy(policy, words) : /^admitted$/);
        }
      }

      const plain = await there.approved(live);
      await expectOf(plain, {
        ...{ asked: '', sibling: '', rolled: '' },
        ...{ stranger: 'another pod', daemon: 'another pod' },
        ...{ upgraded: 'another image', onNode: 'another template' },
      });
      await expectOf(await there.approved({ ...live, volumeAccess: true }), {
        sibling: '',
        rolled: 'another template',
      });
      await expectOf(
        await there.approved({
          ...live,
          processAccess: true,
          revision: undefined,
        }),
        { sibling: 'another template' },
      );
      await expectOf(await there.approved({ ...live, image: undefined }), {
        asked: '',
        sibling: 'another pod',
      });
      await expectOf(await there.approved(signed), {
        rolled: '',
        stranger: 'another pod',
      });
      await expectOf(reworded(plain, { workload: 'Deployment/web-admin' }), {
        stranger: unsigned('the requester'),
      });
    });
  });

  test("cannot name another person's session in replaces", async () => {
    await nextDoor(scene(), [podOf('web', 'web-aaa')], async there => {
      const mode = 'live';
      const [own, others] = [
        await there.approved({ mode }),
        await glassOf(there, { mode }),
      ];
      for (const claim of [own, others]) {
        const call = there.shell(claim);
        await there.admits({ ...call, path: call.path.split('?')[0] });
      }

      const more = await there.approved({ mode, replaces: own.terms.session });
      await there.admits(there.shell(more));
      const replaces = others.terms.session;
      const taken = there.shell(await there.approved({ mode, replaces }));
      await expect
        .poll(() => there.verdict(taken))
        .toMatch(
          refusedBy('debug-container', "replaces another person's session"),
        );
      await scene().refusesBoth(
        unsigned('the requester'),
        reworded(more, { replaces: undefined }),
        there,
      );
    });
  });

  test('cannot carry an approval next door, where a witness that may say anything opens nothing', async () => {
    const { cluster, live, copy, refusesBoth } = scene();
    await nextDoor(scene(), [podOf('web', 'web-aaa')], async there => {
      const { namespace } = there;
      await refusesBoth('another namespace', live, there);
      const moved = [live, copy].map(claim => reworded(claim, { namespace }));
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
    });
  });
});
