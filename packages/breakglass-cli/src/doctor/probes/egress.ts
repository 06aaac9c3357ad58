import type {
  V1Container,
  V1NetworkPolicy,
  V1NodeList,
  V1Pod,
} from '@kubernetes/client-node';
import {
  egressProfilesOf,
  labels,
  lockedDown,
  renderEgress,
} from '@tower/plugin-breakglass-node/internal';
import type { Api } from '../../cluster/Api';
import { namespacesOf } from '../checks/namespaces';
import { ok, tolerated, unknown, warn, type Finding } from '../finding';
import type { CheckedCluster } from '../CheckedCluster';
import { inScratchNamespace } from './scratch';

const port = 8443;
const podSeconds = 90;
const networking = '/apis/networking.k8s.io/v1';
const hopeless = [
  'ImagePullBackOff',
  'ErrImageNeverPull',
  'InvalidImageName',
  'CreateContainerConfigError',
];
const listenerLabels = { 'app.kubernetes.io/name': 'listener' };

/** Writes y or n for each of six tries, a second apart, since some network plugins close a new pod's network late. */
const tries = `for try in 1 2 3 4 5 6; do
  if timeout 2 bash -c ': > "/dev/tcp/$0/${port}"' "$0"; then printf y; else printf n; fi
  if ((try < 6)); then sleep 1; fi
done > /dev/termination-log`;

export async function checkEgress(checked: CheckedCluster): Promise<Finding[]> {
  const coverage = await judgeCoverage(checked);
  const { items: nodes } = await checked.api.get<V1NodeList>(
    '/api/v1/nodes?limit=1',
  );
  if (nodes.length === 0)
    return [coverage, notProbed('the cluster has no node')];
  return [
    coverage,
    ...(
      await inScratchNamespace(checked.api, {}, async namespace => [
        await probe(checked, namespace),
      ])
    ).map(tolerated),
  ];
}

async function judgeCoverage(checked: CheckedCluster): Promise<Finding> {
  const policies = await checked.api.list<V1NetworkPolicy>(
    `${networking}/networkpolicies`,
  );
  const open = (await namespacesOf(checked))
    .filter(({ isApp }) => isApp)
    .map(({ name }) => name)
    .filter(
      name =>
        !egressProfilesOf(
          policies.filter(({ metadata }) => metadata?.namespace === name),
        ).defaultDeny,
    );
  if (open.length === 0)
    return ok(
      "Every app namespace has a NetworkPolicy that denies a copy's egress.",
    );
  return warn(
    "No NetworkPolicy denies a copy's egress here, or another one opens it again.",
    'List them in the file for `breakglass manifests --egress-profiles`, and narrow any policy that selects every pod.',
    open,
  );
}

/** Two pods, labelled as copies under the real policies, differ only in their profile. Both call a third. */
async function probe(
  { api, portal: { image } }: CheckedCluster,
  namespace: string,
): Promise<Finding> {
  const egress = [{ to: [{ podSelector: { matchLabels: listenerLabels } }] }];
  for (const policy of renderEgress({
    namespaces: [],
    profiles: [{ name: 'control', namespaces: [namespace], egress }],
  })) {
    await api.create(
      `${networking}/namespaces/${namespace}/networkpolicies`,
      policy,
    );
  }

  const listening = probePod('listener', {
    image,
    command: [
      'openssl',
      's_server',
      '-nocert',
      '-www',
      '-accept',
      String(port),
    ],
    readinessProbe: { tcpSocket: { port }, periodSeconds: 1 },
  });
  listening.metadata.labels = listenerLabels;
  const listener = await runUntil(
    api,
    namespace,
    listening,
    ({ status }) => status?.containerStatuses?.[0]?.ready,
  );
  if (typeof listener === 'string') return notProbed(listener);

  const node = listener.spec?.nodeName;
  const [control, closed] = await Promise.all(
    ['control', 'none'].map(profile => {
      const caller = probePod(`caller-${profile}`, {
        image,
        command: ['bash', '-c', tries, listener.status?.podIP ?? ''],
      });
      caller.metadata.labels = {
        [labels.copy]: 'true',
        [labels.egress]: profile,
      };
      caller.spec.nodeName = node;
      return runUntil(
        api,
        namespace,
        caller,
        ({ status }) => status?.phase === 'Succeeded',
      );
    }),
  );
  if (typeof control === 'string') return notProbed(control);
  if (typeof closed === 'string') return notProbed(closed);
  const triesOf = ({ status }: V1Pod) =>
    status?.containerStatuses?.[0].state?.terminated?.message ?? '';
  return judgeEnforcement(triesOf(control), triesOf(closed), node);
}

export function judgeEnforcement(
  control: string,
  closed: string,
  node?: string,
): Finding {
  const consequence =
    "The shell's own filter still holds with network none, but nothing else bounds a profile or an app that is not held.";
  if (closed.endsWith('y')) {
    return warn(
      `The cluster does not enforce NetworkPolicies: a pod under the default deny reached another. ${consequence}`,
      'Use a network plugin that enforces them.',
    );
  }
  if (!control.endsWith('y'))
    return notProbed(
      'the control, which its profile lets out, got no connection either',
    );
  if (/^n+$/.test(closed))
    return ok(
      `On node ${node}, the default deny stopped a pod whose twin with a profile got through.`,
    );
  if (!closed.includes('y'))
    return notProbed('the pod under the default deny gave no result');
  return warn(
    'The cluster enforces NetworkPolicies late: a new pod under the default deny got out at first.',
    "Turn on the network plugin's strict mode, in which a pod starts closed.",
  );
}

function notProbed(why: string): Finding {
  return tolerated(
    unknown(
      `Whether the cluster enforces NetworkPolicies is not known: ${why}.`,
      'The probe needs three small pods of the debug image, with no pull secret, in a new namespace.',
    ),
  );
}

/** The pod once it is `done`, or why it never was. */
async function runUntil(
  api: Api,
  namespace: string,
  spec: V1Pod,
  done: (pod: V1Pod) => boolean | undefined,
): Promise<V1Pod | string> {
  const pods = `/api/v1/namespaces/${namespace}/pods`;
  const name = spec.metadata?.name;
  let pod = await api.create<V1Pod>(pods, spec);
  await api.poll(podSeconds, async () => {
    pod = await api.get<V1Pod>(`${pods}/${name}`);
    const stuck =
      pod.status?.phase === 'Failed' ||
      hopeless.includes(
        pod.status?.containerStatuses?.[0].state?.waiting?.reason ?? '',
      );
    return done(pod) || stuck ? true : undefined;
  });
  if (done(pod)) return pod;
  const { waiting, terminated } =
    pod.status?.containerStatuses?.[0].state ?? {};
  const words =
    waiting?.message ??
    waiting?.reason ??
    terminated?.message ??
    terminated?.reason ??
    pod.status?.message ??
    pod.status?.conditions?.find(({ message }) => message)?.message;
  return `pod ${name} did not run (${words ?? pod.status?.phase})`;
}

/** A pod that Pod Security `restricted` admits, and that ends by itself. */
function probePod(
  name: string,
  container: Omit<V1Container, 'name'>,
): Required<Pick<V1Pod, 'metadata' | 'spec'>> {
  const resources = {
    requests: { cpu: '10m', memory: '16Mi' },
    limits: { cpu: '500m', memory: '64Mi' },
  };
  return {
    metadata: { name },
    spec: {
      automountServiceAccountToken: false,
      restartPolicy: 'Never',
      activeDeadlineSeconds: 300,
      terminationGracePeriodSeconds: 0,
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      containers: [
        {
          name: 'probe',
          resources,
          securityContext: lockedDown(),
          ...container,
        },
      ],
    },
  };
}
