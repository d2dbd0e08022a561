import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tilesBetween } from '../../client/island/input/targets.ts';
import { TILE_COUNT, tileX, tileY } from '../../shared/island/terrain.ts';

const tile = fc.nat(TILE_COUNT - 1);
const apart = (a, b) => Math.abs(tileX(a) - tileX(b)) + Math.abs(tileY(a) - tileY(b));

test('a dragged wall reaches the pointer by the fewest tiles, with no diagonal gap', () => {
  const property = fc.property(tile, tile, (from, to) => {
    const line = [from, ...tilesBetween(from, to)];
    expect(line.at(-1)).toBe(to);
    expect(line.slice(1).map((each, index) => apart(each, line[index]))).toEqual(
      Array(apart(from, to)).fill(1),
    );
  });
  fc.assert(property, {
    seed: 1,
    examples: [
      [500, 500],
      [500, 505],
      [500, 860],
    ],
  });
});
