import { type Client, ClientState, CloseCode, type MessageContext, Room } from '@colyseus/core';
import pLimit from 'p-limit';
import { z } from 'zod';
import { hasCode, TidekeepError } from '../../../shared/protocol/errors.ts';
import { limits } from '../../../shared/protocol/limits.ts';
import {
  closeCodes,
  MOST_SPEED,
  type Playback,
  type RoomMessages,
  type RoomStatus,
} from '../../../shared/protocol/room.ts';
import { DAY_MS, MINUTE_MS, PULSE_MS, TICK_MS } from '../../../shared/protocol/time.ts';
import { ClientLink } from '../../colyseus/client-link.ts';
import { framesPerSecond } from '../../storage/recording.ts';
import { validate } from '../../storage/validate.ts';
import { onEveryPulse } from '../pulse.ts';
import { refusalOf } from '../room-messages.ts';
import { isPaused } from '../seating.ts';
import { pausingCharacters } from '../simulation.ts';
import { RoomView } from '../view/room-view.ts';
import { layoutOf } from '../view/view-encoder.ts';
import type { Cursor } from './cursor.ts';
import { momentSchema } from './moment.ts';
import type { Replayer } from './replayer.ts';

export const REPLAY_ROOM_NAME = 'tidekeep-replay';
const ACCESS_CHECK_MS = 5000;
/** A replay that stands still for this long gives its place to another. */
const IDLE_MS = 15 * MINUTE_MS;
/** Where only saves can be shown, playing shows each for this long. */
const SAVE_SHOWN_MS = 1500;
/** A replay that has to wait for its share slows down, and does not rush afterwards. */
const MOST_CAUGHT_UP_MS = 3 * TICK_MS;

const playSchema = z.strictObject({ speed: z.number().positive().max(MOST_SPEED).default(1) }).prefault({});

export interface ReplaySetup {
  /** It stands at the first moment to show. */
  replayer: Replayer;
  release: string;
  /** The viewer's, if they have one. */
  playerId?: string;
  /** Runs work on the replays' share of the thread. */
  spend(work: () => void): Promise<void>;
  /** Rejects once the viewer may no longer watch. */
  checkAccess(): Promise<unknown>;
  report(error: unknown): void;
  closed(): void;
}

/** Shows one viewer a world's past. It holds no lease and cannot write. */
export class ReplayRoom extends Room {
  /** Those of this process whose viewer is connected. */
  static readonly watched = new Set<ReplayRoom>();
  override maxClients = 1;
  #setup!: ReplaySetup;
  /** What the client's view was made from. */
  #shown!: { cursor: Cursor; character?: string; view: RoomView; roster: number };
  #viewer: { client: Client; link: ClientLink } | undefined;
  readonly #oneAtATime = pLimit(1);
  #seeks = 0;
  #speed = 0;
  #timer: NodeJS.Timeout | undefined;
  /** The time up to which frames have been run. */
  #playedTo = 0;
  #stopPulse = () => {};
  #idleMs = 0;
  #uncheckedMs = 0;

  /** Its one seat is reserved by the route that made it, and never by matchmaking. */
  static override async onAuth(): Promise<boolean> {
    return false;
  }

  override onCreate({ setup }: { setup: ReplaySetup }): void {
    this.#setup = setup;
    // Without a timestep, however rare, Colyseus answers a null patch rate with a 60 Hz timer of its own.
    this.setTimestep(() => {}, DAY_MS);
    this.patchRate = null;
    this.#makeView();
    this.#route('seek', (message) => this.#seek(message));
    this.#route('play', (message) =>
      this.#setSpeed(validate(playSchema, message, 'bad_request', 'play').speed),
    );
    this.#route('pause', () => this.#setSpeed(0));
    // Without a fallback, Colyseus puts an unknown type in the close reason, and a long one stops the process.
    this.onMessage('*', () => {});
  }

  override onJoin(client: Client): void {
    const link = new ClientLink(client, () => this.kickClient(client.sessionId, CloseCode.WITH_ERROR));
    client.raw = (message, _options, sent) => link.prepare(message, sent)();
    this.#viewer = { client, link };
    ReplayRoom.watched.add(this);
    this.#stopPulse = onEveryPulse(() => this.#pulse(client, link));
    // The viewer's own part is in their first view only once a patch has been made for them.
    this.#shown.view.publish();
    this.#tell('welcome', {
      may: ['watch'],
      tickRate: this.#cursor.simulation.game.tickRate,
      release: this.#setup.release,
      status: this.#status,
      playback: this.#playback,
    });
  }

  override onDispose(): void {
    ReplayRoom.watched.delete(this);
    this.#stopPulse();
    clearInterval(this.#timer);
    this.#viewer = undefined;
    this.#setup?.closed();
  }

  override onUncaughtException(error: Error, method: string): void {
    if (method !== 'onCreate') this.#setup.report(error);
  }

  get playerId(): string | undefined {
    return this.#setup.playerId;
  }

  get #cursor(): Cursor {
    return this.#setup.replayer.cursor;
  }

  get #status(): RoomStatus {
    const { state } = this.#cursor.simulation;
    return {
      characters: state.characters,
      paused: isPaused(state),
      pausedBy: pausingCharacters(state),
      waitingForStore: false,
    };
  }

  get #playback(): Playback {
    const { tick, character, notice } = this.#cursor;
    const { moment } = this.#setup.replayer;
    return {
      ...moment,
      tick,
      speed: this.#speed,
      ...(character && { character }),
      ...(notice && { notice }),
    };
  }

  #tell<Name extends keyof RoomMessages>(name: Name, message: RoomMessages[Name]): void {
    this.#viewer?.client.send(name as string, message);
  }

  #route(type: string, handle: (message: unknown) => Promise<void>): void {
    const answer = async (message: unknown, context: MessageContext) => {
      this.#idleMs = 0;
      try {
        return await handle(message);
      } catch (error) {
        if (!(error instanceof TidekeepError)) this.#setup.report(error);
        return context.reject(refusalOf(error, this.#cursor.simulation.game));
      }
    };
    this.onMessage(type, (_client: Client, message: unknown, context: MessageContext) =>
      answer(message, context),
    );
  }

  /** Of the seeks that are waiting, only the last is made, so a drag along the timeline builds no queue. */
  #seek(message: unknown): Promise<void> {
    const moment = validate(momentSchema, message, 'bad_request', 'seek');
    const seek = ++this.#seeks;
    return this.#oneAtATime(async () => {
      if (seek !== this.#seeks || !this.#viewer) return;
      await this.#setup.replayer.seek(moment);
      await this.#show([]);
      this.#playedTo = performance.now();
    });
  }

  #setSpeed(speed: number): Promise<void> {
    return this.#oneAtATime(() => this.#changeSpeed(speed));
  }

  #changeSpeed(speed: number): void {
    clearInterval(this.#timer);
    this.#speed = speed;
    this.#playedTo = performance.now();
    this.#tell('playback', this.#playback);
    if (speed === 0 || !this.#viewer) return;
    this.#timer = setInterval(() => {
      if (this.#oneAtATime.activeCount === 0)
        this.#oneAtATime(() => this.#play()).catch((error) => this.#fail(error));
    }, TICK_MS);
  }

  async #play(): Promise<void> {
    const { replayer } = this.#setup;
    const frameMs = 1000 / framesPerSecond(this.#cursor.simulation.game.tickRate) / this.#speed;
    const now = performance.now();
    this.#playedTo = Math.max(this.#playedTo, now - frameMs - MOST_CAUGHT_UP_MS);
    const frames = Math.floor((now - this.#playedTo) / frameMs);
    if (frames < 1) return;
    this.#playedTo += frames * frameMs;
    const { events, hasStopped } = await replayer.advance(frames);
    await this.#show(events);
    const { notice, stretch } = this.#cursor;
    if (hasStopped) this.#changeSpeed(0);
    else if (notice && !stretch.isFault) this.#playedTo = now + SAVE_SHOWN_MS / this.#speed;
  }

  /** The client joins again at its last moment, and is then told if that is refused for good. */
  #fail(error: unknown): void {
    if (!(error instanceof TidekeepError)) this.#setup.report(error);
    this.#close(closeCodes.moved);
  }

  #close(code: number): void {
    if (this.#viewer) this.kickClient(this.#viewer.client.sessionId, code);
  }

  #makeView(): void {
    const cursor = this.#cursor;
    const { simulation, character } = cursor;
    const view = new RoomView(this, simulation, { characterOf: () => character });
    this.#shown = { cursor, character, view, roster: simulation.rosterVersion };
  }

  #show(events: unknown[]): Promise<void> {
    return this.#setup.spend(() => {
      const client = this.#viewer?.client;
      if (!client) return;
      const cursor = this.#cursor;
      const { game, rosterVersion } = cursor.simulation;
      const isJump =
        cursor !== this.#shown.cursor || (game.mine && cursor.character !== this.#shown.character);
      if (isJump || rosterVersion !== this.#shown.roster) this.#tell('status', this.#status);
      this.#shown.roster = rosterVersion;
      if (isJump) this.#jump(client);
      else this.#shown.view.publish();
      if (events.length > 0) this.#tell('events', events);
      this.#tell('playback', this.#playback);
    });
  }

  /** No patch leads from one world to another, so the client starts a new view, as on joining. */
  #jump(client: Client): void {
    this.#makeView();
    this.#tell('jump', layoutOf(this.#cursor.simulation.game).handshake);
    client.raw(this.#shown.view.firstStateFor(client));
  }

  #pulse(client: Client, link: ClientLink): void {
    this.#idleMs = this.#speed > 0 ? 0 : this.#idleMs + PULSE_MS;
    if (!link.pulse()) this.#close(closeCodes.lagging);
    else if (this.#idleMs > (client.state === ClientState.JOINING ? limits.joinAnswerMs : IDLE_MS))
      this.#close(closeCodes.idle);
    else this.#tell('pulse', undefined);
    this.#uncheckedMs += PULSE_MS;
    if (this.#uncheckedMs < ACCESS_CHECK_MS) return;
    this.#uncheckedMs = 0;
    this.#setup.checkAccess().catch((error) => {
      if (hasCode(error, 'forbidden', 'not_found')) this.#close(closeCodes.removed);
      else if (hasCode(error, 'banned', 'unauthorized')) this.#close(closeCodes.kicked);
    });
  }
}
