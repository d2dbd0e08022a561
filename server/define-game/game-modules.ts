import { existsSync } from 'node:fs';
import type { Logger } from 'pino';
import type { Game } from './define-game.ts';
import { allows } from './secrets.ts';

const isGame = (value: unknown): value is Game =>
  typeof (value as Game | undefined)?.step === 'function' && 'migrations' in (value as Game);

/** The games that a module exports, singly or in lists. */
export async function gamesIn(moduleUrl: string): Promise<Game[]> {
  return [
    ...new Set(
      Object.values(await import(moduleUrl))
        .flat()
        .filter(isGame),
    ),
  ];
}

/** Checks now, rather than at the first upload, that the process which opens uploads could import these games. */
export async function checkGameModules(
  modules: readonly (string | URL)[] | undefined,
  games: readonly Game[],
  log: Logger,
): Promise<string[]> {
  const open = games.find((game) => allows(game, 'import'));
  if (!modules && open)
    throw new Error(
      `The game "${open.id}" allows imports, which are opened in another process so that no room waits. ` +
        "Tell it where the games are: gameModules: [new URL('./game.js', import.meta.url)]",
    );
  if (!modules) return [];
  const urls = modules.map(String);
  const missing = urls.find((url) => url.startsWith('file:') && !existsSync(new URL(url)));
  if (missing) throw new Error(`gameModules names ${missing}, and there is no such file`);
  const exported = (await Promise.all(urls.map(gamesIn))).flat();
  const absent = games.find(({ id }) => exported.every((game) => game.id !== id));
  if (absent) throw new Error(`None of gameModules exports the game "${absent.id}"`);
  if (!open)
    log.warn('gameModules is given, but no game has `allow: { import: true }`, so players cannot import');
  return urls;
}
