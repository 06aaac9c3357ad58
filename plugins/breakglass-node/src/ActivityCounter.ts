import { activityMarker } from '@tower/plugin-breakglass-common/internal';

const marker = Buffer.from(activityMarker);

/** Counts the activity events of a cast as it streams past, cut anywhere. */
export class ActivityCounter {
  count = 0;
  private tail = Buffer.alloc(0);

  push(chunk: Buffer): void {
    const text = Buffer.concat([this.tail, chunk]);
    let at = text.indexOf(marker);
    for (; at >= 0; at = text.indexOf(marker, at + 1)) this.count++;
    this.tail = text.subarray(1 - marker.length);
  }
}
