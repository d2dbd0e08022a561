import type { ArcadePreview, ArcadeSummary } from '../../../shared/arcade/card.ts';
import { secondsLeft, type World } from './world.ts';

/** As many as fit in about a kilobyte. */
const PREVIEW_OBJECTS = 36;

export const summary = (world: World): ArcadeSummary => ({
  level: world.level,
  secondsLeft: secondsLeft(world),
  difficulty: world.difficulty,
  phase: world.phase,
  players: world.players.map(({ name, skin, coins, score, x, y }) => ({ name, skin, coins, score, x, y })),
  counts: {
    enemies: world.enemies.length,
    obstacles: world.obstacles.length,
    powerUps: world.powerUps.length,
  },
});

export function preview({ level, players, obstacles, enemies, powerUps }: World): string {
  return JSON.stringify({
    level,
    ships: players.map(({ skin, x, y, colour }) => [skin, Math.round(x), Math.round(y), colour]),
    objects: [...obstacles, ...enemies, ...powerUps]
      .slice(0, PREVIEW_OBJECTS)
      .map(({ kind, x, y }) => [kind, Math.round(x), Math.round(y)]),
  } satisfies ArcadePreview);
}
