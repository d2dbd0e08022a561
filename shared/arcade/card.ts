// What a save's card shows.
import type { Difficulty, EnemyKind, ObstacleKind, Phase, PowerUpKind, Skin } from './content.ts';

export type ArcadeSummary = {
  level: number;
  secondsLeft: number;
  difficulty: Difficulty;
  phase: Phase;
  players: { name: string; skin: Skin; coins: number; score: number; x: number; y: number }[];
  counts: { enemies: number; obstacles: number; powerUps: number };
};

/** A preview is this, as JSON. */
export interface ArcadePreview {
  level: number;
  ships: [skin: Skin, x: number, y: number, colour: number][];
  objects: [kind: EnemyKind | ObstacleKind | PowerUpKind, x: number, y: number][];
}
