import type {
  V1Container,
  V1ObjectMeta,
  V1Pod,
  V1ResourceRequirements,
} from '@kubernetes/client-node';
import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import { annotations, debugName, sessionLabels } from '../../marks';
import { copyBounds, defaultShellLimits } from '../bounds';
import { compact, pick } from '../fields';
import { logCapWithin, smallestLogCap } from '../logCap';
import { amountOf } from '../quantity';
import { buildShell, type Launch } from '../shell';
import { targetOf, type Target } from '../target';
import { workloadOf, writeWorkload } from '../workload';
import { carriedLabels } from './carriedLabels';
import {
  heldContainer,
  holdInstaller,
  holdVolume,
  runningContainer,
} from './containers';
import { DownwardValues } from './downward';
import { lineupOf } from './lineup';
import { meshOptOut } from './mesh';
import { agentOptOut, ownLabels } from './ownLabels';
import { copyPlacement } from './placement';
import { unprivilegedPod } from './privileges';
import { sizeCopy } from './resources';
import { copyShellMounts, copyVolume, mountedVolumes } from './volumes';

export function buildCopy(pod: V1Pod, launch: Launch): V1Pod {
  const target = targetOf(pod, launch.container);
  const { terms, limitRanges, limits } = launch;
  const { hold, processAccess } = terms;
  const { init, main } = lineupOf(target, terms);
  const downward = new DownwardValues(pod, hold, [...init, ...main]);
  const sizes = sizeCopy(target, terms, limitRanges, limits);
  if (sizes.refusal)
    throw new BreakglassError('target-unusable', sizes.refusal);

  const copyContainer = (container: V1Container) =>
    compact({
      ...(hold
        ? heldContainer(target, launch, downward)
        : runningContainer(pod, container, downward)),
      resources: sizes.apps[container.name],
    });
  const hasHold = hold && processAccess;
  const initContainers = init.map(copyContainer);
  // The shell starts last, when the app's containers have made the mount points of nested volumes.
  const containers = [
    ...(hasHold ? [holdInstaller(launch, sizes.installer)] : []),
    ...main.map(copyContainer),
    copyShell(target, launch, sizes.shell),
  ];
  const volumes = mountedVolumes(target, terms).map(volume =>
    copyVolume(volume, downward, hold),
  );

  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: copyMetadata(
      target,
      launch,
      [...initContainers, ...containers],
      downward,
    ),
    spec: compact({
      ...pick(
        target.spec,
        'serviceAccountName',
        'imagePullSecrets',
        'enableServiceLinks',
        'hostUsers',
      ),
      ...pick(target.spec, 'dnsPolicy', 'dnsConfig', 'hostAliases'),
      ...copyPlacement(target, volumes),
      restartPolicy: 'Never',
      activeDeadlineSeconds: launch.ttlMinutes * 60,
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      shareProcessNamespace: processAccess,
      securityContext: unprivilegedPod(target.spec.securityContext),
      resources: sizes.pod,
      initContainers,
      containers,
      volumes: hasHold ? [...volumes, holdVolume] : volumes,
    }),
  };
}

export function copyLogCap({
  limits,
}: V1ResourceRequirements): number | undefined {
  const limit = limits?.['ephemeral-storage'];
  return limit
    ? Math.max(smallestLogCap, logCapWithin(amountOf(limit)))
    : undefined;
}

function copyShell(
  target: Target,
  launch: Launch,
  resources: V1ResourceRequirements,
): V1Container {
  return {
    ...buildShell(target, launch, {
      mounts: copyShellMounts(target, launch.terms),
      logCap: copyLogCap(resources),
      bounds: copyBounds(resources, launch.limits ?? defaultShellLimits),
    }),
    resources,
  };
}

function copyMetadata(
  target: Target,
  launch: Launch,
  containers: V1Container[],
  downward: DownwardValues,
): V1ObjectMeta {
  const { sessionId, terms } = launch;
  const workload = writeWorkload(workloadOf(target.pod));
  return {
    name: debugName(sessionId),
    namespace: target.pod.metadata?.namespace,
    labels: {
      ...carriedLabels(target.pod, terms, launch.copyLabels).labels,
      ...ownLabels(terms.network),
      ...sessionLabels(sessionId, launch.ttlMinutes),
    },
    annotations: {
      [annotations.original]: target.name,
      ...(workload && { [annotations.workload]: workload }),
      ...(terms.processAccess && { [annotations.processAccess]: sessionId }),
      ...meshOptOut.annotations,
      ...agentOptOut.annotations,
      // Karpenter would otherwise evict it to consolidate its node.
      'karpenter.sh/do-not-disrupt': 'true',
      // EKS would put a cloud token in every container, the shell included.
      'eks.amazonaws.com/skip-containers': containers
        .map(({ name }) => name)
        .join(','),
      ...downward.annotations,
    },
  };
}
