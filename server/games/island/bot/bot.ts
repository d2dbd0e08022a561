import { readClock } from '../../../../shared/island/clock.ts';
import type { IslandCommands } from '../../../../shared/island/commands.ts';
import {
  bareHands,
  obstacleTypes,
  playerRules,
  type Resource,
  resourceKinds,
  weaponTypes,
} from '../../../../shared/island/content.ts';
import { legPosition } from '../../../../shared/island/legs.ts';
import { obstacleAt, structureAt } from '../../../../shared/island/read-view.ts';
import {
  CENTRE,
  distanceToTile,
  isLand,
  type Point,
  tileAt,
  tileX,
  tileY,
} from '../../../../shared/island/terrain.ts';
import type { IslandView, PlayerView } from '../../../../shared/island/view.ts';
import { lengthOf } from '../../../../shared/math/length.ts';
import { type Bot, pick, random, randomInt } from '../../../define-game/game-api.ts';
import { HOME } from '../entities.ts';
import { Hands, type Order } from './hands.ts';
import { armour, buildNear, buyNext, mostNeeded, spend } from './spending.ts';

/** A person's pace: a look at the screen four times a second, and a click in a menu every second or so. */
const LOOK_TICKS = 5;
const CLICK_TICKS = 25;
/** In a siege: how often it builds, how many of its walls it leaves standing, and how soon it moves on. */
const SIEGE_CLICK_TICKS = 100;
const SIEGE_WALLS = 6;
const SIEGE_ERRAND_TICKS = 60;
/** In tiles from the crystal. It leaves what is further out to the towers, unless nothing else is left. */
const GUARD_RADIUS = 7;
const MOST_BUMPS = 4;
const nothing: readonly Order[] = [];

class Islander {
  readonly #dice: { rng: number };
  readonly #hands: Hands;
  readonly #walls: number[] = [];
  #view: IslandView | undefined;
  #lookTick = 0;
  #clickTick = 0;
  #boredTick = 0;
  /** The tile of what it is gathering. */
  #errand = -1;

  constructor(
    private readonly character: string,
    seed: number,
  ) {
    this.#dice = { rng: seed | 0 };
    this.#hands = new Hands(this.#dice);
  }

  play(view: IslandView): readonly Order[] {
    if (view !== this.#view) this.#arrive(view);
    if (view.tick < this.#lookTick) return nothing;
    this.#lookTick = view.tick + LOOK_TICKS;
    const me = view.players.get(this.character);
    if (!me || me.health === 0 || view.outcome !== 'playing') return nothing;
    this.#hands.orders = [];
    if (view.scenario === 'siege' || view.scenario === 'horde') this.#keepBusy(view, me);
    else this.#keepIsland(view, me);
    return this.#hands.orders;
  }

  #arrive(view: IslandView): void {
    this.#view = view;
    this.#hands.forget();
    this.#boredTick = 0;
    this.#lookTick = view.tick + randomInt(this.#dice, 0, LOOK_TICKS - 1);
    this.#clickTick = view.tick + randomInt(this.#dice, 0, CLICK_TICKS);
  }

  #click(view: IslandView, order: Order | undefined, restTicks: number): void {
    this.#clickTick = view.tick + randomInt(this.#dice, restTicks * 0.6, restTicks * 1.4);
    if (order) this.#hands.orders.push(order);
  }

  #keepIsland(view: IslandView, me: PlayerView): void {
    if (view.tick >= this.#clickTick) this.#click(view, spend(view, me), CLICK_TICKS);
    const threat = worstThreat(view);
    if (threat) this.#fight(me, threat);
    else if (
      view.enemies.size > 0 ||
      (view.wave.left > 0 && readClock(view.clock, view.tick).untilNightMs < 2000)
    ) {
      this.#hands.release();
      this.#hands.approach(me, HOME, 3);
    } else this.#gather(view, me, () => mostNeeded(me));
  }

  /** A siege cannot be won, so it only does what players do all day. */
  #keepBusy(view: IslandView, me: PlayerView): void {
    if (view.tick >= this.#boredTick) {
      this.#errand = this.#chooseErrand(view, me, pick(this.#dice, resourceKinds));
      this.#boredTick = view.tick + SIEGE_ERRAND_TICKS;
    }
    this.#gather(view, me, () => pick(this.#dice, resourceKinds));
    if (view.tick < this.#clickTick) return;
    const oldest = this.#walls.length >= SIEGE_WALLS ? this.#walls.shift() : undefined;
    if (oldest !== undefined && structureAt(view, oldest))
      this.#hands.orders.push(['sell', { tile: oldest }]);
    const spot = tileAt(me.x + randomInt(this.#dice, -4, 4), me.y + randomInt(this.#dice, -4, 4));
    const order = buyNext(view, me, armour) ?? buildNear(view, me, 'wall', spot);
    if (order?.[0] === 'build') this.#walls.push(order[1].tile);
    this.#click(view, order, SIEGE_CLICK_TICKS);
  }

  #fight(me: PlayerView, threat: Point): void {
    const { reach } = me.weapon ? weaponTypes[me.weapon] : bareHands;
    this.#errand = -1;
    this.#hands.approach(me, threat, reach * 0.8);
    this.#hands.swingAt(me, threat);
  }

  #gather(view: IslandView, me: PlayerView, wanted: () => Resource): void {
    const hands = this.#hands;
    if (!obstacleAt(view, this.#errand) || hands.bumps > MOST_BUMPS) {
      this.#errand = this.#chooseErrand(view, me, wanted());
      hands.bumps = 0;
    }
    const goal = this.#errand < 0 ? HOME : { x: tileX(this.#errand), y: tileY(this.#errand) };
    if (hands.approach(me, goal, playerRules.gatherReach - 0.1) && this.#errand >= 0) hands.swingAt(me, goal);
    else hands.release();
  }

  /** Something near, though not always the nearest, so that friends spread out. */
  #chooseErrand(view: IslandView, me: PlayerView, wanted: Resource): number {
    let best = -1;
    let bestEffort = Infinity;
    view.obstacles.forEach(({ kind, tile }) => {
      if (tile === this.#errand || !isLand(view.size, tile)) return;
      const detour = obstacleTypes[kind].resource === wanted ? 0 : 15;
      const effort = distanceToTile(me.x, me.y, tile) + detour + random(this.#dice) * 6;
      if (effort >= bestEffort) return;
      best = tile;
      bestEffort = effort;
    });
    return best;
  }
}

/** Where the enemy nearest the crystal is. */
function worstThreat(view: IslandView): Point | undefined {
  let worst: Point | undefined;
  let within = view.wave.left === 0 && view.enemies.size < 4 ? 2 * GUARD_RADIUS : GUARD_RADIUS;
  view.enemies.forEach((enemy) => {
    const at = legPosition(enemy, view.tick + LOOK_TICKS, { x: 0, y: 0 });
    const distance = lengthOf(at.x - CENTRE, at.y - CENTRE);
    if (distance >= within) return;
    worst = at;
    within = distance;
  });
  return worst;
}

export function islandBot({
  character,
  seed,
}: {
  character: string;
  seed: number;
}): Bot<IslandView, IslandCommands> {
  const islander = new Islander(character, seed);
  return (view) => islander.play(view);
}
