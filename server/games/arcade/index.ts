import { z } from 'zod';
import { commands, difficulty } from '../../../shared/arcade/commands.ts';
import { SKIN_PRICE } from '../../../shared/arcade/content.ts';
import { isFlying } from '../../../shared/arcade/movement.ts';
import { defineGame, refuse } from '../../define-game/game-api.ts';
import { bot } from './bot.ts';
import { preview, summary } from './card.ts';
import { formats } from './formats/index.ts';
import { isColourFree, join, leave } from './seats.ts';
import { regroup, startLevel, step } from './step.ts';
import { arcadeView } from './view.ts';
import { check, MAX_PLAYERS, newWorld, type Player, type World, worldSchema } from './world.ts';

/** The host sends commands only for characters that have joined. */
const shipOf = (world: World, character: string) =>
  world.players.find(({ id }) => id === character) as Player;

export const arcade = defineGame({
  id: 'arcade',
  title: 'Arcade',
  maxPlayers: MAX_PLAYERS,
  allow: { export: true, import: true, seed: true },

  world: worldSchema,
  rulesVersion: 2,
  check,
  options: z.strictObject({ difficulty: difficulty.default('easy') }),
  create: ({ seed, options }) => newWorld(seed, options.difficulty),

  join,
  leave,

  commands,
  handlers: {
    move(world, input, { character }) {
      shipOf(world, character).move = { ...input, tick: world.tick };
    },
    paint(world, { colour }, { character }) {
      const ship = shipOf(world, character);
      if (!isColourFree(world, ship, colour)) return refuse('colour_taken', 'Another pilot has that colour');
      ship.colour = colour;
    },
    ready(world, { ready }, { character }) {
      shipOf(world, character).ready = ready && world.phase === 'shop';
    },
    wear(world, { skin }, { character }) {
      const ship = shipOf(world, character);
      if (!ship.ownedSkins.includes(skin)) {
        if (world.phase === 'playing') return refuse('shop_closed', 'The shop opens between levels');
        if (ship.coins < SKIN_PRICE)
          return refuse('too_few_coins', `A ship costs ${SKIN_PRICE} coins, and you have ${ship.coins}`);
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

  ...arcadeView,
  summary,
  preview,
  formats,
  bot,
});
