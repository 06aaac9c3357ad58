import {
  completesDownload,
  readActivityEvent,
  type Download,
} from '@tower/plugin-breakglass-common/internal';
import { readRecord } from '../cluster/channel';
import type { Entry } from './entries';

/** Gathers the manifest's downloads from a journal's entries. */
export class DownloadList {
  private readonly byStream = new Map<number, Download>();

  get items(): Download[] {
    return [...this.byStream.values()];
  }

  note(entry: Entry): void {
    const record = entry.kind === 's' ? readRecord(entry.data) : undefined;
    if (record?.kind !== 'event') return;
    const event = readActivityEvent(0, record.json);
    if (event.kind !== 'download' || !event.allowed) return;
    const { path = '', resolved, size = 0, offset = 0, sha256 } = event;
    // Its `close` takes the place of its `open`.
    this.byStream.set(record.stream, {
      path,
      resolved,
      size,
      offset,
      bytes: event.bytesOut,
      sha256,
      complete: completesDownload(event),
    });
  }
}
