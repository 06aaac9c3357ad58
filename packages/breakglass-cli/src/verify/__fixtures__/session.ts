// One sound session, for tests that change a part of it.
import { randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import {
  breakglass,
  cast,
  entries,
  manifestOf,
  pins,
  signed,
} from './evidence';

export const id = randomUUID();
export const manifest = signed('manifest.json', manifestOf(id));
export const session = { ...manifest, ...signed('recording.cast', cast) };
export const sound = entries(session);

export const zipped = (...blocks: Buffer[]) => gzipSync(Buffer.concat(blocks));
export const verify = (path: string, ...args: string[]) =>
  breakglass('verify', path, ...pins, ...args);
export const matching = (...patterns: (string | RegExp)[]) =>
  patterns.map(pattern => expect.stringMatching(pattern));
