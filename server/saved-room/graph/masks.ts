// A mask names some of a row's cells, with one bit for each.

/** So that a mask is a small integer. */
export const MASKED_CELLS = 30;
