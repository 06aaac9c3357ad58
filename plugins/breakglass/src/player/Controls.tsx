import { ButtonIcon, Select, Switch, Text } from '@backstage/ui';
import { RiPauseFill, RiPlayFill } from '@remixicon/react';
import { formatDuration } from '../display/time';
import type { Playback, PlaybackState } from './Playback';
import styles from './player.module.css';

const speeds = [0.5, 1, 2, 4, 8];

export function Controls({
  playback,
  state: { position, playing, speed, skipIdle },
  length,
}: {
  playback?: Playback;
  state: PlaybackState;
  length: number;
}) {
  const time = `${formatDuration(position)} / ${formatDuration(length)}`;
  // Whole steps, so that the slider's last one is the very end.
  const steps = Math.max(Math.ceil(length), 100);
  // Short of the end it must not rest there, or nothing could move it on to the last output.
  const step =
    position < length
      ? Math.min(Math.round((position / length) * steps), steps - 1)
      : steps;
  return (
    <div className={styles.controls}>
      <ButtonIcon
        aria-label={playing ? 'Pause' : 'Play'}
        icon={playing ? <RiPauseFill /> : <RiPlayFill />}
        onPress={() => (playing ? playback?.pause() : playback?.play())}
      />
      {/* Backstage's Slider cannot be told to read its value out as a time. */}
      <input
        type="range"
        className={styles.position}
        aria-label="Position"
        aria-valuetext={time}
        max={steps}
        value={step}
        onChange={event =>
          playback?.seek((event.target.valueAsNumber / steps) * length)
        }
      />
      <Text variant="body-small" className={styles.time}>
        {time}
      </Text>
      <Select
        aria-label="Speed"
        className={styles.speed}
        value={String(speed)}
        onChange={key => playback?.configure({ speed: Number(key) })}
        options={speeds.map(each => ({ id: String(each), label: `${each}×` }))}
      />
      <Switch
        label="Skip idle time"
        isSelected={skipIdle}
        onChange={on => playback?.configure({ skipIdle: on })}
      />
    </div>
  );
}
