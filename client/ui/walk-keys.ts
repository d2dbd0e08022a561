/** By position on the keyboard, so that they make the same shape in every layout. */
export const walkKeys = {
  north: ['KeyW', 'ArrowUp'],
  west: ['KeyA', 'ArrowLeft'],
  south: ['KeyS', 'ArrowDown'],
  east: ['KeyD', 'ArrowRight'],
};
