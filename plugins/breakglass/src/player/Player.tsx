import { Button } from '@backstage/ui';
import type { Manifest } from '@tower/plugin-breakglass-common/internal';
import { useCallback, useEffect, useRef, useState } from 'react';
import { Aside, Surface } from '../display/layout';
import { Notice } from '../display/Notice';
import { formatDuration } from '../display/time';
import { LinkDialog } from '../terminal/LinkDialog';
import { Controls } from './Controls';
import { Moments } from './Moments';
import { mountPlayer, type MountedPlayer } from './mountPlayer';
import { initialPlayback, type SegmentSource } from './Playback';
import styles from './player.module.css';

interface PlayerProps {
  manifest: Manifest;
  source: SegmentSource;
  /** Waits at this second, in place of playing from the start. */
  startAt?: number;
  /** The text of a line to show at that second. */
  line?: string;
  onFinished(): void;
}

export function Player({
  manifest,
  source,
  startAt,
  line,
  onFinished,
}: PlayerProps) {
  const element = useRef<HTMLDivElement>(null);
  const [player, setPlayer] = useState<MountedPlayer>();
  const playback = player?.playback;
  const [state, setState] = useState(initialPlayback);
  const [link, setLink] = useState<URL>();
  // The list goes below a player that needs the room. It only grows, so the page does not jump back and forth.
  const [width, setWidth] = useState(704);
  const { position, seeking, problem, rebuiltFrom } = state;

  useEffect(() => {
    const mounted = mountPlayer(element.current!, source, {
      onState: setState,
      onLink: setLink,
      onWidth: needed => setWidth(last => Math.max(last, needed)),
    });
    setPlayer(mounted);
    // A review counts from this fetch, wherever the playing starts. A failure shows when its turn comes.
    source.part(0).catch(() => {});
    if (startAt === undefined) mounted.playback.play();
    else mounted.jump(startAt, line);
    return mounted.dispose;
  }, [source, startAt, line]);

  const finished = position >= source.duration && !seeking && !problem;
  useEffect(() => {
    if (finished) onFinished();
  }, [finished, onFinished]);

  const jump = useCallback(
    (seconds: number) => player?.jump(seconds),
    [player],
  );

  return (
    <div className={styles.stage}>
      <div
        className={styles.player}
        style={{ flexBasis: width }}
        role="region"
        aria-label="Player"
        aria-busy={seeking}
      >
        <div ref={element} className={styles.screen} />
        <Surface className={styles.below}>
          <Controls
            playback={playback}
            state={state}
            length={source.duration}
          />
          {rebuiltFrom !== undefined && (
            <Aside>
              This screen was rebuilt from {formatDuration(rebuiltFrom)}, not
              from the start. Anything printed before that is missing from it.
            </Aside>
          )}
          {problem && (
            <Notice
              status="danger"
              title="This part cannot be played"
              action={
                <Button
                  variant="secondary"
                  onPress={() => playback?.seek(position)}
                >
                  Try again
                </Button>
              }
            >
              {problem}
            </Notice>
          )}
        </Surface>
      </div>
      <Moments
        manifest={manifest}
        source={source}
        position={position}
        onJump={jump}
      />
      <LinkDialog url={link} onClose={() => setLink(undefined)} />
    </div>
  );
}
