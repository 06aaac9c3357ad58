import {
  activityMarker,
  BreakglassError,
  manifestSchema,
  messageOf,
  readActivityEvent,
  type ActivityEvent,
  type Segment,
} from '@tower/plugin-breakglass-common/internal';
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { StoredObject } from '../bucket/Bucket';
import type { Documents } from '../bucket/Documents';
import type { Recorder, SealedRecording } from './Recorder';

type Source = SealedRecording & { manifest: StoredObject };

/** Reads a sealed recording's activity. The manifest says which segments have any, and what each must hash to. */
export class ActivityReader {
  constructor(
    private readonly deps: { recorder: Recorder; documents: Documents },
  ) {}

  /** In order, from the event with this number on. */
  async *events(source: Source, first = 0): AsyncGenerator<ActivityEvent> {
    const { recording } = manifestSchema.parse(
      JSON.parse(await this.deps.documents.get(source.manifest.sha256)),
    );
    let skip = first;
    for (const segment of recording.segments) {
      const { events = 0 } = segment;
      if (events > skip) yield* (await this.read(source, segment)).slice(skip);
      skip = Math.max(0, skip - events);
    }
  }

  private async read(
    source: Source,
    { offset, bytes, sha256 }: Segment,
  ): Promise<ActivityEvent[]> {
    const range = { start: offset, end: offset + bytes - 1 };
    const content = await buffer(
      await this.deps.recorder.read(source, range),
    ).catch(error => {
      throw new BreakglassError(
        'store-unavailable',
        `The recording store did not give the recording: ${messageOf(error)}.`,
      );
    });
    if (createHash('sha256').update(content).digest('hex') !== sha256)
      throw new BreakglassError(
        'store-unavailable',
        'What the recording store gave does not match the manifest. Tell an admin.',
      );
    return content
      .toString()
      .split('\n')
      .filter(line => line.includes(activityMarker))
      .map(line => {
        const [seconds, , text] = JSON.parse(line);
        return readActivityEvent(seconds, text);
      });
  }
}
