import { Flex, RadioGroup, SearchField, Text } from '@backstage/ui';
import type { TargetPod } from '@tower/plugin-breakglass-common/internal';
import { useEffect, useRef, useState } from 'react';
import { Aside } from '../display/layout';
import { Pill } from '../display/Pill';
import { formatMoment } from '../display/time';
import { workloadOf } from '../sessions/successor';
import styles from './request.module.css';
import { TileGrid } from './Tiles';

/** Up to this many need no filter. */
const few = 4;
const mostPerWorkload = 24;

interface PodPickerProps {
  pods: TargetPod[];
  chosen?: TargetPod;
  onChange(pod: TargetPod): void;
}

/** The pods by workload, in a box that does not grow with their number. */
export function PodPicker({ pods, chosen, onChange }: PodPickerProps) {
  const [filter, setFilter] = useState('');
  const box = useRef<HTMLDivElement>(null);
  const words = filter.toLocaleLowerCase('en-US').split(/\s+/);
  const matches = (pod: TargetPod) => {
    const text =
      `${pod.name} ${pod.status} ${workloadOf(pod) ?? ''}`.toLocaleLowerCase(
        'en-US',
      );
    return words.every(word => text.includes(word));
  };
  // The chosen one stays, so that no filter hides what would be sent.
  const shown = pods.filter(pod => pod === chosen || matches(pod));
  const headingOf = (pod: TargetPod) => workloadOf(pod) ?? 'No workload';

  const areMany = pods.length > few || filter !== '';
  useEffect(() => {
    if (!filter) revealChoice(box.current!);
  }, [chosen?.name, filter]);

  return (
    <Flex direction="column" gap="2">
      {areMany && (
        <SearchField
          label={`Find one of ${pods.length} pods`}
          placeholder="Name, workload or status"
          value={filter}
          onChange={setFilter}
          // Without this, Enter would send the request.
          onSubmit={() => {}}
        />
      )}
      <RadioGroup
        label="Pod"
        description={areMany && chosen ? `Chosen: ${chosen.name}` : undefined}
        value={chosen?.name ?? null}
        onChange={name => onChange(pods.find(pod => pod.name === name)!)}
      >
        <div ref={box} className={styles.pods} data-many={areMany}>
          {[...new Set(shown.map(headingOf))].sort().map(heading => (
            <Workload
              key={heading}
              heading={heading}
              pods={shown.filter(pod => headingOf(pod) === heading)}
              chosen={chosen}
            />
          ))}
        </div>
      </RadioGroup>
      {!pods.some(matches) && <Aside>No pod matches.</Aside>}
    </Flex>
  );
}

function Workload({
  heading,
  pods,
  chosen,
}: { heading: string } & Pick<PodPickerProps, 'pods' | 'chosen'>) {
  // Those in trouble are the likeliest to be wanted.
  const wanted = [...pods]
    .sort((a, b) => Number(a.ready) - Number(b.ready))
    .slice(0, mostPerWorkload);
  const listed = pods.filter(pod => pod === chosen || wanted.includes(pod));
  return (
    <Flex role="group" aria-label={heading} direction="column" gap="2">
      <Text variant="body-small" weight="bold">
        {heading}
      </Text>
      <TileGrid
        tiles={listed.map(pod => ({
          value: pod.name,
          title: pod.name,
          badge: (
            <Pill tone={pod.ready ? 'success' : 'warning'}>{pod.status}</Pill>
          ),
          detail: describeHealth(pod),
          isDisabled: pod.status === 'Terminating',
        }))}
      />
      {listed.length < pods.length && (
        <Aside>
          And {pods.length - listed.length} more. Find one by its name or
          status.
        </Aside>
      )}
    </Flex>
  );
}

/** Scrolls the box alone. `scrollIntoView` would move the page too. */
function revealChoice(box: HTMLElement): void {
  const tile = box.querySelector<HTMLElement>('[data-selected]');
  if (!tile) return;
  const top = tile.offsetTop - box.scrollTop;
  if (top < 0 || top + tile.offsetHeight > box.clientHeight)
    box.scrollTop = tile.offsetTop - (box.clientHeight - tile.offsetHeight) / 2;
}

function describeHealth({ ready, restarts, lastExit }: TargetPod): string {
  const health = `${ready ? 'Ready' : 'Not ready'}, ${restarts} ${restarts === 1 ? 'restart' : 'restarts'}.`;
  if (!lastExit) return health;
  const when = lastExit.at ? `, ${formatMoment(lastExit.at)}` : '';
  return `${health} Last exit of ${lastExit.container}: ${lastExit.reason} (code ${lastExit.code})${when}.`;
}
