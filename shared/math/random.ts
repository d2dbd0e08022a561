/** Anything that holds a generator's state. A world keeps it as a field, so that it is saved. */
export interface Seeded {
  rng: number;
}

/** The next number in [0, 1), by mulberry32. */
export function random(source: Seeded): number {
  source.rng = (source.rng + 0x6d2b79f5) | 0;
  let bits = Math.imul(source.rng ^ (source.rng >>> 15), source.rng | 1);
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
  return ((bits ^ (bits >>> 14)) >>> 0) / 0x1_0000_0000;
}

/** A whole number from `min` to `max`, both included. */
export const randomInt = (source: Seeded, min: number, max: number): number =>
  min + Math.floor(random(source) * (max - min + 1));

export function pick<Item>(source: Seeded, items: readonly Item[]): Item {
  const item = items[randomInt(source, 0, items.length - 1)];
  if (item === undefined) throw new RangeError('There is nothing to pick from');
  return item;
}
