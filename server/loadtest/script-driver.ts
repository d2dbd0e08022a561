import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Client, type Room } from '@colyseus/sdk';
import { random } from '../../shared/math/random.ts';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Driver, RoomPlan } from './plan.ts';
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

const PING_EVERY_MS = 1000;
const PATIENCE_MS = 15_000;
const GOODBYE_MS = 5000;

async function importScript(path: string): Promise<BotScript> {
  const script = await import(pathToFileURL(path).href).catch((cause) => {
    throw new Error(`The bot ${path} cannot be loaded: ${messageOf(cause)}`);
  });
  if (typeof script.default === 'function') return script;
  throw new Error(`The bot ${path} must have a default export: function (room, bot) { ... }`);
}

async function giveUp(what: string): Promise<never> {
  await sleep(PATIENCE_MS);
  throw new Error(`${what} took more than ${PATIENCE_MS / 1000} s`);
}

function toolsFor(room: Room, place: BotPlace, tally: Tally, signal: AbortSignal): BotTools {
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

/** Plays rooms of any Colyseus server with the user's script. */
export async function scriptDriver(plan: RoomPlan, tally: Tally): Promise<Driver> {
  const script = await importScript(plan.script);
  const { tick = (state) => state?.tick, decodes = () => true } = script;
  const run = randomUUID().slice(0, 8);
  const playing = new Map<Room, AbortController>();

  function join(place: BotPlace, roomId: string | undefined): Promise<Room> {
    const client = new Client(plan.url);
    if (script.join) return script.join(client, { ...place, name: plan.room, roomId });
    const options = script.options?.(place) ?? {};
    return roomId ? client.joinById(roomId, options) : client.create(plan.room, options);
  }

  async function seat(place: BotPlace, roomId: string | undefined) {
    const room = await join(place, roomId);
    const stop = new AbortController();
    playing.set(room, stop);
    room.reconnection.enabled = false;
    room.onMessage('*', () => {});
    room.onError((code, message) => tally.fail(`The room sent the error ${code}: ${message}`));
    room.onLeave((code) => {
      if (!stop.signal.aborted) tally.fail(`A bot lost its room, with the code ${code}`);
      playing.delete(room);
      stop.abort();
    });
    // A room with no state sends none. The server answers this only after the state of one that has.
    await new Promise((resolve) => room.ping(resolve));
    tally.tap(room, decodes(place));
    return { room, tools: toolsFor(room, place, tally, stop.signal) };
  }

  function watch(index: number, room: Room, tools: BotTools): void {
    const meter = tally.meter(index);
    const decoded = decodes(tools);
    meter.start();
    room.onStateChange((state) =>
      decoded ? meter.patched(state, tick(state)) : meter.patched({}, undefined),
    );
    let answered = true;
    tools.every(PING_EVERY_MS, () => {
      if (!answered) return;
      answered = false;
      void tally
        .time('ping', () => new Promise((resolve) => room.ping(resolve)))
        .then(() => {
          answered = true;
        });
    });
  }

  return {
    async open(index) {
      let roomId: string | undefined;
      for (let player = 0; player < plan.players; player++) {
        const dice = { rng: ((plan.seed + index) * 31 + player) | 0 };
        const place = { room: index, player, key: `loadtest-${run}-${index}`, random: () => random(dice) };
        const joined = () => Promise.race([seat(place, roomId), giveUp('A join')]);
        const { room, tools } = await tally.time(player === 0 ? 'load' : 'join', joined);
        roomId = room.roomId;
        if (player === 0) watch(index, room, tools);
        // A script may play in a loop that never ends. Its worker counts what it throws later.
        void script.default(room, tools);
      }
    },
    async close() {
      for (const stop of playing.values()) stop.abort();
      await Promise.race([Promise.all([...playing.keys()].map((room) => room.leave())), sleep(GOODBYE_MS)]);
      await Promise.race([script.close?.(), giveUp("The bot's close")]);
    },
  };
}
