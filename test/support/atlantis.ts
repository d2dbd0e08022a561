import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TidekeepError } from '../../server/define-game/game-api.ts';
import { island } from '../../server/games/island/index.ts';
import { openSave } from '../../server/saves/open-save.ts';

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/atlantis/${name}`, import.meta.url));

/** A folder as its texts by file name. */
export const textsOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));

const asFiles = (texts) => Object.entries(texts).map(([path, text]) => ({ path, bytes: Buffer.from(text) }));

export async function importTexts(texts) {
  const { state, notes } = await openSave([island], asFiles(texts));
  return { state, world: state.world, notes: notes.join('\n') };
}

/** Any other error than a `TidekeepError` fails the test. */
export const refusalOf = (texts) =>
  importTexts(texts).then(
    () => 'opened',
    (error) => (error instanceof TidekeepError ? `${error.code}: ${error.message}` : Promise.reject(error)),
  );

/** What must come back from an exported folder. */
export const lastingPart = ({ obstacles, structures, crystal, enemies, players: [player], ...world }) => ({
  obstacles,
  structures: structures.map(({ firedTick, ...structure }) => structure),
  crystal,
  enemies: enemies.map(({ kind, tier, health }) => ({ kind, tier, health })),
  player: Object.fromEntries(
    'name x y health gold wood stone attack defence weapon weapons armour items'
      .split(' ')
      .map((field) => [field, player[field]]),
  ),
  days: world.days,
  clock: { ...world.clock, offsetMs: world.tick * 50 + world.clock.offsetMs },
});
