import { levelOf, obstacleTypes, structureTypes } from '../../../../shared/island/content.ts';
import { footingOf, type Ground } from '../../../../shared/island/movement.ts';
import { CRYSTAL_TILE, islandRadii, TILE_COUNT } from '../../../../shared/island/terrain.ts';
import type { Obstacle, Structure, World } from '../world.ts';
import { FlowField, MAX_TOLL, STEP_COST } from './flow-field.ts';

/** An idle tower looks for targets once in so many ticks, on a tick that follows from its tile. */
export const TOWER_SHIFTS = 5;
/** An enemy walks one tile further to spare itself breaking this much health. */
const HEALTH_PER_DETOUR_TILE = 12;
const OBSTACLE_TOLL = 6 * STEP_COST;

/** By island size. */
const bareFootings = islandRadii.map((_, size) =>
  new Uint8Array(TILE_COUNT).map((_, tile) => footingOf(size, tile)),
);

const roleCodes = { wall: 1, tower: 2, trap: 3, producer: 4 } as const;

function tollOf(structure?: Structure, obstacle?: Obstacle): number {
  if (obstacle) return obstacleTypes[obstacle.kind].footing === 'solid' ? OBSTACLE_TOLL : 0;
  if (!structure || structureTypes[structure.kind].role === 'trap') return 0;
  return Math.min(MAX_TOLL, STEP_COST * Math.ceil(levelOf(structure).health / HEALTH_PER_DETOUR_TILE));
}

/** What stands on each tile, and all that follows from it. */
export class TileIndex implements Ground {
  readonly structures = new Map<number, Structure>();
  readonly obstacles = new Map<number, Obstacle>();
  readonly field = new FlowField();
  /** By shift, each in the order of its tiles. */
  readonly towers: Structure[][] = Array.from({ length: TOWER_SHIFTS }, () => []);
  towerCount = 0;
  readonly #footings = new Uint8Array(TILE_COUNT);
  readonly #roles = new Uint8Array(TILE_COUNT);

  constructor(private readonly world: World) {
    for (const structure of world.structures) this.structures.set(structure.tile, structure);
    for (const obstacle of world.obstacles) this.obstacles.set(obstacle.tile, obstacle);
    this.field.setToll(CRYSTAL_TILE, 1);
    this.noteSize();
  }

  footingAt(tile: number): number {
    return this.#footings[tile] as number;
  }

  isOccupied(tile: number): boolean {
    return this.structures.has(tile) || this.obstacles.has(tile);
  }

  hasTrap(tile: number): boolean {
    return this.#roles[tile] === roleCodes.trap;
  }

  hasBuilding(tile: number): boolean {
    return this.#roles[tile] === roleCodes.tower || this.#roles[tile] === roleCodes.producer;
  }

  noteSize(): void {
    this.#footings.set(bareFootings[this.world.size] as Uint8Array);
    for (const tile of this.structures.keys()) this.note(tile);
    for (const tile of this.obstacles.keys()) this.note(tile);
  }

  /** Call it when something comes to a tile, leaves it or changes level. */
  note(tile: number): void {
    const structure = this.structures.get(tile);
    const obstacle = this.obstacles.get(tile);
    const role = structure ? roleCodes[structureTypes[structure.kind].role] : 0;
    if ((role === roleCodes.tower) !== (this.#roles[tile] === roleCodes.tower)) this.#toggleTower(tile);
    this.#roles[tile] = role;
    this.#footings[tile] = footingOf(this.world.size, tile, structure, obstacle?.kind);
    this.field.setToll(tile, tollOf(structure, obstacle));
  }

  #toggleTower(tile: number): void {
    const shift = this.towers[tile % TOWER_SHIFTS] as Structure[];
    const slot = shift.findLastIndex((tower) => tower.tile <= tile);
    const isGone = shift[slot]?.tile === tile;
    if (isGone) shift.splice(slot, 1);
    else shift.splice(slot + 1, 0, this.structures.get(tile) as Structure);
    this.towerCount += isGone ? -1 : 1;
  }
}
