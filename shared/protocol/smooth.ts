// The fields that an object with smooth fields has beside the game's own. At a view's `tick`, a smooth field `x`
// stands for `x + x_perTick * (tick - smooth_tick)`.
export const SMOOTH_TICK = 'smooth_tick';

export const speedFieldOf = (field: string): string => `${field}_perTick`;
