import {
  BreakglassError,
  type LogsQuery,
} from '@tower/plugin-breakglass-common/internal';
import { debugName } from '@tower/plugin-breakglass-node/internal';
import { createHash } from 'node:crypto';
import type { AuditLog } from '../audit/AuditLog';
import { ClusterError } from '../cluster/ClusterError';
import type { Clusters } from '../cluster/Clusters';
import type { LogTail } from '../cluster/logs';
import { containerStatus } from '../cluster/podStatus';
import type { SessionRecord } from '../sessions/record';
import type { Settings } from '../settings';
import type { Person } from '../targets/Directory';
import { wrongState } from './refusals';

export interface LogsDeps {
  clusters: Clusters;
  audit: AuditLog;
  settings: Settings;
}

/** The kubelet answers 200 with this for a container that it has since removed. */
const isRemoved = ({ content }: LogTail) =>
  /^unable to retrieve container logs for \S+$/.test(content.toString());

const podGone = () =>
  new BreakglassError('not-found', 'The pod is gone, and its log with it.');

/** The target container's log, which only a running session's grant opens. */
export class Logs {
  constructor(private readonly deps: LogsDeps) {}

  async read(
    person: Person,
    session: SessionRecord,
    query: LogsQuery,
  ): Promise<Buffer> {
    const { clusters, audit, settings } = this.deps;
    if (session.state !== 'active')
      throw wrongState(session, 'read the log of');
    const { id, namespace, container } = session;
    const { previous = false } = query;
    const cluster = clusters.named(session.cluster);
    const inCopy = isOfCopy(session, query);
    const pod = inCopy ? debugName(id) : session.pod;

    const fetch = (ofPrevious: boolean) =>
      cluster
        .log({
          namespace,
          pod,
          container,
          previous: ofPrevious,
          bytes: settings.limits.logBytes,
        })
        .catch(error => {
          throw whyNoLog(error, container) ?? error;
        });
    let log = await fetch(previous);
    // Afterwards, so that a newer pod of the same name cannot have answered.
    const current = await cluster.pod({ namespace, name: pod });
    if (!current || (!inCopy && current.metadata?.uid !== session.podUid))
      throw podGone();
    // The kubelet keeps one dead container. Between two runs, that is the one which has just ended.
    if (
      previous &&
      isRemoved(log) &&
      containerStatus(current, container)?.state?.terminated
    )
      log = await fetch(false);
    if (isRemoved(log))
      throw new BreakglassError(
        'not-found',
        `The node no longer has that log of ${container}.`,
      );

    const { content, isCut } = log;
    await audit.record({
      type: 'logs',
      actor: person.ref,
      sessionId: id,
      details: {
        pod,
        container,
        previous,
        bytes: content.length,
        isCut,
        sha256: createHash('sha256').update(content).digest('hex'),
      },
    });
    return content;
  }
}

function isOfCopy(
  { mode, hold }: SessionRecord,
  { pod, previous }: LogsQuery,
): boolean {
  const runsInCopy = mode === 'copy' && !hold;
  if (pod === 'copy' && !runsInCopy)
    throw new BreakglassError(
      'malformed',
      'pod: can be copy only for a copy in which the app runs.',
    );
  return pod ? pod === 'copy' : runsInCopy && !previous;
}

function whyNoLog(
  error: unknown,
  container: string,
): BreakglassError | undefined {
  if (!(error instanceof ClusterError)) return undefined;
  if (error.reason === 'NotFound') return podGone();
  if (error.reason !== 'BadRequest') return undefined;
  return new BreakglassError(
    'not-found',
    error.words.startsWith('previous terminated')
      ? `${container} has not restarted, so it has no earlier log.`
      : `There is no log: ${error.words}.`,
  );
}
