import { useMemo, useState } from 'react';
import useMount from 'react-use/esm/useMount';
import useMountedState from 'react-use/esm/useMountedState';
import { useAttempt } from '../api/useAttempt';
import type { Keystroke } from './parseSegment';
import type { Reel } from './Playback';
import { typedLines } from './typedLines';

/** About 8 MB, so that opening the list does not fetch all of a large recording. */
const segmentsAtOnce = 32;

/** The keys in a recording, read from its start, a stretch at a time. */
export function useKeystrokes(reel: Reel) {
  const isMounted = useMountedState();
  const attempt = useAttempt();
  const [read, setRead] = useState({ next: 0, keys: [] as Keystroke[] });

  const readOn = async () => {
    let { next, keys } = read;
    const until = Math.min(next + segmentsAtOnce, reel.starts.length);
    try {
      for (; next < until && isMounted(); next++)
        keys = keys.concat((await reel.part(next)).keystrokes);
    } finally {
      setRead({ next, keys });
    }
  };
  useMount(() => void attempt.run(readOn));

  return {
    lines: useMemo(() => typedLines(read.keys), [read.keys]),
    /** Undefined once the whole recording has been read. */
    readUntil: reel.starts.at(read.next),
    attempt,
    readOn,
  };
}
