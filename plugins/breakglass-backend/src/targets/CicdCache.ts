import {
  ANNOTATION_LOCATION,
  ANNOTATION_SOURCE_LOCATION,
  type Entity,
} from '@backstage/catalog-model';
import { LRUCache } from 'lru-cache';
import { minutes, seconds, type Clock } from '../clock';
import type { Cicd } from './cicd';
import type { CicdReader } from './CicdReader';
import { ReadCache } from './ReadCache';

const keepMs = 2 * minutes;
const keepFailureMs = 30 * seconds;

/** Spares the source host, whose quota of calls the whole portal shares. */
export class CicdCache {
  private readonly files: ReadCache<Cicd>;
  private readonly lastFailures = new LRUCache<string, string>({ max: 1000 });

  constructor(
    private readonly reader: Pick<CicdReader, 'read'>,
    clock: Clock,
  ) {
    this.files = new ReadCache({
      clock,
      keepMs: (cicd, key) => this.timeToKeep(cicd, key),
      maxSize: 50_000,
      sizeOf: cicd => ('tiers' in cicd ? [...cicd.tiers].flat(2).length : 1),
    });
  }

  /** For what is only displayed. */
  recent(entity: Entity): Promise<Cicd> {
    return this.files.recent(keyOf(entity), () => this.reader.read(entity));
  }

  fresh(entity: Entity): Promise<Cicd> {
    return this.files.fresh(keyOf(entity), () => this.reader.read(entity));
  }

  /** One failure may be a blip, and would show Ground as Flight. One that repeats must not cost a read at every poll. */
  private timeToKeep(cicd: Cicd, key: string): number {
    const failure = 'unreadable' in cicd ? cicd.unreadable : undefined;
    const last = this.lastFailures.get(key);
    this.lastFailures.set(key, failure);
    if (failure === undefined) return keepMs;
    return failure === last ? keepFailureMs : 0;
  }
}

/** All that the reader takes from an entity. */
function keyOf({ metadata: { annotations = {} } }: Entity): string {
  return JSON.stringify([
    annotations[ANNOTATION_SOURCE_LOCATION],
    annotations[ANNOTATION_LOCATION],
  ]);
}
