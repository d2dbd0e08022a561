import type { Game } from '../define-game/game-api.ts';
import { arcade } from './arcade/index.ts';
import { island } from './island/index.ts';

/** The games that `tidekeep serve` hosts. */
export const games: Game[] = [island, arcade];
