import {
  describeActivity,
  programOf,
  type ActivityEvent,
  type ActivitySummary,
  type Tally,
} from '@tower/plugin-breakglass-common/internal';

const mostItems = 100;

type List = Exclude<keyof ActivitySummary, 'events'>;

const isTransfer = ({ kind }: ActivityEvent) =>
  kind === 'download' || kind === 'forward';

function classify(event: ActivityEvent): [List, text: string] {
  if (!event.allowed) return ['refusals', describeActivity(event)];
  if (event.kind === 'exec') return ['programs', programOf(event)];
  if (isTransfer(event)) return ['transfers', describeActivity(event)];
  if (event.kind !== 'connect') return ['asApp', describeActivity(event)];
  const { destination, protocol } = event;
  return ['destinations', [destination, protocol].filter(Boolean).join('/')];
}

export async function summarizeActivity(
  events: AsyncIterable<ActivityEvent>,
): Promise<ActivitySummary> {
  const newList = () => new Map<string, Tally['items'][number]>();
  const lists = {
    programs: newList(),
    destinations: newList(),
    asApp: newList(),
    transfers: newList(),
    refusals: newList(),
  };
  let count = 0;
  for await (const event of events) {
    count++;
    if (isTransfer(event) && event.call === 'close') continue;
    const [list, text] = classify(event);
    const item = lists[list].get(text) ?? {
      text,
      count: 0,
      seconds: event.seconds,
    };
    item.count++;
    lists[list].set(text, item);
  }
  const tally = (list: List): Tally => ({
    items: [...lists[list].values()].slice(0, mostItems),
    more: Math.max(0, lists[list].size - mostItems),
  });
  return {
    events: count,
    programs: tally('programs'),
    destinations: tally('destinations'),
    asApp: tally('asApp'),
    transfers: tally('transfers'),
    refusals: tally('refusals'),
  };
}
