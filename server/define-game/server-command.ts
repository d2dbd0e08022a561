import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { type Command, encodeChunk } from '../storage/journal.ts';
import { validate } from '../storage/validate.ts';
import type { Game } from './define-game.ts';
import { hostCommand } from './simulation.ts';

/** One of a game's `serverCommands`, checked and ready for the journal. */
export function serverCommand(game: Game, type: string, input: unknown): Command {
  const schema = Object.hasOwn(game.serverCommands, type) ? game.serverCommands[type] : undefined;
  if (!schema) {
    const known = Object.keys(game.serverCommands).join(', ') || 'none';
    throw new TidekeepError('bad_request', `${game.id} has no server command "${type}". It has: ${known}`);
  }
  const command = hostCommand.server(type, validate(schema, input, 'bad_request', type));
  if (encodeChunk([[0, command]]).length > limits.serverCommandBytes)
    throw new TidekeepError('too_large', `A server command can hold ${limits.serverCommandBytes} bytes`);
  return command;
}
