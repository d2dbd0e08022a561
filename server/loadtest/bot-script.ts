// The file of `--bot`: what it exports, and the tools that it is given.
import { pathToFileURL } from 'node:url';
import type { Client, Room } from '@colyseus/sdk';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Tally } from './tally.ts';

/** Which bot of the test this is. Both numbers count from 0. */
export interface BotPlace {
  room: number;
  player: number;
  /** The same for all the bots of a room, and for no other room of any run. */
  key: string;
  /** From 0 up to 1, and the same in each run with the same `--seed`. */
  random(): number;
}

export interface BotTools<State = Room['state']> extends BotPlace {
  /** Repeats an action for as long as the bot is in its room. */
  every(intervalMs: number, action: () => unknown): void;
  /** Call it on sending a command. It times the wait for the first patch after which `shown` is true. */
  untilShown(shown: (state: State) => boolean): void;
  /** Times a request, as a command or as a save. */
  time<Answer>(name: 'command' | 'save', request: () => Promise<Answer>): Promise<Answer>;
}

/** What the file of `--bot` exports. */
export interface BotScript {
  default(room: Room, bot: BotTools): unknown;
  /** What to join with. */
  options?(place: BotPlace): object;
  /** By default a room's first bot creates it, and the others join it by its id. */
  join?(client: Client, place: BotPlace & { name: string; roomId?: string }): Promise<Room>;
  /** By default, `state.tick`. */
  tick?(state: Room['state']): number;
  /** A bot that does not decode patches costs far less, and its `room.state` stands still. */
  decodes?(place: BotPlace): boolean;
  /** Runs in each worker once its bots have left, to remove what they made. */
  close?(): unknown;
}

export const PATIENCE_MS = 15_000;

export async function importScript(path: string): Promise<BotScript> {
  const script = await import(pathToFileURL(path).href).catch((cause) => {
    throw new Error(`The bot ${path} cannot be loaded: ${messageOf(cause)}`);
  });
  if (typeof script.default === 'function') return script;
  throw new Error(`The bot ${path} must have a default export: function (room, bot) { ... }`);
}

export function toolsFor(room: Room, place: BotPlace, tally: Tally, signal: AbortSignal): BotTools {
  const awaited = new Map<(state: unknown) => boolean, number>();
  room.onStateChange((state) => {
    for (const [shown, sentAt] of awaited) {
      const waitedMs = performance.now() - sentAt;
      if (shown(state)) tally.record('command', waitedMs);
      else if (waitedMs > PATIENCE_MS) tally.fail('A command was never shown in the state');
      else continue;
      awaited.delete(shown);
    }
  });
  return {
    ...place,
    every(intervalMs, action) {
      // Due at fixed times, because setInterval falls behind and would go easy on the server.
      let dueAt = performance.now() + place.random() * intervalMs;
      const wait = () => setTimeout(run, dueAt - performance.now());
      const run = () => {
        if (signal.aborted) return;
        dueAt = Math.max(dueAt + intervalMs, performance.now());
        wait();
        action();
      };
      wait();
    },
    untilShown: (shown) => void awaited.set((state) => shown(state), performance.now()),
    time: (name, request) => tally.time(name, request),
  };
}
