import type { EnemyKind, ObstacleKind } from './content.ts';

export interface Level {
  name: string;
  /** The upper-left quarter of the field. The other three mirror it. */
  obstacles: [kind: ObstacleKind, x: number, y: number][];
  /** For each enemy, how many seconds into the level it is announced. */
  enemies: Record<EnemyKind, number[]>;
}

export const levels: readonly Level[] = [
  {
    name: 'Open Water',
    obstacles: [['SQUARE', 225, 175]],
    enemies: { BOUNCER: [0, 0, 0, 8, 16, 32, 48], GHOST: [24, 40], TRACKER: [] },
  },
  {
    name: 'Ghost Reef',
    obstacles: [
      ['LARGE', 300, 130],
      ['SQUARE', 120, 280],
    ],
    enemies: { BOUNCER: [0, 0, 10, 26, 42], GHOST: [0, 0, 5, 18, 34, 50], TRACKER: [38] },
  },
  {
    name: 'The Hunt',
    obstacles: [
      ['NARROW', 200, 200],
      ['SQUARE', 390, 110],
    ],
    enemies: { BOUNCER: [0, 0, 0, 12, 28, 44], GHOST: [6, 22, 50], TRACKER: [0, 17, 36] },
  },
  {
    name: 'The Narrows',
    obstacles: [
      ['NARROW', 330, 0],
      ['NARROW', 330, 220],
      ['LARGE', 130, 130],
    ],
    enemies: { BOUNCER: [0, 0, 0, 7, 19, 31, 47], GHOST: [0, 0, 13, 37, 52], TRACKER: [3, 25, 42] },
  },
  {
    name: 'Maelstrom',
    obstacles: [
      ['SQUARE', 130, 110],
      ['LARGE', 310, 220],
    ],
    enemies: {
      BOUNCER: [0, 0, 0, 0, 8, 16, 28, 40, 48, 52],
      GHOST: [0, 0, 12, 32, 50],
      TRACKER: [0, 4, 22, 44],
    },
  },
];
