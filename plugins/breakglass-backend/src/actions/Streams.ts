import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import type { Duplex } from 'node:stream';
import type { AuditLog } from '../audit/AuditLog';
import {
  openTransfer,
  RemoteCommand,
  type CommandOptions,
} from '../cluster/channel';
import type { Clusters } from '../cluster/Clusters';
import type { DownloadStream } from '../cluster/downloads';
import type { Recorder } from '../recording/Recorder';
import { DebugPod } from '../runner/DebugPod';
import { openChannelKey } from '../runner/Keys';
import { started, type SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import { laneAt } from '../terminal/Shell';
import type { Typists } from '../Typists';
import { wrongState } from './refusals';

export interface StreamsDeps {
  store: SessionStore;
  typists: Typists;
  recorder: Recorder;
  clusters: Clusters;
  audit: AuditLog;
  settings: Settings;
}

const by = ({ id, requester }: SessionRecord) => ({
  actor: requester,
  sessionId: id,
});

/**
 * What a requester does beside the terminal. Any backend can serve these, and none takes the session over for
 * them: the supervisor has the session's holder record each step, and waits until that is durable.
 */
export class Streams {
  constructor(private readonly deps: StreamsDeps) {}

  async run(
    session: SessionRecord,
    command: Pick<CommandOptions, 'argv' | 'onOutput'>,
  ): Promise<RemoteCommand> {
    const { debugPod, peer } = await this.reach(session, 'run a command in');
    await this.deps.audit.recordOnce({ type: 'run', ...by(session) });
    // Not the terminal's lane, whose every byte would come here too.
    const lane = laneAt(session.epoch + 1);
    const pipe = await debugPod.attach(lane);
    return new RemoteCommand(pipe, { ...peer, lane, ...command });
  }

  async download(
    session: SessionRecord,
    file: { path: string; offset?: number; version?: string },
  ): Promise<DownloadStream> {
    assertTerm(session, 'downloads');
    const { debugPod, peer, port } = await this.reach(session, 'download from');
    const { cluster, podName } = debugPod;
    const download = await cluster.download(podName, { port, peer, file });
    const { size, offset } = download;
    await this.deps.audit
      .record({
        type: 'file-download',
        ...by(session),
        details: { path: file.path, size, offset },
      })
      .catch(error => {
        download.close();
        throw error;
      });
    return { ...download, chunks: this.deps.typists.pace(download.chunks) };
  }

  /** The supervisor judges the destination, so that a refusal is in the session's activity too. */
  async forward(session: SessionRecord, destination?: string): Promise<Duplex> {
    assertTerm(session, 'forwarding');
    const { debugPod, peer, port } = await this.reach(
      session,
      'forward through',
    );
    if (destination && session.destinations.includes(destination))
      await this.deps.audit.recordOnce({
        type: 'forward',
        ...by(session),
        details: { destination },
      });
    const pipe = await debugPod.cluster.portForward(debugPod.podName, port);
    const request = { kind: 'forward', destination } as const;
    return (await openTransfer(pipe, peer, request)).socket;
  }

  private async reach(session: SessionRecord, verb: string) {
    const { store, recorder } = this.deps;
    const { id, bucket, keyObject, supervisor } = session;
    const stored = await store.activeChannelKey(id);
    if (!stored || !bucket || !keyObject || !supervisor)
      throw wrongState(await store.get(id), verb);
    const sessionKey = await recorder.readKey(id, bucket, keyObject);
    return {
      debugPod: new DebugPod(started(session), this.deps),
      peer: { key: openChannelKey(stored, sessionKey), supervisor },
      port: session.streamPort ?? 0,
    };
  }
}

function assertTerm(session: SessionRecord, term: 'downloads' | 'forwarding') {
  if (!session[term])
    throw new BreakglassError(
      'not-allowed',
      `This session does not have the term ${term}. Ask for one that has it.`,
    );
}
