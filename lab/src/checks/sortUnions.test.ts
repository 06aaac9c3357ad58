import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sortUnions } from './sortUnions.ts';

test('unions read the same in any order, at any depth', () => {
  const sorted = 'export const a: (A<"x" | "y"> | A<"z"> | B)[];';
  assert.equal(
    sortUnions('export const a: (B | A<"z"> | A<"y" | "x">)[];'),
    sorted,
  );
  assert.equal(sortUnions(sorted), sorted);
});

test('comments, strings and every order that matters stay as they are', () => {
  const code = `
// @public b | a
export function f(b: [B, A], a: "b | a"): void;

// (No @packageDocumentation comment for this package)
`;
  assert.equal(sortUnions(code), code);
});
