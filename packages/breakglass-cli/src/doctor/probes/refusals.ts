import type { V1SelfSubjectAccessReview } from '@kubernetes/client-node';
import {
  bindingsPath,
  installedName,
  noWarrantWording,
  probesOf,
  readNoExecOptions,
  Stage,
  staged,
  type Call,
  type Probe,
} from '@tower/plugin-breakglass-node/internal';
import type { Answer, Api } from '../../cluster/Api';
import { readerOf, rolloutFix } from '../checks/installed';
import { fail, ok, unknown, warn, withItems, type Finding } from '../finding';
import type { CheckedCluster } from '../CheckedCluster';
import { outcomeOfFault, outcomeOfTwin, type Outcome } from './outcome';
import { inScratchNamespace } from './scratch';

interface Result {
  what: string;
  said: string;
  outcome: Outcome;
}

export async function checkRefusals(
  checked: CheckedCluster,
): Promise<Finding[]> {
  const { api } = checked;
  const installation = await checked.installation();
  const { operatorGroups } = await readNoExecOptions(readerOf(api));
  const { keys } = installation;
  const labels = {
    [keys.app]: installedName('doctor'),
    [keys.env]: 'probe',
    [keys.tier]: 'flight',
    // Pod Security, or OpenShift's constraints, would otherwise answer before the policies do. No pod here is ever scheduled.
    'pod-security.kubernetes.io/enforce': 'privileged',
    'openshift.io/run-level': '1',
  };
  return inScratchNamespace(api, labels, async namespace => {
    const stage = new Stage(installation, namespace);
    const unset = await setUp(api, stage, operatorGroups[0]);
    const probes = probesOf(stage, {
      operatorGroup: operatorGroups[0],
      now: new Date(),
    });
    return findingsOf(
      [...unset, ...(await tryAll(api, stage, probes))],
      probes.length,
      await checked.reinstall(),
    );
  });
}

/** The probes' extra rights go to a group, named as the namespace is, that exists only by impersonation. */
function throughGroup(call: Call, { namespace, strangers }: Stage): Call {
  if (!call.as || call.as.groups?.includes(strangers)) return call;
  return {
    ...call,
    as: { ...call.as, groups: [...(call.as.groups ?? []), namespace] },
  };
}

function bindsProbeRole({ path, body }: Call, namespace: string): boolean {
  const { metadata }: { metadata?: { name?: string } } = body ?? {};
  return (
    path === bindingsPath(namespace) && metadata?.name === staged.otherBinding
  );
}

/** A step that the cluster refuses costs only the probes that need it. */
async function setUp(
  api: Api,
  stage: Stage,
  operatorGroup: string,
): Promise<Result[]> {
  const { namespace } = stage;
  const refused: Result[] = [];
  for (const call of stage
    .setUp()
    .filter(({ path }) => path !== '/api/v1/namespaces')) {
    if (bindsProbeRole(call, namespace)) {
      await api.create(call.path, {
        ...call.body,
        subjects: [{ kind: 'Group', name: namespace }],
      });
      await awaitRights(api, stage);
    } else {
      // Where the whole cluster needs warrants, break-glass could not add the staged debug container.
      const as =
        call.as === stage.portal && stage.installation.approval === 'cluster'
          ? { ...staged.person, groups: [operatorGroup] }
          : call.as;
      const answer = await api.send(throughGroup({ ...call, as }, stage));
      if (answer.status >= 300)
        refused.push({
          what: 'setting the probes up',
          said: answer.message,
          outcome: outcomeOfTwin(answer),
        });
    }
  }
  return refused;
}

/** A new binding reaches the authorizer a moment later. */
async function awaitRights(api: Api, stage: Stage): Promise<void> {
  const { namespace } = stage;
  const review: Call = {
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: {
      spec: {
        resourceAttributes: {
          namespace,
          verb: 'create',
          resource: 'pods',
          subresource: 'exec',
        },
      },
    },
    as: staged.person,
  };
  const allowed = await api.poll(10, async () => {
    const { status } = await api.expect<V1SelfSubjectAccessReview>(
      throughGroup(review, stage),
    );
    return status?.allowed || undefined;
  });
  if (!allowed)
    throw new Error("the probes' own RoleBinding did not take effect");
}

async function tryAll(
  api: Api,
  stage: Stage,
  probes: Probe[],
): Promise<Result[]> {
  // The warrant's rules come last, so a twin that lacks only a warrant has passed the rule under test.
  const judgeTwin = (answer: Answer) =>
    stage.installation.approval === 'cluster' &&
    answer.message.includes(noWarrantWording)
      ? 'expected'
      : outcomeOfTwin(answer);
  const results: Result[] = [];
  const triedTwins = new Set<string>();
  async function attempt(
    what: string,
    call: Call,
    judge: (answer: Answer) => Outcome,
  ) {
    const answer = await api.send(throughGroup(call, stage));
    results.push({ what, said: answer.message, outcome: judge(answer) });
  }

  for (const probe of probes) {
    const what = `${installedName(probe.policy)}: ${probe.what}`;
    await attempt(what, probe.refused, answer => outcomeOfFault(probe, answer));
    const twin = JSON.stringify(probe.admitted);
    if (!triedTwins.has(twin))
      await attempt(`${what}, put right`, probe.admitted, judgeTwin);
    triedTwins.add(twin);
  }
  return results;
}

function findingsOf(
  results: Result[],
  faults: number,
  reinstall: string,
): Finding[] {
  const having = (wanted: Outcome) =>
    results
      .filter(({ outcome }) => outcome === wanted)
      .map(({ what, said }) =>
        ['blocked', 'unclear'].includes(wanted) ? `${what}: ${said}` : what,
      );
  const problems = withItems([
    fail(
      'The cluster admits what a policy must refuse.',
      reinstall,
      having('admitted'),
    ),
    fail('A policy refuses what it must admit.', reinstall, having('blocked')),
    warn('The cluster only warns of these.', rolloutFix, having('warned')),
    unknown(
      'These were not answered by the rule under test.',
      'Mend any failure first. If another admission controller answered, exempt the namespaces tower-breakglass-doctor-* from it.',
      having('unclear'),
    ),
  ]);
  if (problems.length > 0) return problems;
  return [
    ok(
      `${faults} forbidden requests were refused in the policies' own words, and their proper twins admitted.`,
    ),
  ];
}
