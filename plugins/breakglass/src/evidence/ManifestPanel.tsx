import {
  describeVerdict,
  endReasons,
  endReasonText,
  formatBytes,
  termsInManifest,
  vias,
  viaText,
  type Download,
  type Manifest,
} from '@tower/plugin-breakglass-common/internal';
import { Fact, Facts, Mono, Panel } from '../display/layout';
import { Pill } from '../display/Pill';
import { formatInstant } from '../display/time';
import { shortName } from '../sessions/names';

/** The facts that the signature covers. The portal's database could say otherwise. */
export function ManifestPanel({
  manifest,
  isSigned,
}: {
  manifest: Manifest;
  isSigned: boolean;
}) {
  const { target, times, end, activity } = manifest;
  const terms = termsInManifest(manifest);
  const via = vias.find(known => known === manifest.via);
  const reason = endReasons.find(known => known === end.reason);
  return (
    <Panel
      title="What the manifest says"
      badge={!isSigned && <Pill tone="warning">Not verified</Pill>}
    >
      <Facts>
        <Fact name="Reason">{manifest.reason}</Fact>
        <Fact name="Incident">{manifest.incidentUrl}</Fact>
        <Fact name="Requester">{shortName(manifest.requester)}</Fact>
        <Fact name="How">{via ? viaText[via] : manifest.via}</Fact>
        <Fact name="Approval">{describeApproval(manifest)}</Fact>
        <Fact name="Hooks">
          {manifest.verdicts?.map(describeVerdict).join('\n')}
        </Fact>
        <Fact name="Replaces">{manifest.replaces}</Fact>
        <Fact name="Replaced by">{manifest.replacedBy}</Fact>
        <Fact name="Component">{shortName(target.entityRef)}</Fact>
        <Fact name="Namespace">
          {target.namespace}, in cluster {target.cluster}
        </Fact>
        <Fact name="Pod">
          {target.pod}, container {target.container}
        </Fact>
        <Fact name="In place of">{target.askedPod}</Fact>
        <Fact name="Terms">
          {[
            terms.mode,
            terms.volumeAccess && 'volume access',
            terms.processAccess && 'process access',
            terms.processControl && 'process control',
            terms.downloads && 'downloads',
            terms.forwarding && 'forwarding',
            terms.runAs && `as ${terms.runAs}`,
            (terms.network !== 'none' || terms.destinations.length === 0) &&
              `network: ${terms.network}`,
            `${terms.minutes} minutes`,
          ]
            .filter(Boolean)
            .join(', ')}
        </Fact>
        <Fact name="Destinations">{terms.destinations.join(', ')}</Fact>
        <Fact name="Downloads">
          {manifest.downloads?.length === 0
            ? 'None'
            : manifest.downloads?.map((download, index) => (
                <div key={index}>
                  <Mono>{download.path}</Mono>, {describeDownload(download)}
                </div>
              ))}
        </Fact>
        <Fact name="Activity">
          {activity?.recorded
            ? `${activity.events.toLocaleString()} ${activity.events === 1 ? 'event' : 'events'}`
            : `Not recorded. ${activity?.whyNot ?? ''}`}
        </Fact>
        <Fact name="Started">{formatInstant(times.started)}</Fact>
        <Fact name="Ended">
          {formatInstant(times.ended)}.{' '}
          {reason ? endReasonText[reason] : end.reason}
        </Fact>
        <Fact name="Session id">{manifest.sessionId}</Fact>
      </Facts>
    </Panel>
  );
}

function describeApproval({ approval }: Manifest): string {
  if (!approval) return 'None was needed.';
  const level = `at the ${approval.level} level`;
  return approval.approver
    ? `By ${shortName(approval.approver)}, ${level}.`
    : `None: the glass was broken, ${level}.`;
}

function describeDownload(download: Download): string {
  const { size, offset, bytes, sha256, complete } = download;
  if (complete) return `${formatBytes(size)}, SHA-256 ${sha256}`;
  return bytes === undefined
    ? `${formatBytes(size)}, of which all may have left`
    : `broke off at ${formatBytes(offset + bytes)} of ${formatBytes(size)}`;
}
