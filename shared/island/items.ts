import type { ItemKind } from './content.ts';

interface Timers {
  restingUntil: number;
  invincibleUntil: number;
}

/** For how many more ticks a player has an item's effect. A potion's is over at once. */
export function effectTicksLeft(player: Timers, item: ItemKind, tick: number): number {
  const lastTick = { potion: 0, bed: player.restingUntil, clock: player.invincibleUntil - 1 }[item];
  return Math.max(0, lastTick - tick);
}
