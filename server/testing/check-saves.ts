import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Game } from '../define-game/define-game.ts';
import { openSnapshot } from '../define-game/snapshot.ts';
import { canonicalHash } from '../storage/canonical.ts';
import { versionOf } from '../storage/migrations.ts';
import { checkResume } from './check-resume.ts';
import { type JsonSchema, narrowings } from './narrowings.ts';
import { runGame } from './run-game.ts';

const SCHEMA_FILE = /^v(\d+)\.schema\.json$/;

const schemaPath = (folder: string, version: number) => join(folder, `v${version}.schema.json`);
const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder).sort() : []);
const recordedVersions = (folder: string) =>
  namesIn(folder).flatMap((name) => SCHEMA_FILE.exec(name)?.slice(1).map(Number) ?? []);

/** What a load accepts, in which a field with a default may be absent. */
const schemaOf = (game: Game): JsonSchema =>
  JSON.parse(JSON.stringify(z.toJSONSchema(game.world, { io: 'input', unrepresentable: 'any' })));

/** Throws if the game no longer takes all that was recorded. Returns whether its version is recorded at all. */
function compareWithRecord(game: Game, folder: string): boolean {
  const version = versionOf(game);
  const recorded = recordedVersions(folder);
  if (recorded.some((each) => each > version)) {
    const lost = `${game.id} is at version ${version}, but version ${Math.max(...recorded)} is recorded`;
    throw new Error(`${lost}. A migration can never be removed: put it back.`);
  }
  if (!recorded.includes(version)) return false;
  const old = JSON.parse(readFileSync(schemaPath(folder, version), 'utf8'));
  const changes = narrowings(old, schemaOf(game), 'world');
  if (changes.length === 0) return true;
  throw new Error(
    [
      `The world of ${game.id} has changed so that saves of version ${version} may no longer open:`,
      ...changes.map((change) => `  ${change}`),
      'Give a new field a .default() or make it .optional(). For any other change, append a function to the',
      `game's migrations that turns a world of version ${version} into version ${version + 1}, then run recordSaves.`,
    ].join('\n'),
  );
}

/**
 * Throws if the world's schema has changed since `recordSaves` in a way that needs a migration, and has none.
 * It cannot see into a `.refine()` or the game's `check`; the saves that `checkOldSaves` opens cover those.
 */
export function checkSchema(game: Game, folder: string): void {
  if (compareWithRecord(game, folder)) return;
  throw new Error(`Version ${versionOf(game)} of ${game.id} is not recorded in ${folder}. Run recordSaves.`);
}

async function playOn(game: Game, bytes: Uint8Array, ticks: number): Promise<number> {
  const { header, state } = await openSnapshot(game, bytes);
  const run = runGame(game, { state });
  run.pause(false);
  for (const { id, name } of state.characters.length > 0
    ? state.characters
    : [{ id: 'p1', name: 'Player' }]) {
    if (game.bot) run.addBot(id);
    else run.join(id, name);
  }
  checkResume(run, { ticks, saveWhen: ({ tick }) => tick === header.tick, followTicks: ticks });
  game.project(run.world, new game.view(), game.cache?.(run.world));
  await openSnapshot(game, await run.save());
  return header.gameVersion;
}

/**
 * Opens each `.tide` file in the folder, plays it on and saves it again. Every recorded version must have one.
 * Returns the names of the files.
 */
export async function checkOldSaves(game: Game, folder: string, { ticks = 200 } = {}): Promise<string[]> {
  const names = namesIn(folder).filter((name) => name.endsWith('.tide'));
  const untried = new Set([...recordedVersions(folder), ...(names.length === 0 ? [versionOf(game)] : [])]);
  for (const name of names) {
    const version = await playOn(game, readFileSync(join(folder, name)), ticks).catch((cause) => {
      const advice = 'Players have saves like it, so mend the migrations or the rules, and keep the file.';
      throw new Error(`${join(folder, name)} no longer opens and plays on: ${messageOf(cause)}\n${advice}`, {
        cause,
      });
    });
    untried.delete(version);
  }
  if (untried.size === 0) return names;
  throw new Error(
    `${folder} has no save of version ${[...untried].join(', ')} of ${game.id}. Run recordSaves.`,
  );
}

/**
 * Records the world's schema, and the given `.tide` files by name, for the two checks above. It refuses a change
 * that needs a migration, and never replaces a save. Returns the paths of the saves that it added.
 */
export function recordSaves(game: Game, folder: string, saves: Record<string, Uint8Array>): string[] {
  compareWithRecord(game, folder);
  const schema = schemaOf(game);
  mkdirSync(folder, { recursive: true });
  const added = Object.entries(saves).flatMap(([name, bytes]) => {
    const path = join(folder, `v${versionOf(game)}-${canonicalHash(schema)}-${name}.tide`);
    if (existsSync(path)) return [];
    writeFileSync(path, bytes);
    return [path];
  });
  writeFileSync(schemaPath(folder, versionOf(game)), `${JSON.stringify(schema, null, 2)}\n`);
  return added;
}
