// What the page and bots work out from a view, by the same rules as the server.
import { levelOf, type Purse, type StructureKind, structureTypes } from './content.ts';
import { legPosition } from './legs.ts';
import { footingOf, type Ground } from './movement.ts';
import type { Keeper } from './party.ts';
import { ENEMY_CLEARANCE, placementRefusal } from './placement.ts';
import type { RefusalCode } from './refusals.ts';
import { distanceToTile, type Point } from './terrain.ts';
import type { EnemyView, IslandView, StructureView } from './view.ts';

export const structureAt = (view: IslandView, tile: number) => view.structures.get(String(tile));
export const obstacleAt = (view: IslandView, tile: number) => view.obstacles.get(String(tile));

export const groundOf = (view: IslandView): Ground => ({
  footingAt: (tile) => footingOf(view.size, tile, structureAt(view, tile), obstacleAt(view, tile)?.kind),
});

export const keepersIn = ({ players, strangers }: IslandView): Keeper[] =>
  [...players.entries()].map(([id, { present, callsNight }]) => ({
    id,
    present,
    callsNight,
    stranger: strangers.get(id),
  }));

/** Nearest first. */
function enemiesNear(view: IslandView, tile: number, range: number, tick: number): EnemyView[] {
  const at = { x: 0, y: 0 };
  const near: { enemy: EnemyView; distance: number }[] = [];
  view.enemies.forEach((enemy) => {
    legPosition(enemy, tick, at);
    const distance = distanceToTile(at.x, at.y, tile);
    if (distance <= range) near.push({ enemy, distance });
  });
  return near.sort((a, b) => a.distance - b.distance || a.enemy.id - b.enemy.id).map(({ enemy }) => enemy);
}

/** Whom a tower shot at. Call it when `firedTick` changes; the shots land `flightTicks` after that. */
export const towerTargets = (view: IslandView, tower: StructureView): EnemyView[] =>
  enemiesNear(view, tower.tile, structureTypes[tower.kind].range ?? 0, tower.firedTick).slice(
    0,
    levelOf(tower).targets,
  );

/** Why the server would refuse to build this, for the ghost. */
export function buildRefusal(
  view: IslandView,
  builder: Point & Purse & { health: number },
  kind: StructureKind,
  tile: number,
): RefusalCode | undefined {
  if (view.outcome !== 'playing') return 'over';
  if (builder.health === 0) return 'dead';
  const site = {
    size: view.size,
    structureCount: view.structures.size,
    players: view.players.values(),
    isOccupied: (at: number) => Boolean(structureAt(view, at) ?? obstacleAt(view, at)),
    hasEnemyAt: (at: number) => enemiesNear(view, at, ENEMY_CLEARANCE, view.tick).length > 0,
  };
  return placementRefusal(site, builder, kind, tile);
}
