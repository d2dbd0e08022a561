import { skins } from '../../../shared/arcade/content.ts';
import {
  type ArcadeView,
  EffectView,
  EnemyView,
  ObstacleView,
  PlayerView,
  PowerUpView,
} from '../../../shared/arcade/view.ts';
import { syncMap } from '../../define-game/game-api.ts';
import { type Enemy, type FieldObject, hasAppeared, type Player, type World } from './world.ts';

// Timers are shown as deadlines, which do not change from tick to tick and so cost no bytes.

function showMotion(shown: PlayerView | EnemyView, { x, y, dx, dy, effects }: Player | Enemy, tick: number) {
  Object.assign(shown, { x, y, dx, dy });
  while (shown.effects.length > effects.length) shown.effects.pop();
  for (const [index, { kind, magnitude, ticksLeft }] of effects.entries()) {
    if (index === shown.effects.length) shown.effects.push(new EffectView());
    shown.effects[index]?.assign({ kind, magnitude, endTick: tick + ticksLeft });
  }
}

export function project(world: World, view: ArcadeView): void {
  const { tick, level, phase, difficulty } = world;
  view.assign({ tick, difficulty });
  view.clock.assign({ level, phase, endTick: tick + world.ticksLeft });

  syncMap(view.players, world.players, PlayerView, (shown, player) => {
    const { name, colour, skin, present, ready, coins, coinsWon, score, totalScore, move } = player;
    shown.assign({ name, colour, skin, present, ready, coins, coinsWon, score, totalScore });
    shown.health = Math.ceil(player.health);
    shown.ownedSkins = player.ownedSkins.reduce((bits, owned) => bits | (1 << skins.indexOf(owned)), 0);
    shown.moveSequence = move.sequence;
    shown.moveTick = move.tick;
    showMotion(shown, player, tick);
  });

  const showObject = (shown: EnemyView | ObstacleView | PowerUpView, object: FieldObject) => {
    shown.kind = object.kind;
    shown.x = object.x;
    shown.y = object.y;
    shown.appearTick = hasAppeared(object) ? 0 : tick + object.appearsInTicks;
  };
  syncMap(view.enemies, world.enemies, EnemyView, (shown, enemy) => {
    showObject(shown, enemy);
    showMotion(shown, enemy, tick);
  });
  syncMap(view.obstacles, world.obstacles, ObstacleView, showObject);
  syncMap(view.powerUps, world.powerUps, PowerUpView, showObject);
}
