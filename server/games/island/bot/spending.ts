// What a sensible builder does with what they have.
import { phaseAt } from '../../../../shared/island/clock.ts';
import {
  levelOf,
  type Price,
  type Resource,
  type StructureKind,
  structureTypes,
  type WareKind,
  wareTypes,
} from '../../../../shared/island/content.ts';
import { facingVector } from '../../../../shared/island/facing.ts';
import { isInBuildReach } from '../../../../shared/island/placement.ts';
import { crystalPrice, repairPrice, shortfall, upgradePrice } from '../../../../shared/island/prices.ts';
import { buildRefusal } from '../../../../shared/island/read-view.ts';
import { CENTRE, CRYSTAL_TILE, tileAt, tileX, tileY } from '../../../../shared/island/terrain.ts';
import type { IslandView, PlayerView } from '../../../../shared/island/view.ts';
import { offsetsWithin } from '../nearby.ts';
import type { Order } from './hands.ts';

/** Friends take turns at the two producers. */
const openings: StructureKind[][] = [
  ['tower1', 'tower1', 'quarry'],
  ['tower1', 'woodCutter', 'tower1'],
];
const routine: StructureKind[] = ['tower2', 'tower3', 'wall', 'wall', 'tower2', 'trap2', 'tower3', 'trap1'];
const gear: WareKind[] = ['sword', 'shield', 'helmet'];
const lateGear: WareKind[] = ['chestplate', 'trident'];
export const armour: WareKind[] = ['chestplate', 'helmet', 'shield'];

/** Every other tile, nearest the crystal first, which leaves lanes to walk in. */
const plots = offsetsWithin(9)
  .map((offset) => CRYSTAL_TILE + offset)
  .filter((tile) => tileX(tile) % 2 === 0 && tileY(tile) % 2 === 0);
const besideOffsets = offsetsWithin(2);

function nextKind({ built, colour }: PlayerView): StructureKind {
  const opening = openings[colour % openings.length] as StructureKind[];
  return opening[built] ?? (routine[(built - opening.length) % routine.length] as StructureKind);
}

/** What is most lacking for the next structure. */
export function mostNeeded(me: PlayerView): Resource {
  const { wood = 0, stone = 0 } = structureTypes[nextKind(me)].price;
  return wood - me.wood > stone - me.stone ? 'wood' : 'stone';
}

export function buildNear(
  view: IslandView,
  me: PlayerView,
  kind: StructureKind,
  centre: number,
): Order | undefined {
  const offset = besideOffsets.find((offset) => !buildRefusal(view, me, kind, centre + offset));
  return offset === undefined ? undefined : ['build', { kind, tile: centre + offset }];
}

/** Towers and producers go round the crystal. Walls and traps go where the last wave came from. */
function buildNext(view: IslandView, me: PlayerView): Order | undefined {
  const kind = nextKind(me);
  const { role, price } = structureTypes[kind];
  if (shortfall(me, price)) return undefined;
  if (role === 'wall' || role === 'trap') {
    const { bearings } = view.wave;
    const { x, y } = facingVector(bearings[me.built % bearings.length] ?? 0);
    const order = buildNear(view, me, kind, tileAt(CENTRE + x * 5, CENTRE + y * 5));
    if (order) return order;
  }
  const tile = plots.find((plot) => {
    const refusal = buildRefusal(view, me, kind, plot);
    return !refusal || refusal === 'too_far';
  });
  return tile !== undefined && isInBuildReach(me, tile) ? ['build', { kind, tile }] : undefined;
}

export function buyNext(view: IslandView, me: PlayerView, wishes: WareKind[]): Order | undefined {
  const ware = wishes.find((wish) => !me.owned.has(wish));
  if (!ware || me.gold < wareTypes[ware].gold || phaseAt(view.clock, view.tick) === 'night') return undefined;
  return ['buy', { ware }];
}

function improve(view: IslandView, me: PlayerView): Order | undefined {
  const affords = (price?: Price) => price !== undefined && !shortfall(me, price);
  const towers = [...view.structures.values()].filter(
    ({ kind, tile }) => structureTypes[kind].role === 'tower' && isInBuildReach(me, tile),
  );
  const damaged = towers.find(
    (tower) => tower.health < levelOf(tower).health * 0.6 && affords(repairPrice(tower)),
  );
  if (damaged) return ['repair', { tile: damaged.tile }];
  const growth = view.obstacles.size < 10 * view.players.size ? crystalPrice(view.crystal.level) : undefined;
  if (growth) return affords(growth) ? ['upgradeCrystal', {}] : undefined;
  const [weakest] = towers.sort((a, b) => a.level - b.level);
  return weakest && affords(upgradePrice(weakest)) ? ['upgrade', { tile: weakest.tile }] : undefined;
}

export const spend = (view: IslandView, me: PlayerView): Order | undefined =>
  buyNext(view, me, gear) ?? buildNext(view, me) ?? improve(view, me) ?? buyNext(view, me, lateGear);
