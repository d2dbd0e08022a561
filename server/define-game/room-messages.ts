import { type Client, CloseCode, type MessageContext, type Room } from '@colyseus/core';
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Action } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Refusal } from '../../shared/protocol/room.ts';
import { typedText } from '../../shared/protocol/text.ts';
import type { Command } from '../storage/journal.ts';
import { compiled, describeIssue } from '../storage/validate.ts';
import { type Game, Refused } from './define-game.ts';
import type { LiveWorld } from './live-world.ts';
import type { Quotas, Spender } from './quotas.ts';
import { withoutSecrets } from './secrets.ts';
import { hostCommand } from './simulation.ts';

export interface Sender extends Spender {
  /** A spectator has none. */
  character?: string;
  playerId?: string;
}

type Player = Sender & { character: string };

interface Surroundings {
  senderOf(client: Client): Sender | undefined;
  /** Throws unless the game lets this player do that. */
  requirePermission(sender: Sender, action: Action): void;
  commandArrived(): void;
  waitingForStore(): boolean;
  quotas: Quotas;
}

const saveSchema = z.object({ name: typedText(limits.saveNameLength).nullish() }).nullish();
const resumeSchema = z.object({ onlyMine: z.boolean().optional() }).nullish();

const isPlayer = (sender: Sender): sender is Player => sender.character !== undefined;

export function refusalOf(failure: unknown, game: Game): Refusal {
  const error = withoutSecrets(failure, game);
  return error instanceof TidekeepError || error instanceof Refused
    ? { code: error.code, message: error.message }
    : { code: 'internal', message: 'Something went wrong on the server' };
}

/** Colyseus reports what a handler throws, and then answers its request as if it had worked. */
function parse<Input>(schema: z.ZodType<Input>, message: unknown, context: MessageContext, game: Game) {
  try {
    return schema.safeParse(message);
  } catch (error) {
    context.reject(refusalOf(error, game));
    throw error;
  }
}

/** Turns a room's messages into commands and saves. A request is answered only once its tick is stored. */
export function routeMessages(room: Room, world: LiveWorld, surroundings: Surroundings): void {
  const { game } = world.simulation;

  function route<Input>(
    type: string,
    schema: z.ZodType<Input>,
    handle: (sender: Player, input: Input, wantsAnswer: boolean) => unknown,
    action?: Action,
  ) {
    room.onMessage(type, (client: Client, message: unknown, context: MessageContext) => {
      const sender = surroundings.senderOf(client);
      if (!sender) return context.reject({ code: 'forbidden', message: 'You are not in this world' });
      if (!isPlayer(sender))
        return context.reject({ code: 'forbidden', message: 'A spectator can send no command' });
      try {
        if (action) surroundings.requirePermission(sender, action);
      } catch (error) {
        return context.reject(refusalOf(error, game));
      }
      surroundings.commandArrived();
      const input = world.owned.lease.watch.run(() => parse(schema, message, context, game));
      if (!input.success)
        return context.reject({ code: 'bad_request', message: describeIssue(input.error, type) });
      const settle = (answer: unknown) =>
        answer instanceof Refused ? context.reject(refusalOf(answer, game)) : answer;
      const outcome = handle(sender, input.data, context.id !== undefined);
      if (!(outcome instanceof Promise)) return settle(outcome);
      return outcome.then(settle, (error) => context.reject(refusalOf(error, game)));
    });
  }

  function submit(command: Command, wantsAnswer: boolean) {
    if (world.queuedFor(command[0]) >= limits.queuedCommandsPerPlayer) {
      return new Refused('rate_limited', 'Too many of your commands are waiting');
    }
    return wantsAnswer ? world.request(command) : world.send(command);
  }

  for (const [type, schema] of Object.entries<z.ZodType>(game.commands)) {
    route(type, compiled(schema), ({ character }, input, wantsAnswer) =>
      submit([character, type, input], wantsAnswer),
    );
  }
  route(
    'pause',
    z.unknown(),
    ({ character }, _input, wantsAnswer) => submit(hostCommand.ownPause(character, true), wantsAnswer),
    'pause',
  );
  route(
    'resume',
    resumeSchema,
    ({ character }, input, wantsAnswer) =>
      submit((input?.onlyMine ? hostCommand.ownPause : hostCommand.pause)(character, false), wantsAnswer),
    'pause',
  );
  route(
    'save',
    saveSchema,
    async (sender, input) => {
      if (surroundings.waitingForStore())
        return new Refused('store_unavailable', 'The store is not answering');
      await surroundings.quotas.spendWork(sender, world.lastSaved);
      return world.save(input?.name ?? undefined);
    },
    'save',
  );
  // Without a fallback, Colyseus puts an unknown type in the close reason, and a long one stops the process.
  room.onMessage('*', (client: Client) => room.kickClient(client.sessionId, CloseCode.WITH_ERROR));
}
