import type { ArcadeCommands } from '../../../shared/arcade/commands.ts';
import { FIELD, SHIP_SIZE, SHIP_SPEED, SKIN_PRICE, skins } from '../../../shared/arcade/content.ts';
import { distance, moveEnemy, moveShip, type Point, speedOf } from '../../../shared/arcade/movement.ts';
import type { ArcadeView, PlayerView } from '../../../shared/arcade/view.ts';
import { type Bot, pick, randomInt } from '../../define-game/game-api.ts';
import { nearest } from './motion.ts';

const FORESIGHT_TICKS = 8;
/** It looks again every 200 to 400 ms, and minds only the closest few enemies, about as a person does. */
const REACTION_TICKS = [4, 8] as const;
const ENEMIES_MINDED = 3;
const SAFE_PIXELS = SHIP_SIZE * 2.2;
const MIDDLE = { x: FIELD.width / 2, y: FIELD.height / 2 };
const ways = [0, -1, 1].flatMap((x) => [0, -1, 1].map((y) => ({ x, y })));

function bestWay(view: ArcadeView, me: PlayerView): Point {
  const blocks = [...view.obstacles.values()].filter(({ appearTick }) => appearTick === 0);
  const wrecks = [...view.players.values()].filter(({ present, health }) => present && health === 0);
  const goal = nearest<Point>(me, wrecks) ?? nearest<Point>(me, [...view.powerUps.values()]) ?? MIDDLE;
  const enemies = [...view.enemies.values()]
    .sort((a, b) => distance(me, a) - distance(me, b))
    .slice(0, ENEMIES_MINDED)
    .map(({ kind, x, y, dx, dy, effects }) => ({ kind, x, y, dx, dy, effects }));
  const plans = ways.map((way) => ({ way, x: me.x, y: me.y, cost: 0 }));
  for (let ahead = 0; ahead < FORESIGHT_TICKS; ahead++) {
    for (const enemy of enemies) moveEnemy(enemy, blocks);
    for (const plan of plans) {
      moveShip(plan, plan.way, speedOf(me, SHIP_SPEED), blocks);
      plan.cost += distance(plan, goal);
      for (const enemy of enemies) plan.cost += 8 * Math.max(0, SAFE_PIXELS - distance(plan, enemy));
    }
  }
  return plans.reduce((best, plan) => (plan.cost < best.cost ? plan : best)).way;
}

export function bot({
  character,
  seed,
}: {
  character: string;
  seed: number;
}): Bot<ArcadeView, ArcadeCommands> {
  const dice = { rng: seed };
  let held: Point | undefined;
  let waitTicks = 0;
  return (view) => {
    const me = view.players.get(character);
    if (!me || --waitTicks > 0) return [];
    waitTicks = randomInt(dice, ...REACTION_TICKS);
    const { phase } = view.clock;
    if (phase === 'lost' || phase === 'won') return [['retry', {}]];
    if (phase === 'shop') {
      if (me.ready) return [];
      return [me.coins >= SKIN_PRICE ? ['wear', { skin: pick(dice, skins) }] : ['ready', { ready: true }]];
    }
    const way = bestWay(view, me);
    if (way === held) return [];
    held = way;
    return [['move', way]];
  };
}
