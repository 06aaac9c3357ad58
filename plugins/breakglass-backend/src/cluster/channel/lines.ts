// The outer framing: `~<address> <base64>\n`. See docs/contributing/supervisor.md.

const MAX_LINE = 4096;
const BYTES_PER_LINE = 3000;

export function encodeLines(address: string, data: Buffer): string[] {
  const lines: string[] = [];
  for (let at = 0; at < data.length; at += BYTES_PER_LINE) {
    lines.push(
      `~${address} ${data.toString('base64', at, at + BYTES_PER_LINE)}\n`,
    );
  }
  return lines;
}

/** Picks one address's bytes out of a stream that may start mid-line, and that others share. */
export class LineParser {
  private readonly prefix: string;
  private partial = '';

  constructor(address: string) {
    this.prefix = `~${address} `;
  }

  feed(chunk: Buffer): Buffer {
    const pieces = (this.partial + chunk.toString('latin1')).split('\n');
    this.partial = lineWithin(pieces.pop() ?? '');
    const payloads = pieces
      .map(lineWithin)
      .filter(line => line.startsWith(this.prefix))
      .map(line => line.slice(this.prefix.length));
    // Into one buffer: in a flood, each further copy brings the portal's next full collection closer.
    const decoded = Buffer.allocUnsafe(
      payloads.reduce((sum, each) => sum + Math.ceil(each.length * 0.75), 0),
    );
    let length = 0;
    for (const each of payloads)
      length += decoded.write(each, length, 'base64');
    return decoded.subarray(0, length);
  }
}

/** A `~` always starts afresh, and a line that is too long is nothing. */
function lineWithin(text: string): string {
  const start = text.lastIndexOf('~');
  return start < 0 || text.length - start >= MAX_LINE ? '' : text.slice(start);
}
