/** @jest-environment node */
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseSegment } from './parseSegment';

const first = { offset: 0, seconds: 0, cols: 1, rows: 1 };
const read = (text, start = first) => parseSegment(Buffer.from(text), start);
const header = '{"version":2,"width":80,"height":24}\n';
const event = { kind: 'exec', pid: 7, allowed: true, argv: ['ls'] };

it('reads output, keys, resizes and activity, and skips other events', () => {
  expect(
    read(
      `${header}[0.5,"o","日本🙂"]\r\n\n[1,"i","x"]\n[1,"b","/w=="]\n[2,"r","100x30"]\n[1.5,"o","late"]\n[3,"m",""]\n${JSON.stringify([4, 'a', JSON.stringify(event)])}`,
    ),
  ).toEqual({
    size: { cols: 80, rows: 24 },
    keystrokes: [{ time: 1, keys: 'x' }],
    activity: [{ ...event, seconds: 4 }],
    frames: [
      { time: 0.5, output: '日本🙂' },
      { time: 2, size: { cols: 100, rows: 30 } },
      { time: 2, output: 'late' },
    ],
  });
});

it('takes the size of a later segment from the manifest', () => {
  expect(
    read('[9,"o","a"]\n', { offset: 99, seconds: 9, cols: 50, rows: 5 }),
  ).toMatchObject({
    size: { cols: 50, rows: 5 },
    frames: [{ time: 9, output: 'a' }],
  });
});

it.each([
  ['nothing', '', 'asciicast version 2 header'],
  ['a web page', '<html>\n', 'asciicast version 2 header'],
  ['version 1', '{"version":1,\n"stdout":[]}', 'asciicast version 1'],
  ['version 3', '{"version":3,"term":{}}\n', 'asciicast version 3'],
  ['a header with no size', '{"version":2}\n', 'terminal size'],
  ['a cut line', `${header}[1,"o","ab`, 'not an event'],
  ['a time that is no number', `${header}["1","o","a"]\n`, 'not an event'],
  ['output that is no text', `${header}[1,"o",7]\n`, 'no text'],
  ['an enormous screen', `${header}[1,"r","99999x99999"]\n`, 'terminal size'],
])('refuses %s with the cause', (_name, text, problem) => {
  expect(() => read(text)).toThrow(problem);
});

const casts = resolve(__dirname, '../../../../../shared/data/casts');

(existsSync(casts) ? describe : describe.skip)(
  "other recorders' files in ../shared/data/casts",
  () => {
    it.each([
      ['powersession-v1.json', 1],
      ['player-powerline.cast', 3],
      ['player-resizing.cast', 3],
    ])('refuses %s as version %i', (name, version) => {
      expect(() => read(readFileSync(resolve(casts, name)))).toThrow(
        `The file is asciicast version ${version}. Only version 2 can be played.`,
      );
    });
  },
);
