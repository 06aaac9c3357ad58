import type { Failure } from './errors';
import type { Terms } from './request';

/** On Ground an owner starts at once. On Flight someone else approves first. */
export type Tier = 'ground' | 'flight';

export const approvalLevels = ['portal', 'step-up', 'cluster'] as const;
export type ApprovalLevel = (typeof approvalLevels)[number];

export interface TierDecision {
  tier: Tier;
  /** A sentence that says which rule decided. */
  tierReason: string;
  /** `portal` where only `cicd.yaml`, which the cluster cannot see, makes it Flight. */
  tierEnforcedBy: 'cluster' | 'portal';
}

export interface TargetPod {
  name: string;
  /** As `kubectl get pods` words it: Running, CrashLoopBackOff, Terminating… */
  status: string;
  ready: boolean;
  restarts: number;
  lastExit?: { container: string; reason: string; code: number; at?: string };
  createdAt?: string;
  /** What made the pod, as people name it: the Deployment, not its ReplicaSet. */
  workload?: { kind: string; name: string };
  /** The default container comes first, and a mesh's proxy last. */
  containers: TargetContainer[];
}

export interface TargetContainer {
  name: string;
  image: string;
  running: boolean;
  /** A service mesh added it. */
  proxy?: boolean;
}

/** The container that a request means if it names none. */
export function defaultContainer(
  { containers, lastExit }: TargetPod,
  { forCrash }: { forCrash: boolean },
): TargetContainer | undefined {
  const own = containers.filter(({ proxy }) => !proxy);
  const stopped = own.filter(({ running }) => !running);
  const suspects = stopped.length > 0 ? stopped : own;
  const crashing =
    suspects.find(({ name }) => name === lastExit?.container) ?? stopped[0];
  return (forCrash ? crashing : undefined) ?? containers[0];
}

export interface EgressProfile {
  name: string;
  description?: string;
}

export interface TargetEnvironment extends TierDecision {
  cluster: string;
  namespace: string;
  environment: string;
  /** For admins, when `tierEnforcedBy` is `portal`: the command that makes the cluster enforce it too. */
  tierFix?: string;
  /** Whether a request by the caller would wait for a second person. */
  needsApproval: boolean;
  /** The proof that a Flight approval needs here. */
  approval?: ApprovalLevel;
  /** Where approval is needed: how many people other than the caller could give it. */
  approvers?: { owners: number; admins: number };
  /** Why the caller cannot ask for a session here. */
  refusal?: Failure;
  egressProfiles: EgressProfile[];
  pods: TargetPod[];
}

/** The answer of `GET /targets`. */
export interface Targets {
  environments: TargetEnvironment[];
  /** Clusters that did not answer, whose environments are therefore missing. */
  unreachable: { cluster: string; message: string }[];
  /** The command that gives this component a namespace. */
  labelCommand: string;
  /** Present if the caller may break the glass. Every user is notified of that, and the webhook too if there is one. */
  glass?: { webhook: boolean };
}

/** The answer of `POST /preview`: what a request with these choices would get. */
export interface Preview {
  /** As they would be granted: a pod that shares its processes turns process access on. */
  terms: Terms;
  sensitive: boolean;
  /** What is special about this pod: what a copy will lack, what may be unreadable. */
  notices: string[];
  /** Why the request would be refused. */
  refusal?: Failure;
}
