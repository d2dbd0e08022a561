#!/usr/bin/env node
import { extname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Command } from 'commander';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { EffectHandlers } from '../core/effects.ts';
import { gamesIn } from '../define-game/game-modules.ts';
import { games as ownGames } from '../games/index.ts';
import { addBackup } from './backup.ts';
import { addConsole } from './console.ts';
import { addConvert } from './convert.ts';
import { addInspect } from './inspect.ts';
import { addLoadtest } from './loadtest.ts';
import { dropUnsetVariables, setting } from './options.ts';
import { addPlayers } from './players.ts';
import { printable } from './printable.ts';
import { addReplay } from './replay.ts';
import { addServe } from './serve.ts';
import { addVerify } from './verify.ts';
import { addWorlds } from './worlds.ts';

const games = [...ownGames];
const gameModules = [new URL(`../games/index${extname(import.meta.url)}`, import.meta.url).href];

const effects: EffectHandlers = {};

/** A module's games take the place of ours with the same id. */
async function addGamesOf(path: string): Promise<void> {
  const url = pathToFileURL(resolve(path)).href;
  const theirs = await gamesIn(url).catch((cause) => {
    if (cause?.code !== 'ERR_UNKNOWN_FILE_EXTENSION') throw cause;
    throw new Error(`${cause.message}. Compile it, or run: npx tsx node_modules/.bin/tidekeep --games ...`);
  });
  if (theirs.length === 0) throw new Error(`${path} exports nothing that was made by defineGame`);
  const others = games.filter(({ id }) => theirs.every((game) => game.id !== id));
  games.splice(0, games.length, ...theirs, ...others);
  gameModules.unshift(url);
  Object.assign(effects, (await import(url)).effects);
}

const program = new Command('tidekeep')
  .description('A multiplayer game server whose worlds outlive their process')
  .addOption(setting('--games <module>', 'a module that exports games of your own, and their `effects`'))
  .configureHelp({ showGlobalOptions: true })
  .hook('preAction', async () => {
    const { games: path } = program.opts();
    if (path) await addGamesOf(path);
  });

addServe(program, games, { gameModules, effects });
addWorlds(program, games);
addPlayers(program);
addConsole(program);
addBackup(program);
addInspect(program, games);
addConvert(program, games);
addVerify(program, games);
addReplay(program, games);
addLoadtest(program, games);

dropUnsetVariables(process.env);
await program.parseAsync().catch((error) => {
  console.error(`tidekeep: ${printable(messageOf(error))}`);
  process.exit(1);
});
