import { setTimeout as sleep } from 'node:timers/promises';
import type { TidekeepClient } from '../../shared/net/client.ts';
import type { RequestError } from '../../shared/net/request.ts';
import type { Session } from '../../shared/net/session.ts';
import type { WorldInfo } from '../../shared/protocol/http.ts';
import type { Game } from '../define-game/define-game.ts';
import type { RoomMeter, Tally } from './tally.ts';

type View = { tick?: number; mine?: unknown };

export interface TableSetup {
  game: Game;
  world: WorldInfo;
  /** The owner first. */
  clients: readonly TidekeepClient[];
  seed: number;
  tally: Tally;
  meter: RoomMeter;
}

/** A timed command costs the server an answer, so each room times only one in this long. */
const TIMED_EVERY_MS = 1000;
const UNLOAD_POLL_MS = 100;
const UNLOAD_PATIENCE_MS = 30_000;
/** Any other refusal is the rules' own, and answers a command as well as consent does. */
const FAILURES = ['disconnected', 'bad_request', 'forbidden', 'rate_limited', 'internal', 'moving'];

/** One world and its bots. Every player gets the same view, so unless the game has `mine`, one socket decodes it for all. */
export class GameTable {
  #sessions: Session<View>[] = [];
  #ended = false;
  #timedAt = 0;
  /** How far into a tick the bots act. People's commands do not arrive in step with the server's tick. */
  #phase = Math.random();

  constructor(private readonly setup: TableSetup) {}

  /** Seats every bot. The first join is the one that loads the world. */
  async enter(): Promise<void> {
    const { clients, world, tally } = this.setup;
    try {
      for (const [place, client] of clients.entries()) {
        const join = () => client.join<View>(world.id, world.invite);
        this.#adopt(
          await tally.time(place === 0 ? 'load' : 'join', join),
          place === 0 || !!this.setup.game.mine,
        );
        if (this.#ended) return this.#leave();
      }
    } catch (error) {
      this.#leave();
      throw error;
    }
    this.#play();
  }

  async save(): Promise<number | undefined> {
    const [first] = this.#sessions;
    return first && (await this.setup.tally.time('save', () => first.save())).tick;
  }

  /** Saves, leaves, waits until the world is unloaded and resumes it, again and again. */
  async cycle(seconds: number): Promise<void> {
    for (let share = Math.random(); !this.#ended; share = 0.75 + Math.random() / 2) {
      await sleep(seconds * 1000 * share);
      await this.#saveAndResume().catch((error) => this.#fail(error));
    }
  }

  /** Removing the world first spares the server a last save that would fail. */
  async end(remove: () => Promise<void>): Promise<void> {
    this.#ended = true;
    await remove().finally(() => this.#leave());
  }

  async #saveAndResume(): Promise<void> {
    const { clients, world } = this.setup;
    if (this.#ended) return;
    const savedTick = (await this.save()) ?? 0;
    const seenTick = Math.max(savedTick, this.#sessions[0]?.view.tick ?? 0);
    this.#leave();
    const deadline = performance.now() + UNLOAD_PATIENCE_MS;
    do {
      if (performance.now() > deadline) throw new Error('A world stayed loaded after everyone had left');
      await sleep(UNLOAD_POLL_MS);
    } while ((await clients[0]?.getWorld(world.id))?.live);
    await this.enter();
    const resumedTick = this.#sessions[0]?.view.tick ?? seenTick;
    if (resumedTick < seenTick) throw new Error('A world resumed before a tick that a player had seen');
  }

  #adopt(session: Session<View>, decodes: boolean): void {
    const tap = () => this.setup.tally.tap(session.room, decodes);
    tap();
    session.on('rejoined', tap);
    session.on('notice', ({ message }) => this.#fail(message));
    session.on('link', (link) => {
      if (link === 'rejoining') this.#fail('A bot lost its room');
      if (session.closedBy) this.#fail(session.closedBy.message);
    });
    this.#sessions.push(session);
  }

  #play(): void {
    const { game, seed, meter } = this.setup;
    const [watcher] = this.#sessions as [Session<View>];
    const seats = this.#sessions.map((session, place) => {
      const { character } = session;
      return { session, bot: game.bot?.({ character, seed: (seed * 31 + place) | 0 }) };
    });
    const act = () => {
      if (this.#ended || watcher.link !== 'connected') return;
      for (const { session, bot } of seats) {
        for (const [type, input] of bot?.(watcher.view, session.view.mine) ?? [])
          this.#send(session, type, input);
      }
    };
    meter.start();
    watcher.on('view', (view) => {
      meter.patched(view, view.tick);
      setTimeout(act, (this.#phase * 1000) / game.tickRate);
    });
  }

  /** A request is answered right after the patch of its tick. */
  #send(session: Session<View>, type: string, input: unknown): void {
    const sentAt = performance.now();
    if (sentAt - this.#timedAt < TIMED_EVERY_MS || session.link !== 'connected') {
      session.send(type, input);
      return;
    }
    this.#timedAt = sentAt;
    this.#phase = Math.random();
    const answered = () => this.setup.tally.record('command', performance.now() - sentAt);
    session.request(type, input).then(answered, (error: RequestError) => {
      if (!FAILURES.includes(error.code)) answered();
      else if (session.link !== 'closed') this.#fail(error);
    });
  }

  #leave(): void {
    this.setup.meter.stop();
    for (const session of this.#sessions.splice(0)) session.leave();
  }

  #fail(error: unknown): void {
    if (!this.#ended) this.setup.tally.fail(error);
  }
}
