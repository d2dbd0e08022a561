import { existsSync } from 'node:fs';
import type { Logger } from 'pino';
import type { Game } from './define-game.ts';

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

const isTypeScript = (url: string) => /\.[cm]?tsx?$/.test(url);

/**
 * Checks now, rather than at the first upload, that a thread could import these games. Nothing, if any of the
 * code is TypeScript: a thread does not get the loader that runs it.
 */
export async function modulesForThread(
  modules: readonly (string | URL)[],
  games: readonly Game[],
  log: Logger,
): Promise<string[] | undefined> {
  const urls = modules.map(String);
  const missing = urls.find((url) => url.startsWith('file:') && !existsSync(new URL(url)));
  if (missing) throw new Error(`gameModules names ${missing}, and there is no such file`);
  const exported = (await Promise.all(urls.map(gamesIn))).flat();
  const absent = games.find(({ id }) => exported.every((game) => game.id !== id));
  if (absent) throw new Error(`None of gameModules exports the game "${absent.id}"`);
  if (!urls.some(isTypeScript)) return urls;
  log.warn('the games are TypeScript, so uploads are opened between ticks');
  return undefined;
}
