import { islandCommands } from '../../../shared/island/commands.ts';
import { defineGame } from '../../define-game/game-api.ts';
import { islandBot } from './bot/bot.ts';
import { buildCache } from './cache/cache.ts';
import { checkWorld } from './check.ts';
import { createWorld, optionsSchema } from './create.ts';
import { atlantis } from './formats/atlantis.ts';
import { build, repair, rotate, sell, upgrade, upgradeCrystal } from './handlers/building.ts';
import { act, face, move } from './handlers/controls.ts';
import { callNight, chat, colour, goEndless, ping, takeBackCall, voteOut } from './handlers/party.ts';
import { buy, equip, use } from './handlers/shop.ts';
import { join, leave } from './seats.ts';
import { step } from './step.ts';
import { previewOf, summarise } from './summary.ts';
import { islandView } from './view.ts';
import { MAX_PLAYERS, scenarios, worldSchema } from './world.ts';

export const island = defineGame({
  id: 'island',
  title: 'Island',
  maxPlayers: MAX_PLAYERS,
  allow: { export: true, import: true, seed: true },
  open: true,
  // Long enough for a page to reload. After that a newcomer would find nobody there.
  offerEmptyMs: 5000,
  world: worldSchema,
  rulesVersion: 2,
  check: checkWorld,
  options: optionsSchema,
  scenarios,
  create: createWorld,
  cache: buildCache,
  join,
  leave,
  commands: islandCommands,
  handlers: {
    move,
    face,
    act,
    build,
    upgrade,
    repair,
    sell,
    rotate,
    upgradeCrystal,
    buy,
    equip,
    use,
    colour,
    ping,
    chat,
    callNight,
    takeBackCall,
    voteOut,
    goEndless,
  },
  alarms: { end: (_world, { end }) => end() },
  step,
  ...islandView,
  summary: summarise,
  preview: previewOf,
  formats: [atlantis],
  bot: islandBot,
});
