import type { Game } from '../host/game-api.ts';

/** The games that `tidekeep serve` hosts. */
export const games: Game[] = [];
