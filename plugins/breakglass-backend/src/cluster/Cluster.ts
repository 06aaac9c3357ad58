import {
  AuthenticationV1Api,
  CoreV1Api,
  KubernetesObjectApi,
  NetworkingV1Api,
  PatchStrategy,
  RbacAuthorizationV1Api,
  setHeaderOptions,
  type CoreV1Event,
  type KubernetesObject,
  type V1LimitRange,
  type V1EphemeralContainer,
  type V1Namespace,
  type V1NetworkPolicy,
  type V1Pod,
  type V1Role,
  type V1RoleBinding,
} from '@kubernetes/client-node';
import {
  BreakglassError,
  type ApprovalLevel,
} from '@tower/plugin-breakglass-common/internal';
import {
  identityOf,
  portForwardWording,
  type Identity,
  type Selecting,
} from '@tower/plugin-breakglass-node/internal';
import type { Duplex } from 'node:stream';
import { attach } from './attach';
import { BulkLists } from './BulkLists';
import { Calls } from './Calls';
import type { ChannelLane } from './channel';
import { ClusterError, unless } from './ClusterError';
import { connectToPod } from './connectToPod';
import type { Connection } from './credentials';
import { openDownload, type DownloadStream } from './downloads';
import type { DownloadJob } from './downloadThread';
import { logAction, readLog, type LogRequest, type LogTail } from './logs';
import type { PodAddress } from './podSocket';
import { portForward } from './portForward';
import { listSelecting } from './selecting';

export type { V1Namespace as Namespace, V1Pod as Pod };

export interface Name {
  namespace: string;
  name: string;
}

/** One cluster's API, as break-glass's identity. Every call can be repeated, and fails with a ClusterError. */
export class Cluster {
  readonly bulk: BulkLists;
  private readonly calls: Calls;
  private readonly core: CoreV1Api;
  private readonly rbac: RbacAuthorizationV1Api;
  private readonly objects: KubernetesObjectApi;

  constructor(
    readonly name: string,
    readonly isGround: boolean,
    readonly approval: ApprovalLevel,
    private readonly connection: Connection,
  ) {
    this.calls = new Calls(name, connection);
    this.bulk = new BulkLists(this.calls, connection);
    this.core = connection.makeApiClient(CoreV1Api);
    this.rbac = connection.makeApiClient(RbacAuthorizationV1Api);
    this.objects = KubernetesObjectApi.makeApiClient(connection);
  }

  async identity(): Promise<Identity> {
    const review = await this.calls.ask('say who break-glass is', () =>
      this.connection
        .makeApiClient(AuthenticationV1Api)
        .createSelfSubjectReview({ body: {} }),
    );
    return identityOf(review.status?.userInfo?.username ?? '');
  }

  async namespaces(labelSelector?: string): Promise<V1Namespace[]> {
    return this.calls.list('list namespaces', page =>
      this.core.listNamespace({ labelSelector, ...page }),
    );
  }

  async namespace(name: string): Promise<V1Namespace | undefined> {
    return this.calls.find(`read namespace ${name}`, () =>
      this.core.readNamespace({ name }),
    );
  }

  async pods(namespace: string, labelSelector?: string): Promise<V1Pod[]> {
    return this.calls.list(`list pods in ${namespace}`, page =>
      this.core.listNamespacedPod({ namespace, labelSelector, ...page }),
    );
  }

  async pendingPods(namespace: string): Promise<V1Pod[]> {
    const fieldSelector = 'status.phase=Pending';
    return this.calls.list(`list pods in ${namespace}`, page =>
      this.core.listNamespacedPod({ namespace, fieldSelector, ...page }),
    );
  }

  async pod(pod: Name): Promise<V1Pod | undefined> {
    return this.calls.find(`read pod ${pod.name}`, () =>
      this.core.readNamespacedPod(pod),
    );
  }

  async events(pod: V1Pod): Promise<CoreV1Event[]> {
    const { namespace = '', uid } = pod.metadata ?? {};
    return this.calls.list('list events', page =>
      this.core.listNamespacedEvent({
        namespace,
        fieldSelector: `involvedObject.uid=${uid}`,
        ...page,
      }),
    );
  }

  async limitRanges(namespace: string): Promise<V1LimitRange[]> {
    return this.calls.list('list limit ranges', page =>
      this.core.listNamespacedLimitRange({ namespace, ...page }),
    );
  }

  async networkPolicies(namespace: string): Promise<V1NetworkPolicy[]> {
    const api = this.connection.makeApiClient(NetworkingV1Api);
    return this.calls.list('list network policies', page =>
      api.listNamespacedNetworkPolicy({ namespace, ...page }),
    );
  }

  async selecting(namespace: string): Promise<Selecting[]> {
    return listSelecting(this.calls, this.connection, namespace);
  }

  async object({
    apiVersion,
    kind,
    name,
    namespace,
  }: {
    apiVersion: string;
    kind: string;
    name: string;
    namespace?: string;
  }): Promise<KubernetesObject | undefined> {
    return this.calls.find(`read ${kind} ${name}`, () =>
      this.objects.read({ apiVersion, kind, metadata: { name, namespace } }),
    );
  }

  async createGrant(namespace: string, body: V1RoleBinding): Promise<void> {
    await unless(
      'AlreadyExists',
      this.calls.askUnderGrant(
        'create the grant',
        () => this.rbac.createNamespacedRoleBinding({ namespace, body }),
        error => error.isUnsigned,
      ),
    );
  }

  /** Every RoleBinding, and every ClusterRoleBinding as one with no namespace. */
  async bindings(): Promise<V1RoleBinding[]> {
    return [
      ...(await this.calls.list('list bindings', page =>
        this.rbac.listClusterRoleBinding(page),
      )),
      ...(await this.calls.list('list bindings', page =>
        this.rbac.listRoleBindingForAllNamespaces(page),
      )),
    ];
  }

  /** The one call that is made as someone else: the person whose ID token this is. */
  async createAttestation(
    namespace: string,
    body: V1Role,
    token: string,
  ): Promise<void> {
    const theirs = this.connection.withToken(token);
    const creation = new Calls(this.name, theirs).ask('take the sign-in', () =>
      theirs
        .makeApiClient(RbacAuthorizationV1Api)
        .createNamespacedRole({ namespace, body }),
    );
    await unless('AlreadyExists', creation).catch(error => {
      throw error.asRefusedProof();
    });
  }

  /** If its Role is missing, the policy that then refuses the grant says whose. */
  async showToWitness(namespace: string, body: V1RoleBinding): Promise<void> {
    const creation = this.calls.ask('show a sign-in to the witness', () =>
      this.rbac.createNamespacedRoleBinding({ namespace, body }),
    );
    await unless('AlreadyExists', unless('NotFound', creation));
  }

  /** Its binding first, which has the same name. */
  async deleteAttestation(name: Name): Promise<void> {
    await this.deleteGrant(name);
    await this.calls.find('delete an attestation', () =>
      this.rbac.deleteNamespacedRole(name),
    );
  }

  async hasGrant(grant: Name): Promise<boolean> {
    const found = await this.calls.find('read the grant', () =>
      this.rbac.readNamespacedRoleBinding(grant),
    );
    return found !== undefined;
  }

  async deleteGrant(grant: Name): Promise<void> {
    await this.calls.find('delete the grant', () =>
      this.rbac.deleteNamespacedRoleBinding(grant),
    );
  }

  async createCopy(namespace: string, body: V1Pod): Promise<void> {
    await unless(
      'AlreadyExists',
      this.calls.askUnderGrant('create the copy', () =>
        this.core.createNamespacedPod({ namespace, body }),
      ),
    );
  }

  async annotate(pod: Name, body: object): Promise<void> {
    await this.calls.askUnderGrant(`annotate pod ${pod.name}`, () =>
      this.core.patchNamespacedPod(
        { ...pod, body },
        setHeaderOptions('Content-Type', PatchStrategy.MergePatch),
      ),
    );
  }

  /** The uid makes the patch fail on a newer pod of the same name. */
  async addContainer(
    pod: Name,
    uid: string,
    container: V1EphemeralContainer,
  ): Promise<void> {
    await this.calls.askUnderGrant('add the debug container', () =>
      this.core.patchNamespacedPodEphemeralcontainers(
        {
          ...pod,
          body: {
            metadata: { uid },
            spec: { ephemeralContainers: [container] },
          },
        },
        setHeaderOptions('Content-Type', PatchStrategy.StrategicMergePatch),
      ),
    );
  }

  async deletePod(pod: Name, uid: string | undefined): Promise<void> {
    const deletion = this.calls.askUnderGrant(`delete pod ${pod.name}`, () =>
      this.core.deleteNamespacedPod({
        ...pod,
        body: { preconditions: { uid } },
      }),
    );
    // A conflict is a newer pod of the same name.
    await unless('Conflict', unless('NotFound', deletion));
  }

  /** Answers the cluster's objection, such as a disruption budget's, if the pod must stay. */
  async evictPod(
    pod: Name,
    uid: string,
    dryRun: boolean,
  ): Promise<string | undefined> {
    const eviction = this.calls.askUnderGrant(`evict pod ${pod.name}`, () =>
      this.core.createNamespacedPodEviction({
        ...pod,
        dryRun: dryRun ? 'All' : undefined,
        body: {
          apiVersion: 'policy/v1',
          kind: 'Eviction',
          metadata: pod,
          deleteOptions: { preconditions: { uid } },
        },
      }),
    );
    try {
      await unless('NotFound', eviction);
      return undefined;
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      if (error.objection) return error.objection;
      // A conflict is a newer pod of the same name, or else a budget that too many were counted against at once.
      if (error.reason !== 'Conflict') throw error;
      if ((await this.pod(pod))?.metadata?.uid === uid) throw error;
      return undefined;
    }
  }

  async log(request: LogRequest): Promise<LogTail> {
    return this.calls.askUnderGrant(logAction, () =>
      readLog(this.name, this.connection, request),
    );
  }

  async attach(
    pod: Name,
    container: string,
    lane: ChannelLane,
  ): Promise<Duplex> {
    const action = 'attach to the debug container';
    return this.calls.ask(action, () =>
      connectToPod(this.name, this.connection, action, pod, to =>
        attach(this.name, to, container, lane),
      ),
    );
  }

  async portForward(pod: Name, port: number): Promise<Duplex> {
    return this.askToForward(pod, to => portForward(to, port));
  }

  async download(
    pod: Name,
    job: Omit<DownloadJob, 'pod'>,
  ): Promise<DownloadStream> {
    const answer = await this.askToForward(pod, to =>
      openDownload({ ...job, pod: to }),
    );
    if (answer instanceof BreakglassError) throw answer;
    return answer;
  }

  private askToForward<T>(
    pod: Name,
    open: (address: PodAddress) => Promise<T>,
  ): Promise<T> {
    const action = 'port-forward to the debug container';
    return this.calls.askUnderGrant(
      action,
      () => connectToPod(this.name, this.connection, action, pod, open),
      error => error.words.includes(portForwardWording),
    );
  }
}
