import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tabulate, untabulate } from '../../server/storage/tables.ts';

const many = (make) => Array.from({ length: 40 }, (_, index) => make(index));

test('a long list of like objects becomes a table, whatever the order of their fields', () => {
  const world = { tick: 1, crabs: many((x) => (x % 2 ? { x, y: -x } : { y: -x, x })) };
  const [tree, tables] = tabulate({ world });
  expect(tree).toEqual({ world: { tick: 1, crabs: null } });
  expect(tables).toEqual([
    [
      ['world', 'crabs'],
      ['y', 'x'],
      [many((x) => -x), many((x) => x)],
    ],
  ]);
  expect(untabulate([tree, tables])).toEqual({ world });
  expect(world.crabs).toHaveLength(40);
});

test('any list comes back as it was, also with one row unlike the rest', () => {
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.record({ a: fc.nat(), b: fc.nat(), c: fc.nat() }, { requiredKeys: [] }),
  );
  const property = fc.property(odd, fc.nat(39), (row, at) => {
    const tree = { deep: { list: many((a) => (a === at ? row : { a, b: [a] })) }, empty: many(() => ({})) };
    expect(untabulate(structuredClone(tabulate(tree)))).toEqual(tree);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['a path through a prototype', [['__proto__', 'list'], ['a'], [[1]]]],
  ['a field named __proto__', [['list'], ['__proto__'], [[{ a: 1 }]]]],
  ['a path to nothing', [['constructor', 'prototype'], ['a'], [[1]]]],
  ['a place that is taken', [['tick'], ['a'], [[1]]]],
  ['columns of two lengths', [['list'], ['a', 'b'], [[1, 2], [1]]]],
  ['more fields than columns', [['list'], ['a', 'b'], [[1]]]],
])('a table with %s is refused', (_fault, table) => {
  expect(() => untabulate([{ tick: 1, list: null }, [table]])).toThrow(
    expect.objectContaining({ code: 'save_invalid' }),
  );
});
