import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalHash, firstDifference } from '../../server/storage/canonical.ts';

test('key order, the sign of zero and undefined fields do not count', () => {
  const [one, other] = [
    { a: 0, b: { c: 1.5, d: 'x' } },
    { b: { d: 'x', c: 1.5, e: undefined }, a: -0 },
  ];
  expect(canonicalHash(one)).toBe(canonicalHash(other));
  expect([firstDifference(one, other), firstDifference(other, one)]).toEqual([undefined, undefined]);
});

test.each([
  [{ x: 1, y: 2 }, { x: 2, y: 1 }, '.x'],
  [{ list: [1, 2] }, { list: [2, 1] }, '.list[0]'],
  [{ list: [{ hp: 1 }] }, { list: [{ hp: 1 }, { hp: 1 }] }, '.list[1]'],
  [{ x: 0.1 + 0.2 }, { x: 0.3 }, '.x'],
  [{ x: 1 }, { x: '1' }, '.x'],
  [{ x: null }, {}, '.x'],
  [{ x: [] }, { x: {} }, '.x'],
])('%j differs from %j at %s', (one, other, path) => {
  expect(canonicalHash(one)).not.toBe(canonicalHash(other));
  expect([firstDifference(one, other).path, firstDifference(other, one).path]).toEqual([path, path]);
});

test('hashes agree exactly when there is no difference', () => {
  const tree = fc.jsonValue({ maxDepth: 2 });
  const agree = (one, other) =>
    (canonicalHash(one) === canonicalHash(other)) === !firstDifference(one, other);
  fc.assert(fc.property(tree, tree, agree), { seed: 1, numRuns: 2000 });
});

test('the hash is the one that stored journals hold', () => {
  expect(
    canonicalHash({ tick: 7, names: ['é', '島'], at: { x: -1.25, big: 2 ** 40 }, over: false, none: null }),
  ).toMatchInlineSnapshot(`"55345ef0"`);
});
