import { MAP_SIZE } from '../../../shared/island/terrain.ts';
import { lengthOf } from '../../../shared/math/length.ts';

/** What to add to a tile's number for each tile within a range of it, nearest first. */
export function offsetsWithin(range: number): number[] {
  const reach = Math.floor(range);
  const found: { offset: number; distance: number }[] = [];
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) {
      if (lengthOf(dx, dy) <= range) found.push({ offset: dy * MAP_SIZE + dx, distance: lengthOf(dx, dy) });
    }
  }
  return found.sort((a, b) => a.distance - b.distance || a.offset - b.offset).map(({ offset }) => offset);
}
