import { phaseAt, readClock } from '../../../shared/island/clock.ts';
import { isWall } from '../../../shared/island/content.ts';
import { encodePreview } from '../../../shared/island/preview.ts';
import type { Summary } from '../../../shared/protocol/http.ts';
import type { World } from './world.ts';

export function summarise(world: World): Summary {
  const { day, phase, sinceDawnMs, segment } = readClock(world.clock, world.tick);
  return {
    day,
    phase,
    dayMs: sinceDawnMs,
    offsetMs: world.clock.offsetMs,
    clockSegment: segment,
    crystal: { ...world.crystal },
    players: world.players.map(({ name, gold, wood, stone, health, weapon }) => ({
      name,
      gold,
      wood,
      stone,
      health,
      weapon,
    })),
    counts: {
      obstacles: world.obstacles.length,
      structures: world.structures.length,
      enemies: world.enemies.length,
    },
    difficulty: world.difficulty,
    outcome: world.outcome,
  };
}

export const previewOf = (world: World): string =>
  encodePreview(world.size, phaseAt(world.clock, world.tick) === 'night', {
    nature: world.obstacles,
    wall: world.structures.filter(({ kind }) => isWall(kind)),
    building: world.structures.filter(({ kind }) => !isWall(kind)),
  });
