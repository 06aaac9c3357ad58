import { Writable } from 'node:stream';
import { EscapeFilter } from './EscapeFilter';

/** Where a pod's output goes. A pipe or a file gets it exactly, and a terminal only what draws. */
export function outputStream(to: NodeJS.WriteStream): Writable {
  if (!to.isTTY) return to;
  const filter = new EscapeFilter();
  let mayHaveModes = false;
  process.on('exit', () => mayHaveModes && to.write(filter.restoration));
  return new Writable({
    write(bytes: Buffer, _encoding, done) {
      // Nobody reads the answer to a query, and the terminal is not raw.
      const text = filter.filter(bytes, true).replaceAll('\x1bD', '\n');
      mayHaveModes ||= text.includes('\x1b') || text.includes('\x0e');
      to.write(text, done);
    },
  });
}
