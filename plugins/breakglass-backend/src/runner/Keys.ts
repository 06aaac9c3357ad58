import { createChannelKey, type ChannelKey } from '../cluster/channel';
import type { Recorder } from '../recording/Recorder';
import type { SessionKey } from '../recording/SessionKey';
import type { Lease } from './Lease';

const place = 'channel key';

export function openChannelKey(stored: string, key: SessionKey): ChannelKey {
  return JSON.parse(`${key.decrypt(place, Buffer.from(stored, 'base64'))}`);
}

/** A session's two keys, for its holder: its own, from the bucket, and the channel's, which that one encrypts. */
export class Keys {
  private key: Promise<SessionKey> | undefined;

  constructor(
    private readonly lease: Lease,
    private readonly recorder: Pick<Recorder, 'createKey' | 'readKey'>,
  ) {}

  /** Makes both. Answers the columns that keep them. */
  async create(bucket: string) {
    const [{ key, keyObject }, channelKey] = await Promise.all([
      this.recorder.createKey(this.lease.id, bucket),
      createChannelKey(),
    ]);
    this.key = Promise.resolve(key);
    const plain = Buffer.from(JSON.stringify(channelKey));
    return {
      keyObject,
      channelKey: key.encrypt(place, plain).toString('base64'),
    };
  }

  /** Kept once it is read, so that a store which goes down stops no session. */
  session(): Promise<SessionKey> {
    this.key ??= this.fetch().catch(error => {
      this.key = undefined;
      throw error;
    });
    return this.key;
  }

  /** Undefined once the shell has stopped. */
  async channel(): Promise<ChannelKey | undefined> {
    const stored = await this.lease.storedChannelKey();
    if (stored === undefined) return undefined;
    // As 0.1.0 stored it.
    if (stored.startsWith('{')) return JSON.parse(stored);
    return openChannelKey(stored, await this.session());
  }

  private async fetch(): Promise<SessionKey> {
    const { id, bucket, keyObject } = await this.lease.read();
    if (!bucket) throw new Error('The session has no recording');
    if (keyObject) return this.recorder.readKey(id, bucket, keyObject);
    // A session that 0.1.0 started has none yet.
    const created = await this.recorder.createKey(id, bucket);
    await this.lease.note({ keyObject: created.keyObject });
    return created.key;
  }
}
