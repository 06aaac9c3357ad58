import fc from 'fast-check';
import { encodeMessage, FrameParser } from './frames';
import { encodeLines, LineParser } from './lines';

const RUNS = { seed: 20261, numRuns: 40 };
const bytes = maxLength =>
  fc.uint8Array({ maxLength, size: 'max' }).map(array => Buffer.from(array));

/** The stream cut in two at each boundary, and then cut at all of them. */
function* splits(stream) {
  for (let at = 0; at <= stream.length; at++)
    yield [stream.subarray(0, at), stream.subarray(at)];
  yield [...stream].map(byte => Buffer.of(byte));
}

describe('lines', () => {
  const read = chunks => {
    const parser = new LineParser('mine');
    return Buffer.concat(chunks.map(chunk => parser.feed(chunk))).toString(
      'hex',
    );
  };

  it('yield the same bytes wherever the stream is split, amid garbage, half lines and other addresses', () => {
    const noise = fc.oneof(
      bytes(30),
      bytes(30).map(data => Buffer.from(encodeLines('other', data).join(''))),
      fc.constant(Buffer.from('~mine QUJD')),
    );
    fc.assert(
      fc.property(
        fc.array(
          fc.tuple(
            noise,
            bytes(40).filter(data => data.length > 0),
          ),
          { maxLength: 5 },
        ),
        parts => {
          const stream = Buffer.concat(
            parts.flatMap(([before, data]) => [
              before,
              Buffer.from(encodeLines('mine', data).join('')),
            ]),
          );
          const expected = Buffer.concat(
            parts.map(([, data]) => data),
          ).toString('hex');
          expect(new Set([...splits(stream)].map(read))).toEqual(
            new Set([expected]),
          );
        },
      ),
      RUNS,
    );
  });

  it('stay within one atomic write to a pipe', () => {
    const data = Buffer.alloc(20_000, 'abc');
    expect(
      Math.max(...encodeLines('o'.repeat(33), data).map(line => line.length)),
    ).toBeLessThanOrEqual(4096);
    expect(read(encodeLines('mine', data).map(line => Buffer.from(line)))).toBe(
      data.toString('hex'),
    );
  });

  it('are skipped when too long, wherever the stream is split', () => {
    const stream = Buffer.from(`~mine ${'A'.repeat(4100)}\n~mine QQ==\n`);
    expect(new Set([...splits(stream)].map(read))).toEqual(new Set(['41']));
  });
});

describe('frames', () => {
  const wire = (kind, payload) => {
    const header = Buffer.alloc(5, kind);
    header.writeUInt32BE(Buffer.byteLength(payload), 1);
    return Buffer.concat([header, Buffer.from(payload)]);
  };
  const read = chunks => {
    const parser = new FrameParser();
    return chunks.flatMap(chunk => [...parser.feed(chunk)]);
  };

  it('are the same wherever the stream is split', () => {
    const frame = fc.oneof(
      fc.tuple(fc.maxSafeNat(), bytes(40)).map(([offset, data]) => {
        const position = Buffer.from(
          offset.toString(16).padStart(16, '0'),
          'hex',
        );
        return [
          wire('o', Buffer.concat([position, data])),
          { kind: 'output', offset, data },
        ];
      }),
      fc
        .record({ offset: fc.nat(), limit: fc.nat() })
        .map(state => [
          wire('a', JSON.stringify(state)),
          { kind: 'input-ack', offset: state.offset, limit: state.limit },
        ]),
      fc
        .string({ unit: 'grapheme' })
        .map(message => [
          wire('r', JSON.stringify({ message })),
          { kind: 'refusal', message },
        ]),
      fc.constant([
        wire('p', '{"events":2}'),
        { kind: 'pong', attended: false, busy: false, events: 2 },
      ]),
    );
    fc.assert(
      fc.property(fc.array(frame, { maxLength: 5 }), frames => {
        const stream = Buffer.concat(frames.map(([encoded]) => encoded));
        const outcomes = new Set(
          [...splits(stream)].map(chunks => JSON.stringify(read(chunks))),
        );
        expect(outcomes).toEqual(
          new Set([JSON.stringify(frames.map(([, decoded]) => decoded))]),
        );
      }),
      RUNS,
    );
  });

  it.each([
    [
      'an oversized frame, at its header',
      Buffer.from('o\x00\x01\x00\x01', 'latin1'),
      /over the channel's limit/,
    ],
    ['an unknown kind', wire('?', ''), /unknown kind "\?"/],
    ['output with no offset', wire('o', 'abc'), /malformed "o" frame/],
    [
      'an unknown reason',
      wire('x', '{"reason":"bored"}'),
      /malformed "x" frame/,
    ],
    [
      'broken JSON, without quoting it',
      wire('a', 'secret'),
      /^The supervisor sent a malformed "a" frame\.$/,
    ],
  ])('refuse %s', (_name, stream, message) => {
    expect(() => read([stream])).toThrow(message);
  });

  it('refuse to encode more than the supervisor would take', () => {
    expect(() =>
      encodeMessage('hello', { greeting: 'x'.repeat(70_000) }),
    ).toThrow("over the channel's limit");
  });
});
