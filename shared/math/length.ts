/** Not `Math.hypot`, whose last bit may differ between engines. */
export const lengthOf = (dx: number, dy: number): number => Math.sqrt(dx * dx + dy * dy);
