import {
  commandLineOf,
  programOf,
  type ActivityEvent,
} from '@tower/plugin-breakglass-common/internal';
import type { Passage } from './SearchIndex';
import { passagesOf } from './tokens';

/**
 * Each program and destination, at its first time. A sensitive session's arguments are left out, and the
 * names that it asked for. So are any session's once they have used up their room.
 */
export async function* activityPassages(
  events: AsyncIterable<ActivityEvent>,
  { sensitive, room }: { sensitive: boolean; room: number },
): AsyncGenerator<Passage> {
  const seen = new Set<string>();
  let left = sensitive ? 0 : room;
  for await (const event of events) {
    const kind = event.kind === 'exec' ? 'program' : 'destination';
    const [brief, whole] =
      kind === 'program'
        ? [programOf(event), commandLineOf(event)]
        : [event.destination, event.destination ?? event.name];
    const line = left > 0 ? whole : brief;
    if (!line || seen.has(line)) continue;
    seen.add(line);
    left -= Buffer.byteLength(line);
    for (const text of passagesOf(line))
      yield { kind, seconds: event.seconds, text };
  }
}
