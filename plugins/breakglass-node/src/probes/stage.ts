import type {
  RbacV1Subject,
  V1Container,
  V1Pod,
  V1PodSpec,
  V1RoleBinding,
  V1Volume,
} from '@kubernetes/client-node';
import {
  acts,
  termsOf,
  writeStatement,
} from '@tower/plugin-breakglass-common/internal';
import { rbacGroup, subjectOf, usernameOf, type Identity } from '../identity';
import type { Installation } from '../install/installation';
import { reaperIdentity } from '../install/reaper';
import { may } from '../install/roles';
import {
  annotations,
  debugName,
  grantName,
  ttlMinutesRange,
  userProbeName,
} from '../marks';
import {
  buildAttestation,
  signerExtras,
  signerPrefixOf,
  statementApi,
  type Attestation,
} from '../proof/attestation';
import { buildCopy } from '../session/copy/copy';
import { buildGrant, type Grant } from '../session/grant';
import { buildEphemeralContainer } from '../session/live';
import type { Launch } from '../session/shell';
import { bindingsPath, podsPath, rolesPath, type Call } from './probe';

const stagedSession = '00000000-0000-4000-8000-000000000001';
export const probedSession = '00000000-0000-4000-8000-000000000002';

/** The names of what `setUp` creates. */
export const staged = {
  plainPod: 'plain',
  annotatedPod: 'annotated',
  sharingPod: 'sharing',
  hostPod: 'host',
  debuggedPod: 'debugged',
  debugContainer: debugName(stagedSession),
  userProbe: userProbeName(stagedSession),
  copy: debugName(stagedSession),
  grant: grantName(stagedSession),
  otherBinding: 'probes',
  person: { username: 'breakglass-probe' },
};

export const stagedVolumes: V1Volume[] = [
  { name: 'config', configMap: { name: 'config' } },
  {
    name: 'token',
    projected: { sources: [{ serviceAccountToken: { path: 'token' } }] },
  },
  {
    name: 'claim',
    persistentVolumeClaim: { claimName: 'claim', readOnly: true },
  },
];

/** A scratch namespace on Flight in which to try the policies. Its pods are never scheduled. */
export class Stage {
  readonly portal: Call['as'];

  constructor(
    readonly installation: Installation,
    readonly namespace: string,
  ) {
    this.portal = { username: usernameOf(installation.identity) };
  }

  /** An operator's calls, in order. One that needs the namespace's default account may have to be repeated. */
  setUp(): Call[] {
    const { namespace } = this;
    const { keys } = this.installation;
    const labels = {
      [keys.app]: namespace,
      [keys.env]: 'probe',
      [keys.tier]: 'flight',
    };
    const pods = [
      this.pod(staged.plainPod, {
        volumes: [
          ...stagedVolumes,
          { name: 'node', hostPath: { path: '/var/empty' } },
        ],
      }),
      this.pod(
        staged.annotatedPod,
        { shareProcessNamespace: true },
        { [annotations.processAccess]: probedSession },
      ),
      this.pod(
        staged.sharingPod,
        { shareProcessNamespace: true },
        { [annotations.processAccess]: stagedSession },
      ),
      this.pod(staged.hostPod, { hostPID: true }),
      this.pod(staged.debuggedPod),
      this.copy(stagedSession),
    ];
    return [
      {
        method: 'POST',
        path: '/api/v1/namespaces',
        body: { metadata: { name: namespace, labels } },
      },
      ...this.widenRights(),
      {
        method: 'POST',
        path: bindingsPath(namespace),
        body: this.grant({ sessionId: stagedSession }),
      },
      {
        method: 'POST',
        path: rolesPath(namespace),
        body: buildAttestation(this.attestation()),
        as: this.signerOf(this.attestation()),
      },
      ...pods.map((body): Call => ({
        method: 'POST',
        path: podsPath(namespace),
        body,
      })),
      this.addContainer(staged.debuggedPod, this.shell(stagedSession)),
      this.addContainer(staged.debuggedPod, {
        ...this.shell(stagedSession),
        name: staged.userProbe,
      }),
    ];
  }

  /** A group that exists only by impersonation. It may break the glass, and owns nothing. */
  get strangers(): string {
    return `${this.namespace}-strangers`;
  }

  grant(changes: Partial<Grant> = {}): V1RoleBinding {
    return buildGrant({
      sessionId: probedSession,
      namespace: this.namespace,
      mode: 'live',
      identity: this.installation.identity,
      requester: 'user:default/requester',
      approver: 'user:default/approver',
      ttlMinutes: 30,
      ...changes,
    });
  }

  /** The caller that the API server makes of this person's token. */
  signerOf(
    attestation: Attestation,
    statement = writeStatement(attestation),
  ): NonNullable<Call['as']> {
    return {
      username: signerPrefixOf(this.installation) + attestation.person,
      extra: {
        [signerExtras.statement]: statement,
        [signerExtras.signedInAt]: String(attestation.signedInAt),
      },
    };
  }

  /** A request that lapsed in 1970. */
  attestation(session = stagedSession): Attestation {
    const person = staged.person.username;
    return {
      act: 'request',
      person,
      signedInAt: 1,
      terms: {
        ...termsOf({}),
        session,
        cluster: 'probe',
        namespace: this.namespace,
        pod: staged.plainPod,
        container: 'app',
        requester: person,
        reason: '0'.repeat(64),
      },
    };
  }

  shell(sessionId = probedSession): V1Container {
    return buildEphemeralContainer(
      this.pod(staged.plainPod),
      this.launch(sessionId),
    );
  }

  copy(sessionId = probedSession): V1Pod & { spec: V1PodSpec } {
    // With an app in it, so that the rules for an app's containers can be tried too.
    const { metadata, spec } = buildCopy(this.pod(staged.plainPod), {
      ...this.launch(sessionId),
      terms: termsOf({ hold: false, downloads: true }),
    });
    return {
      metadata,
      spec: {
        containers: [],
        ...spec,
        schedulingGates: [{ name: 'hangar.io/probe' }],
      },
    };
  }

  addContainer(pod: string, container: object): Call {
    const path = podsPath(this.namespace, pod, 'ephemeralcontainers');
    return {
      method: 'PATCH',
      path,
      body: { spec: { ephemeralContainers: [container] } },
      as: this.portal,
    };
  }

  /** RBAC answers before admission does, so here it is made to allow what the policies must refuse. */
  private widenRights(): Call[] {
    const { namespace, installation } = this;
    const rules = [
      may(
        ['create', 'patch', 'delete'],
        ['pods', 'pods/exec', 'pods/attach', 'pods/ephemeralcontainers'],
      ),
      may(['create'], ['pods/eviction', 'pods/portforward']),
      may(['patch'], ['rolebindings'], rbacGroup),
      may(['create'], ['roles'], rbacGroup),
      may([...acts], [statementApi.resource], statementApi.group),
    ];
    const callers: Identity[] = [
      installation.identity,
      reaperIdentity,
      { kind: 'User', name: staged.person.username },
      { kind: 'User', name: this.signerOf(this.attestation()).username },
    ];
    const allow = (
      name: string,
      given: typeof rules,
      to: RbacV1Subject[],
    ): Call[] => [
      {
        method: 'POST',
        path: rolesPath(namespace),
        body: { metadata: { name }, rules: given },
      },
      {
        method: 'POST',
        path: bindingsPath(namespace),
        body: {
          metadata: { name },
          roleRef: { apiGroup: rbacGroup, kind: 'Role', name },
          subjects: to,
        },
      },
    ];
    return [
      ...allow(
        this.strangers,
        [
          may(['create'], ['roles'], rbacGroup),
          may(['break-glass'], [statementApi.resource], statementApi.group),
        ],
        [{ kind: 'Group', name: this.strangers }],
      ),
      ...allow(staged.otherBinding, rules, callers.map(subjectOf)),
    ];
  }

  private pod(
    name: string,
    spec: Partial<V1PodSpec> = {},
    podAnnotations: Record<string, string> = {},
  ): V1Pod {
    return {
      metadata: {
        name,
        namespace: this.namespace,
        annotations: { note: 'kept', ...podAnnotations },
      },
      spec: {
        containers: [{ name: 'app', image: this.installation.image }],
        schedulingGates: [{ name: 'hangar.io/probe' }],
        ...spec,
      },
    };
  }

  private launch(sessionId: string): Launch {
    return {
      sessionId,
      container: 'app',
      terms: termsOf({}),
      image: this.installation.image,
      keyFingerprint: '0'.repeat(64),
      endsAt: new Date(1000),
      limit: new Date(1000),
      ttlMinutes: ttlMinutesRange.min,
      disconnectSeconds: 1,
    };
  }
}
