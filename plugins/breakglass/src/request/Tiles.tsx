import { Radio, RadioGroup } from '@backstage/ui';
import type { ReactNode } from 'react';
import styles from './request.module.css';

interface Tile<T> {
  value: T;
  title: string;
  badge?: ReactNode;
  detail: string;
  isDisabled?: boolean;
}

interface TilesProps<T> {
  label: string;
  /** For a group whose panel's title already names it. */
  hideLabel?: boolean;
  size?: 'small';
  tiles: Tile<T>[];
  value: T | undefined;
  onChange(value: T): void;
}

/** A radio group whose options have room to explain themselves. */
export function Tiles<T extends string>({
  label,
  hideLabel,
  size,
  tiles,
  value,
  onChange,
}: TilesProps<T>) {
  return (
    <RadioGroup
      {...(hideLabel ? { 'aria-label': label } : { label })}
      value={value ?? null}
      onChange={chosen => onChange(chosen as T)}
    >
      <TileGrid tiles={tiles} size={size} />
    </RadioGroup>
  );
}

/** Some or all of the options of a `RadioGroup`. */
export function TileGrid({
  tiles,
  size,
}: Pick<TilesProps<string>, 'tiles' | 'size'>) {
  return (
    <div className={styles.tiles} data-size={size}>
      {tiles.map(tile => (
        <Radio
          key={tile.value}
          value={tile.value}
          isDisabled={tile.isDisabled}
          className={styles.tile}
        >
          <span className={styles.tileText}>
            <span className={styles.tileTitle}>
              {tile.title} {tile.badge}
            </span>{' '}
            <span className={styles.tileDetail}>{tile.detail}</span>
          </span>
        </Radio>
      ))}
    </div>
  );
}
