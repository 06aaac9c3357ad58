import { portForwardWording } from '../install/policies/portForward';
import { annotations, labels } from '../marks';
import { processAccessPatch } from '../session/live';
import { dryRun, podsPath, type Call, type Probe } from './probe';
import { probedSession, staged, type Stage } from './stage';

export function podChangeProbes({ namespace, portal: as }: Stage): Probe[] {
  const patch = (body: object) =>
    dryRun({
      method: 'PATCH',
      path: podsPath(namespace, staged.plainPod),
      body,
      as,
    });
  const remove = (pod: string) =>
    dryRun({ method: 'DELETE', path: podsPath(namespace, pod), as });
  const evict = (name: string) =>
    dryRun({
      method: 'POST',
      path: podsPath(namespace, name, 'eviction'),
      body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } },
      as,
    });
  const portForward = (pod: string): Call => ({
    method: 'POST',
    path: `${podsPath(namespace, pod, 'portforward')}?ports=80`,
    as,
  });
  const declared = { [annotations.processAccess]: probedSession };
  const besides = 'may change nothing in a pod but';
  const patches: [what: string, message: string, body: object][] = [
    [
      "a change of a pod's image",
      besides,
      {
        metadata: { annotations: declared },
        spec: { containers: [{ name: 'app', image: 'other' }] },
      },
    ],
    [
      'labelling a pod as a copy',
      besides,
      {
        metadata: { annotations: declared, labels: { [labels.copy]: 'true' } },
      },
    ],
    [
      'a finalizer on a pod',
      besides,
      { metadata: { annotations: declared, finalizers: ['example.com/keep'] } },
    ],
    [
      'another annotation',
      besides,
      { metadata: { annotations: { ...declared, other: 'added' } } },
    ],
    [
      'the removal of an annotation',
      besides,
      { metadata: { annotations: { ...declared, note: null } } },
    ],
    [
      'process access for no session',
      "must hold a session's id",
      processAccessPatch('everyone'),
    ],
  ];
  return [
    ...patches.map(([what, message, body]) => ({
      policy: 'pod-annotate',
      what,
      message,
      refused: patch(body),
      admitted: patch(processAccessPatch(probedSession)),
    })),
    ...[staged.plainPod, staged.debuggedPod].map(pod => ({
      policy: 'pod-delete',
      what: `the deletion of an app's pod, ${pod}`,
      message: 'may delete only a copy',
      refused: remove(pod),
      admitted: remove(staged.copy),
    })),
    ...[staged.plainPod, staged.annotatedPod].map(pod => ({
      policy: 'pod-evict',
      what: `the eviction of a pod with no debug container, ${pod}`,
      message: 'may evict only a pod that carries a debug container',
      refused: evict(pod),
      admitted: evict(staged.debuggedPod),
    })),
    ...[staged.plainPod, staged.debuggedPod].map(pod => ({
      policy: 'pod-portforward',
      what: `port-forwarding to a pod whose terms do not need it, ${pod}`,
      message: portForwardWording,
      refused: portForward(pod),
      admitted: portForward(staged.copy),
    })),
  ];
}

/** `operator` is someone whom `no-exec` exempts. */
export function execProbes(stage: Stage, operator: Call['as']): Probe[] {
  const connect = (verb: 'exec' | 'attach', container: string): Call => ({
    method: 'POST',
    path: `${podsPath(stage.namespace, staged.debuggedPod, verb)}?stdout=true${container && `&container=${container}`}`,
  });
  const closed: [string, Call][] = [
    ['exec', connect('exec', 'app')],
    ['attach', connect('attach', 'app')],
    ["attach to someone's session", connect('attach', staged.debugContainer)],
    [
      'debug',
      dryRun(
        stage.addContainer(staged.plainPod, {
          name: 'debugger',
          image: 'busybox',
        }),
      ),
    ],
  ];
  const portal: [string, string, Call][] = [
    [
      'exec into its own container',
      'never execs',
      connect('exec', staged.debugContainer),
    ],
    [
      "attach to the app's container",
      'only to a debug container',
      connect('attach', 'app'),
    ],
    [
      'attach to a user probe',
      'only to a debug container',
      connect('attach', staged.userProbe),
    ],
    [
      'attach to the default container',
      'only to a debug container',
      connect('attach', ''),
    ],
  ];
  return [
    ...closed.map(([what, call]) => ({
      policy: 'no-exec',
      what: `a person's ${what} on Flight`,
      message: 'closed on Flight',
      refused: { ...call, as: staged.person },
      admitted: { ...call, as: operator },
    })),
    ...portal.map(([what, message, call]) => ({
      policy: 'no-exec-portal',
      what: `break-glass's ${what}`,
      message,
      refused: { ...call, as: stage.portal },
      admitted: {
        ...connect('attach', staged.debugContainer),
        as: stage.portal,
      },
    })),
  ];
}
