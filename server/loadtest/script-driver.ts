import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, type Room } from '@colyseus/sdk';
import { random } from '../../shared/math/random.ts';
import {
  type BotPlace,
  type BotScript,
  type BotTools,
  importScript,
  PATIENCE_MS,
  toolsFor,
} from './bot-script.ts';
import type { Driver, RoomPlan } from './plan.ts';
import type { RoomMeter, Tally } from './tally.ts';

const PING_EVERY_MS = 1000;
const GOODBYE_MS = 5000;

async function giveUp(what: string): Promise<never> {
  await sleep(PATIENCE_MS);
  throw new Error(`${what} took more than ${PATIENCE_MS / 1000} s`);
}

const ping = (room: Room) => new Promise((resolve) => room.ping(resolve));

/** One at a time, so that a stalled room is not sent a pile of them. */
function timePings(room: Room, tools: BotTools, tally: Tally): void {
  let answered = true;
  tools.every(PING_EVERY_MS, async () => {
    if (!answered) return;
    answered = false;
    await tally.time('ping', () => ping(room));
    answered = true;
  });
}

/** Plays rooms of any Colyseus server with the user's script. */
class ScriptDriver implements Driver {
  readonly #runId = randomUUID().slice(0, 8);
  readonly #playing = new Map<Room, AbortController>();

  constructor(
    private readonly plan: RoomPlan,
    private readonly script: BotScript,
    private readonly tally: Tally,
  ) {}

  async open(index: number): Promise<void> {
    const { plan, script, tally } = this;
    const key = `loadtest-${this.#runId}-${index}`;
    let roomId: string | undefined;
    for (let player = 0; player < plan.players; player++) {
      const dice = { rng: ((plan.seed + index) * 31 + player) | 0 };
      const place = { room: index, player, key, random: () => random(dice) };
      const seated = () => Promise.race([this.#seat(place, roomId), giveUp('A join')]);
      const { room, tools, decodes } = await tally.time(player === 0 ? 'load' : 'join', seated);
      roomId = room.roomId;
      if (player === 0) {
        this.#countPatches(room, tally.meter(index), decodes);
        timePings(room, tools, tally);
      }
      // A script may play in a loop that never ends. Its worker counts what it throws later.
      void script.default(room, tools);
    }
  }

  async close(): Promise<void> {
    for (const stop of this.#playing.values()) stop.abort();
    const leaving = [...this.#playing.keys()].map((room) => room.leave());
    await Promise.race([Promise.all(leaving), sleep(GOODBYE_MS)]);
    await Promise.race([this.script.close?.(), giveUp("The bot's close")]);
  }

  #join(place: BotPlace, roomId: string | undefined): Promise<Room> {
    const { plan, script } = this;
    const client = new Client(plan.url);
    if (script.join) return script.join(client, { ...place, name: plan.room, roomId });
    const options = script.options?.(place) ?? {};
    return roomId ? client.joinById(roomId, options) : client.create(plan.room, options);
  }

  async #seat(place: BotPlace, roomId: string | undefined) {
    const { script, tally } = this;
    const room = await this.#join(place, roomId);
    const stop = new AbortController();
    this.#playing.set(room, stop);
    room.reconnection.enabled = false;
    room.onMessage('*', () => {});
    room.onError((code, message) => tally.fail(`The room sent the error ${code}: ${message}`));
    room.onLeave((code) => {
      if (!stop.signal.aborted) tally.fail(`A bot lost its room, with the code ${code}`);
      this.#playing.delete(room);
      stop.abort();
    });
    // A room with no state sends none. The server answers this only after the state of one that has.
    await ping(room);
    const decodes = script.decodes ? script.decodes(place) : true;
    tally.tap(room, decodes);
    return { room, decodes, tools: toolsFor(room, place, tally, stop.signal) };
  }

  #countPatches(room: Room, meter: RoomMeter, decodes: boolean): void {
    const { tick = (state) => state?.tick } = this.script;
    meter.start();
    room.onStateChange((state) =>
      decodes ? meter.patched(state, tick(state)) : meter.patched({}, undefined),
    );
  }
}

export const scriptDriver = async (plan: RoomPlan, tally: Tally): Promise<Driver> =>
  new ScriptDriver(plan, await importScript(plan.script), tally);
