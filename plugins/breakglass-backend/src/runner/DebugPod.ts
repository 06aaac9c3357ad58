import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import {
  attestationName,
  buildCopy,
  buildEphemeralContainer,
  buildGrant,
  buildWitnessBinding,
  debugName,
  grantName,
  planSession,
  processAccessPatch,
  warrantOf,
  type Launch,
} from '@tower/plugin-breakglass-node/internal';
import type { Duplex } from 'node:stream';
import { minutes, seconds } from '../clock';
import type { ChannelLane } from '../cluster/channel';
import { podKeptWaiting } from '../cluster/claims';
import type { Cluster, Name, Pod } from '../cluster/Cluster';
import {
  diagnoseLoss,
  diagnoseStart,
  type Ending,
  type StartDiagnosis,
} from '../cluster/diagnosis';
import { containerStatus, hasContainer } from '../cluster/podStatus';
import { pinnedImage } from '../cluster/policies';
import { approverOf, type StartedSession } from '../sessions/record';
import { attestationsOf } from '../sessions/signedTerms';
import type { Ports } from './context';

/** A session's objects in its cluster: the grant, and the pod with the debug container. Each step can be repeated. */
export class DebugPod {
  readonly grantName: Name;
  /** The copy, or the live pod. */
  readonly podName: Name;
  private readonly container: string;

  constructor(
    private readonly session: StartedSession,
    private readonly ports: Pick<Ports, 'clusters' | 'settings'>,
  ) {
    const { id, namespace, mode, pod } = session;
    this.container = debugName(id);
    this.grantName = { namespace, name: grantName(id) };
    this.podName = { namespace, name: mode === 'copy' ? debugName(id) : pod };
  }

  /** False once the cluster has been taken out of the settings. */
  get hasCluster(): boolean {
    return this.ports.clusters.all.some(
      ({ name }) => name === this.session.cluster,
    );
  }

  get cluster(): Cluster {
    return this.ports.clusters.named(this.session.cluster);
  }

  async grant(): Promise<void> {
    const {
      id: sessionId,
      namespace,
      mode,
      requester,
      glassBroken,
    } = this.session;
    const identity = await this.cluster.identity();
    for (const attestation of attestationsOf(this.session))
      await this.cluster.showToWitness(
        namespace,
        buildWitnessBinding(attestation),
      );
    await this.cluster.createGrant(
      namespace,
      buildGrant({
        sessionId,
        namespace,
        mode,
        identity,
        requester,
        approver: approverOf(this.session),
        glassBroken,
        warrant: this.warrant,
        ttlMinutes: this.ttlMinutes,
      }),
    );
  }

  async deleteGrant(): Promise<void> {
    await this.cluster.deleteGrant(this.grantName);
  }

  async deleteAttestations(): Promise<void> {
    const { cluster, session } = this;
    for (const attestation of attestationsOf(session)) {
      await cluster.deleteAttestation({
        namespace: session.namespace,
        name: attestationName(attestation),
      });
    }
  }

  async launch(keyFingerprint: string): Promise<void> {
    if (await this.pod()) return;
    const { session, cluster } = this;
    const original = await cluster.pod({
      namespace: session.namespace,
      name: session.pod,
    });
    if (!original || original.metadata?.uid !== session.podUid) {
      throw new BreakglassError(
        'target-changed',
        `Pod ${session.pod} is gone. Ask again for a current pod.`,
      );
    }
    const { refusal } = planSession(original, session.container, session);
    if (refusal) throw new BreakglassError('target-unusable', refusal);

    const launch: Launch = {
      sessionId: session.id,
      container: session.container,
      terms: session,
      image: await pinnedImage(cluster, this.ports.settings),
      keyFingerprint,
      endsAt: new Date(session.endsAt),
      limit: new Date(session.expiresAt),
      ttlMinutes: this.ttlMinutes,
      warrant: this.warrant,
      limits: this.ports.settings.limits,
      disconnectSeconds: Math.ceil(
        this.ports.settings.clocks.disconnect / seconds,
      ),
    };
    if (session.mode === 'copy') {
      const limitRanges = await cluster.limitRanges(session.namespace);
      await cluster.createCopy(
        session.namespace,
        buildCopy(original, { ...launch, limitRanges }),
      );
      return;
    }
    if (session.processAccess)
      await cluster.annotate(this.podName, processAccessPatch(session.id));
    await cluster.addContainer(
      this.podName,
      session.podUid,
      buildEphemeralContainer(original, launch),
    );
  }

  async attach(lane: ChannelLane): Promise<Duplex> {
    return this.cluster.attach(this.podName, this.container, lane);
  }

  /** The pod that carries this session's debug container, if there is one. */
  async pod(): Promise<Pod | undefined> {
    const pod = await this.cluster.pod(this.podName);
    return pod && hasContainer(pod, this.container) ? pod : undefined;
  }

  async shellMayRun(): Promise<boolean> {
    const pod = await this.pod();
    return (
      pod !== undefined &&
      !containerStatus(pod, this.container)?.state?.terminated
    );
  }

  async whyNotStarted(): Promise<StartDiagnosis> {
    const pod = await this.pod();
    // A live pod's events are about the app.
    const events =
      pod && this.session.mode === 'copy' ? await this.cluster.events(pod) : [];
    return diagnoseStart(pod, this.container, events);
  }

  async whyLost(): Promise<Ending | undefined> {
    const { mode, container: name, appContainerId: containerId } = this.session;
    const pod = await this.pod();
    if (mode === 'live')
      return diagnoseLoss(pod, this.container, { name, containerId });
    const loss = diagnoseLoss(pod, this.container);
    if (loss || !pod) return loss;
    const waiting = await podKeptWaiting(this.cluster, pod);
    return waiting
      ? {
          reason: 'claim-needed',
          detail: `Pod ${waiting} was waiting for it on another node.`,
        }
      : undefined;
  }

  private get warrant(): string | undefined {
    const attestations = attestationsOf(this.session);
    return attestations[0] && warrantOf(attestations[0].terms, attestations);
  }

  private get ttlMinutes(): number {
    return (this.session.expiresAt - this.session.startedAt) / minutes;
  }
}
