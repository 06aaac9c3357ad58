import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import {
  attestationName,
  buildCopy,
  buildEphemeralContainer,
  buildGrant,
  buildUserProbe,
  buildWitnessBinding,
  debugName,
  grantName,
  needsProbe,
  planSession,
  processAccessPatch,
  targetOf,
  userProbeName,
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
  whyAppStopped,
  type Ending,
  type StartDiagnosis,
} from '../cluster/diagnosis';
import { containerStatus, hasContainer } from '../cluster/podStatus';
import { withPinnedImage } from '../cluster/policies';
import { surroundingsOf } from '../cluster/surroundings';
import { approverOf, type StartedSession } from '../sessions/record';
import { attestationsOf } from '../sessions/signedTerms';
import type { Ports } from './context';

/** A session's objects in its cluster: the grant, and the pod with the debug container. Each step can be repeated. */
export class DebugPod {
  readonly grantName: Name;
  /** The copy, or the live pod. */
  readonly podName: Name;
  private readonly container: string;
  private readonly probe: string;

  constructor(
    private readonly session: StartedSession,
    private readonly ports: Pick<Ports, 'clusters' | 'settings'>,
  ) {
    const { id, namespace, mode, pod } = session;
    this.container = debugName(id);
    this.probe = userProbeName(id);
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

  /** False while a probe is still finding out the shell's user. It must then be called again. */
  async launch(
    keyFingerprint: string,
    onUserFound: (foundUser: string) => Promise<void>,
  ): Promise<boolean> {
    if (await this.pod()) return true;
    return withPinnedImage(this.cluster, this.ports.settings, image =>
      this.launchImage(image, keyFingerprint, onUserFound),
    );
  }

  private async launchImage(
    image: string,
    keyFingerprint: string,
    onUserFound: (foundUser: string) => Promise<void>,
  ): Promise<boolean> {
    const { session, cluster } = this;
    const { namespace, container, podUid, mode } = session;
    const { limits, clocks, copyLabels } = this.ports.settings;
    const [original, surroundings] = await Promise.all([
      this.original(),
      // If it is gone, then so is the pod, which says so.
      cluster
        .namespace(namespace)
        .then(
          found => found && surroundingsOf(cluster, found, mode, copyLabels),
        ),
    ]);
    const { refusal } = planSession(original, container, session, {
      ...surroundings,
      limits,
    });
    if (refusal) throw new BreakglassError('target-unusable', refusal);

    const launch: Launch = {
      sessionId: session.id,
      container,
      terms: session,
      image,
      keyFingerprint,
      endsAt: new Date(session.endsAt),
      limit: new Date(session.expiresAt),
      ttlMinutes: this.ttlMinutes,
      warrant: this.warrant,
      limits,
      ...surroundings,
      disconnectSeconds: Math.ceil(clocks.disconnect / seconds),
    };
    if (mode === 'copy') {
      await cluster.createCopy(namespace, buildCopy(original, launch));
      return true;
    }
    if (hasContainer(original, this.probe)) {
      launch.foundUser = await this.probedUser(original);
      if (!launch.foundUser) return false;
      await onUserFound(launch.foundUser);
    }
    if (session.processAccess)
      await cluster.annotate(this.podName, processAccessPatch(session.id));
    const isReady =
      launch.foundUser !== undefined ||
      !needsProbe(targetOf(original, container), session);
    const build = isReady ? buildEphemeralContainer : buildUserProbe;
    await cluster.addContainer(this.podName, podUid, build(original, launch));
    return isReady;
  }

  async hasProbe(): Promise<boolean> {
    const pod = await this.cluster.pod(this.podName);
    return pod !== undefined && hasContainer(pod, this.probe);
  }

  private async original(): Promise<Pod> {
    const { namespace, pod: name, podUid } = this.session;
    const pod = await this.cluster.pod({ namespace, name });
    if (pod && pod.metadata?.uid === podUid) return pod;
    throw new BreakglassError(
      'target-changed',
      `Pod ${name} is gone. Ask again for a current pod.`,
    );
  }

  /** Undefined while the probe has yet to end. */
  private async probedUser(pod: Pod): Promise<string | undefined> {
    const { namespace, pod: name } = this.session;
    const container = this.probe;
    const exit = containerStatus(pod, container)?.state?.terminated;
    if (!exit) {
      const { outlook, detail = '' } = diagnoseStart(pod, container, []);
      if (outlook !== 'failed') return undefined;
      throw new BreakglassError('start-failed', detail);
    }
    const { content } = await this.cluster.log({
      namespace,
      pod: name,
      container,
      bytes: 200,
    });
    const said = content.toString().trim();
    if (exit.exitCode === 0 && /^\d{1,10}:\d{1,10}$/.test(said)) return said;
    throw new BreakglassError(
      'start-failed',
      `The app's user could not be learned (${said || exit.reason}). Ask again, and say who to run as.`,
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

  /** `onAppSeen` hears whether a copy's app has stopped, which ends nothing. */
  async whyLost(
    onAppSeen: (whyStopped?: string) => Promise<void>,
  ): Promise<Ending | undefined> {
    const { mode, container: name, appContainerId: containerId } = this.session;
    const pod = await this.pod();
    if (mode === 'live')
      return diagnoseLoss(pod, this.container, { name, containerId });
    const loss = diagnoseLoss(pod, this.container);
    if (loss || !pod) return loss;
    await onAppSeen(whyAppStopped(pod, name));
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
