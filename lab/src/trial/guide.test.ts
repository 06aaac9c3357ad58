import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inCheckout } from '../paths.ts';
import { isFor, readGuide } from './guide.ts';
import { VARIANTS } from './variants.ts';

const guide = readGuide(readFileSync(inCheckout('docs/setup.md'), 'utf8'));

test("some variant carries out each block of the guide, but the image's push and the browser's sign-in", () => {
  const left = guide.filter(
    block => !VARIANTS.some(variant => isFor(variant, block)),
  );
  assert.deepEqual(
    [...new Set(left.map(({ heading }) => heading))],
    ['2. The debug image', '6. Further clusters and namespaces'],
  );
});

test('every variant has one session', () => {
  for (const variant of VARIANTS) {
    const sessions = guide.filter(
      block => isFor(variant, block) && block.marks.includes('session'),
    );
    assert.equal(sessions.length, 1);
  }
});

test('a verified session takes at most six commands after the packages, the image and the store, and a further cluster two', () => {
  const commandsUnder = pattern =>
    guide
      .filter(({ heading }) => pattern.test(heading))
      .flatMap(({ code }) =>
        code
          .replaceAll('\\\n', '')
          .trim()
          .split(/\n|&&|;|\|/),
      );
  const first = commandsUnder(/^[45]\./);
  assert.match(first.at(-1), /breakglass verify/);
  assert.ok(first.length <= 6, first.join('\n'));
  assert.equal(
    commandsUnder(/^6\./).filter(command => command.includes('$CLUSTER'))
      .length,
    2,
  );
});

test('a block with a misspelt mark is refused', () => {
  assert.throws(() => readGuide('```sh onlin\nls\n```'), /says 'onlin'/);
  assert.deepEqual(readGuide('```sh online\nls\n```')[0].marks, ['online']);
});
