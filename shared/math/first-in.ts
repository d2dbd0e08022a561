/** The lowest bit that a mask has set. `mask &= mask - 1` then takes it out. */
export const firstIn = (mask: number): number => 31 - Math.clz32(mask & -mask);
