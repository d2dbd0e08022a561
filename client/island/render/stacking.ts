/** A rectangle on the screen, with `x` and `y` at its middle. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Moves `box` down just far enough that it covers none of `others`. */
export function stackUnder(others: readonly Box[], box: Box): Box {
  let { y } = box;
  for (const other of [...others].sort((a, b) => a.y - b.y)) {
    const clearance = (box.height + other.height) / 2;
    const isBeside = Math.abs(box.x - other.x) >= (box.width + other.width) / 2;
    if (!isBeside && Math.abs(y - other.y) < clearance) y = other.y + clearance;
  }
  return { ...box, y };
}
