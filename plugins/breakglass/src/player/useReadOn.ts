import { useState } from 'react';
import useMount from 'react-use/esm/useMount';
import useMountedState from 'react-use/esm/useMountedState';
import { useAttempt } from '../api/useAttempt';
import type { Part } from './parseSegment';
import type { SegmentSource } from './Playback';

/** About 8 MB, so that opening a list does not fetch all of a large recording. */
const segmentsAtOnce = 32;

/** Something from each of these segments, read from the first, a stretch at a time. */
export function useReadOn<Item>(
  source: SegmentSource,
  pick: (part: Part) => Item[],
  segments = source.starts.map((_, index) => index),
) {
  const isMounted = useMountedState();
  const attempt = useAttempt();
  const [read, setRead] = useState({ next: 0, items: [] as Item[] });

  const readOn = async () => {
    let { next, items } = read;
    const until = Math.min(next + segmentsAtOnce, segments.length);
    try {
      for (; next < until && isMounted(); next++)
        items = items.concat(pick(await source.part(segments[next])));
    } finally {
      setRead({ next, items });
    }
  };
  useMount(() => void attempt.run(readOn));

  return {
    items: read.items,
    /** Undefined once all of them have been read. */
    readUntil:
      read.next < segments.length
        ? source.starts[segments[read.next]]
        : undefined,
    attempt,
    readOn,
  };
}
