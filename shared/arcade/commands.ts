import { z } from 'zod';
import { COLOURS, difficulties, type EnemyKind, kindsOf, type PowerUpKind, skins } from './content.ts';
import type { Point } from './movement.ts';

/** Only the direction counts. Keys give -1, 0 or 1, and a thumb the steps between. */
export const axis = z.int().min(-4).max(4);
export const sequence = z.int().min(0).max(0xffff);
export const colour = z
  .int()
  .min(0)
  .max(COLOURS - 1);
export const skin = z.enum(skins);
export const difficulty = z.enum(kindsOf(difficulties));

export const commands = {
  /** Held until the next. The view gives `sequence` back, which tells a page what is left to predict. */
  move: z.strictObject({ x: axis, y: axis, sequence: sequence.default(0) }),
  /** No two ships have the same colour. */
  paint: z.strictObject({ colour }),
  /** Buys the skin first, if the player does not own it. */
  wear: z.strictObject({ skin }),
  ready: z.strictObject({ ready: z.boolean() }),
  /** Plays a lost level again, or a won game from its start. */
  retry: z.strictObject({ difficulty: difficulty.optional() }),
};

export type ArcadeCommands = typeof commands;

export type ArcadeEvent = Point &
  (
    | { type: 'collected'; player: string; kind: PowerUpKind }
    | { type: 'destroyed'; player: string; kind: EnemyKind }
    | { type: 'wrecked' | 'revived'; player: string }
  );
