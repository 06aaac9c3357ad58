// ESLint's rule for this passes over imports of types.
import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import ts from 'typescript';
import { checkout, inCheckout } from '../paths.ts';

/** Answers the files along one circle, or nothing. */
function findCircle(sources) {
  const resolve = (from, { fileName }) =>
    ['', '.ts', '.tsx', '/index.ts', '/index.tsx']
      .map(ending => join(dirname(from), fileName) + ending)
      .find(file => fileName.startsWith('.') && sources.has(file)) ?? [];
  const clear = new Set();

  function visit(file, path) {
    if (path.includes(file)) return [...path.slice(path.indexOf(file)), file];
    if (clear.has(file)) return undefined;
    const { importedFiles } = ts.preProcessFile(sources.get(file));
    for (const next of importedFiles.flatMap(each => resolve(file, each))) {
      const circle = visit(next, [...path, file]);
      if (circle) return circle;
    }
    clear.add(file);
    return undefined;
  }
  return sources
    .keys()
    .map(file => visit(file, []))
    .find(Boolean);
}

test('a circle is found, also through a type or an index', () => {
  const sources = new Map([
    ['a.ts', "import { b } from './b';"],
    ['b/index.ts', "export * from './c.ts';"],
    ['b/c.ts', "import type { A } from '../a';"],
  ]);
  assert.deepEqual(findCircle(sources), [
    'a.ts',
    'b/index.ts',
    'b/c.ts',
    'a.ts',
  ]);
});

test('no file imports itself, by any way round', () => {
  const files = globSync('{plugins,packages,lab,e2e}/**/*.{ts,tsx}', {
    cwd: checkout,
    exclude: ['**/node_modules', '**/dist'],
  });
  assert.ok(files.includes('plugins/breakglass-backend/src/plugin.ts'));
  const sources = new Map(
    files.map(file => [file, readFileSync(inCheckout(file), 'utf8')]),
  );
  assert.equal(findCircle(sources)?.join(' → '), undefined);
});
