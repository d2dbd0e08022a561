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
