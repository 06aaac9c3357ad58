// Each byte of output leaves about ten in short-lived buffers, which lie outside V8's heap and so never fill its young
// generation. Left alone, V8 goes through all of the portal's heap whenever they come to a tenth of it, and holds up every terminal.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Its buffers must stay well under that tenth, since a collection here makes V8 finish a full one in a single pause. */
const bytesPerCollection = 512 * 1024;

let bytes = 0;
let collect: NodeJS.GCFunction | undefined;

/** Only a context that is made while the flag is set gets the function. */
function collector(): NodeJS.GCFunction {
  if (globalThis.gc) return globalThis.gc;
  setFlagsFromString('--expose-gc');
  const gc = runInNewContext('gc');
  setFlagsFromString('--no-expose-gc');
  return gc;
}

/** Counts bytes of a recording that have been handled, and now and then collects the young generation alone. */
export function noteHandled(count: number): void {
  bytes += count;
  if (bytes < bytesPerCollection) return;
  bytes = 0;
  (collect ??= collector())({ type: 'minor' });
}
