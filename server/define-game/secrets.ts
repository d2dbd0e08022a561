// A game's view may hide parts of its world. These keep the host from showing them by another route.
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Allowance } from '../../shared/protocol/http.ts';
import type { Game } from './define-game.ts';

const deeds: Record<Allowance, string> = {
  export: 'export a world',
  import: 'import a world',
  seed: "choose a world's seed",
};

export const allows = (game: Game | undefined, what: Allowance): boolean => game?.allow?.[what] === true;

export const notAllowed = (game: Game, what: Allowance) =>
  new TidekeepError('forbidden', `The game "${game.id}" does not let players ${deeds[what]}`);

/**
 * An error about a stored world, as its players may see it. What a rule threw or a schema refused can quote the
 * world, so they get only the code, unless they could export the world anyway.
 */
export function withoutSecrets<Failure>(error: Failure, game: Game | undefined): Failure | TidekeepError {
  if (allows(game, 'export') || !hasCode(error, 'internal', 'save_invalid')) return error;
  const message = "The world failed its game's checks or rules. The server's log has the cause";
  return new TidekeepError(error.code, message, { cause: error });
}
