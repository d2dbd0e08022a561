// A mask names some of a row's cells, with one bit for each.

/** So that a mask is a small integer. */
export const MASKED_CELLS = 30;

/** The first cell that a mask names. `mask &= mask - 1` then takes it out. */
export const firstIn = (mask: number): number => 31 - Math.clz32(mask & -mask);
