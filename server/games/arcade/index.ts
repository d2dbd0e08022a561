import { z } from 'zod';
import { commands, difficulty } from '../../../shared/arcade/commands.ts';
import { GRACE_SECONDS, SKIN_PRICE } from '../../../shared/arcade/content.ts';
import { isFlying } from '../../../shared/arcade/movement.ts';
import { ArcadeView } from '../../../shared/arcade/view.ts';
import { defineGame, refuse } from '../../define-game/game-api.ts';
import { bot } from './bot.ts';
import { preview, summary } from './card.ts';
import { formats } from './formats/index.ts';
import { project } from './project.ts';
import { regroup, startLevel, step } from './step.ts';
import {
  addEffect,
  check,
  MAX_PLAYERS,
  newPlayer,
  newWorld,
  type Player,
  type World,
  worldSchema,
} from './world.ts';

/** The host sends commands only for characters that have joined. */
const shipOf = (world: World, character: string) =>
  world.players.find(({ id }) => id === character) as Player;

/** A join lets go too: a second tab takes over without a leave, and holds no key. */
const letGo = ({ tick }: World) => ({ x: 0, y: 0, sequence: 0, tick });

export const arcade = defineGame({
  id: 'arcade',
  title: 'Arcade',
  maxPlayers: MAX_PLAYERS,
  allow: { export: true, import: true, seed: true },

  world: worldSchema,
  check,
  options: z.strictObject({ difficulty: difficulty.default('easy') }),
  create: ({ seed, options }) => newWorld(seed, options.difficulty),

  join(world, { id, name }) {
    if (!world.players.some((player) => player.id === id)) {
      const newcomer = newPlayer(id, name, world.players.length);
      if (world.phase === 'playing') addEffect(newcomer, 'TemporaryInvincible', GRACE_SECONDS);
      world.players.push(newcomer);
    }
    Object.assign(shipOf(world, id), { name, present: true, move: letGo(world) });
  },
  leave(world, character) {
    // An imported save can name a character that has no ship.
    const ship = world.players.find(({ id }) => id === character);
    if (ship) Object.assign(ship, { present: false, move: letGo(world) });
  },

  commands,
  handlers: {
    move(world, input, { character }) {
      shipOf(world, character).move = { ...input, tick: world.tick };
    },
    paint(world, { colour }, { character }) {
      shipOf(world, character).colour = colour;
    },
    ready(world, { ready }, { character }) {
      shipOf(world, character).ready = ready && world.phase === 'shop';
    },
    wear(world, { skin }, { character }) {
      const ship = shipOf(world, character);
      if (!ship.ownedSkins.includes(skin)) {
        if (world.phase === 'playing') return refuse('shop_closed', 'The shop opens between levels');
        if (ship.coins < SKIN_PRICE) return refuse('too_few_coins', `A ship costs ${SKIN_PRICE} coins`);
        ship.coins -= SKIN_PRICE;
        ship.ownedSkins.push(skin);
      }
      ship.skin = skin;
    },
    retry(world, { difficulty = world.difficulty }, context) {
      const isStranded = world.phase === 'playing' && !world.players.some(isFlying);
      if (world.phase === 'won') {
        world.level = 1;
        for (const ship of world.players) ship.totalScore = 0;
      } else if (world.phase !== 'lost' && !isStranded) return refuse('not_over', 'The game is still on');
      world.difficulty = difficulty;
      regroup(world);
      startLevel(world, context);
    },
  },
  step,

  view: ArcadeView,
  project,
  summary,
  preview,
  formats,
  bot,
});
