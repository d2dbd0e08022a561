import type { Room } from '@colyseus/sdk';
import type { z } from 'zod';
import { hasCode, type TidekeepError } from '../protocol/errors.ts';
import type { Action } from '../protocol/http.ts';
import {
  closeCodes,
  type Notice,
  type Playback,
  type Refusal,
  type RoomMessages,
  type RoomStatus,
  type Saved,
  SEEN_MESSAGE,
  type Welcome,
} from '../protocol/room.ts';
import { SILENCE_MS, TICKS_PER_SECOND } from '../protocol/time.ts';
import type { Api } from './api.ts';
import { closeQuietly, enterRoom } from './enter-room.ts';
import type { Entrance } from './entrances.ts';
import { Listeners } from './listeners.ts';
import { Motion } from './motion.ts';
import { startNewView } from './replay.ts';
import { askRoom, checkCommandsTo } from './request.ts';
import { firstJoin, keepTrying, type RetryPolicy, rejoin, rejoinAfterSilence } from './retry.ts';
import { Watchdog } from './watchdog.ts';

export type CommandSchemas = Record<string, z.ZodType>;

/** `closed` is final. */
export type Link = 'connected' | 'rejoining' | 'closed';

export interface SessionEvents<View, Event> {
  /** A patch has been applied. */
  view: View;
  /** A new room took over, or a replay jumped. `view` is a new object, its tick may be any, and held input has been let go. */
  rejoined: View;
  link: Link;
  status: RoomStatus;
  /** The game's events of one patch. */
  events: Event[];
  notice: Notice;
  /** The world was stored, at anyone's request or by itself. */
  saved: Saved;
  /** A replay has moved, or changed its speed. */
  playback: Playback;
  /** The room rejoined runs another release, so a page should reload. */
  upgraded: undefined;
}

const finalReasons: Record<number, Refusal> = {
  [closeCodes.replaced]: { code: 'replaced', message: 'You joined this world from somewhere else' },
  [closeCodes.idle]: { code: 'idle', message: 'The replay stood still for a long time, and was closed' },
  [closeCodes.kicked]: { code: 'kicked', message: "The server's operator has disconnected you" },
  [closeCodes.removed]: { code: 'removed', message: 'You are no longer a member of this world' },
};

const watchOver: Refusal = { code: 'removed', message: 'You may no longer watch this world' };

/** One player's place in one world. It outlasts rooms: when one is lost, it joins the next by itself. */
export class Session<
  View = unknown,
  Commands extends CommandSchemas = CommandSchemas,
  Event = unknown,
  Answers = Record<string, unknown>,
  Mine = unknown,
> {
  link: Link = 'rejoining';
  status: RoomStatus = { characters: [], paused: false, pausedBy: [], waitingForStore: false };
  /** Every notice so far. Some come with the join, before anyone can listen. */
  readonly notices: Notice[] = [];
  /** Why it closed, unless by `leave`. */
  closedBy: Refusal | undefined;
  view!: View;
  /** Only a replay has it. */
  playback: Playback | undefined;
  /** The SDK's room of the moment. */
  room!: Room;
  #worldId: string | undefined;
  #welcome: Welcome | undefined;
  /** Where the room's socket leads. */
  #roomAddress = '';
  /** The world's journal had reached at least this position in what the room has shown. */
  #seenPosition = 0;
  #motion!: Motion;
  #watchdog: Watchdog | undefined;
  readonly #listeners = new Listeners<SessionEvents<View, Event>>();

  private constructor(
    private readonly api: Api,
    private readonly entrance: Entrance,
  ) {}

  /** Resolves once the view has come, with the player's own character in it. */
  static async open(api: Api, entrance: Entrance): Promise<Session> {
    const session = new Session(api, entrance);
    await session.#connect(firstJoin);
    return session;
  }

  get worldId(): string {
    return this.#worldId as string;
  }

  /** The id of the player's own character. A spectator has none. */
  get character(): string {
    return this.#welcome?.character as string;
  }

  /** What the game lets this player do to the world, such as `pause`. */
  get may(): Action[] {
    return this.#welcome?.may ?? [];
  }

  /** What only this character sees, if the game has `mine`. It changes in the same patches as the view. */
  get mine(): Mine {
    return (this.view as { mine: Mine }).mine;
  }

  /** An object of `view` or `mine` as it should be drawn at this moment: a copy, with its smooth fields between ticks. */
  smooth<Shown extends object>(object: Shown, nowMs = performance.now()): Shown {
    return this.#motion.at(object, nowMs);
  }

  /** Returns a function that stops listening. */
  on<Name extends keyof SessionEvents<View, Event>>(
    name: Name,
    listener: (value: SessionEvents<View, Event>[Name]) => void,
  ): () => void {
    return this.#listeners.add(name, listener);
  }

  /** Sends a command and expects no answer. Dropped while the link is down. Throws if it is too large. */
  send<Type extends keyof Commands & string>(type: Type, input?: z.input<Commands[Type]>): void {
    if (this.link !== 'connected') return;
    this.room.send(type as string, input);
    this.#watchdog?.expectWord();
  }

  /** Sends a command, and resolves to its answer once its tick is stored. */
  request<Type extends keyof Commands & string>(
    type: Type,
    input?: z.input<Commands[Type]>,
  ): Promise<Answers[Type & keyof Answers]> {
    return this.#ask(type, input);
  }

  /** A save with a name is kept until it is deleted. */
  save(name?: string): Promise<Saved> {
    return this.#ask('save', { name });
  }

  /** Adds this player's pause. The world stands still while anyone's holds. */
  pause(): Promise<void> {
    return this.#ask('pause');
  }

  /** Ends every pause or, with `onlyMine`, this player's alone. */
  resume({ onlyMine = false } = {}): Promise<void> {
    return this.#ask('resume', { onlyMine });
  }

  leave(): void {
    if (this.link === 'closed') return;
    this.#abandonRoom();
    this.#setLink('closed');
  }

  #ask<Answer>(type: string, input?: unknown): Promise<Answer> {
    this.#watchdog?.expectWord();
    return askRoom(this.room, type, input);
  }

  #setLink(link: Link): void {
    this.link = link;
    this.#listeners.emit('link', link);
  }

  #connect(policy: RetryPolicy): Promise<void> {
    const isWanted = () => this.link !== 'closed';
    return keepTrying(policy, isWanted, async ({ seatMs, welcomeMs }) => {
      const { worldId, ...seat } = await this.entrance(Math.round(seatMs), this.#worldId, this.playback);
      this.#roomAddress = seat.publicAddress ?? this.api.url;
      await enterRoom(this.api.url, seat, welcomeMs, {
        welcomed: (room, welcome) => (isWanted() ? this.#adopt(worldId, room, welcome) : closeQuietly(room)),
        heard: () => this.#watchdog?.heard(),
      });
    });
  }

  #adopt(worldId: string, room: Room, welcome: Welcome): void {
    this.#worldId = worldId;
    const previous = this.#welcome;
    this.#welcome = welcome;
    const { loaded, now } = welcome.positions ?? { loaded: Number.POSITIVE_INFINITY, now: 0 };
    // The room answers with a notice of how much play the store has lost.
    if (previous && room.roomId !== this.room.roomId && this.#seenPosition > loaded)
      room.send(SEEN_MESSAGE, this.#seenPosition);
    this.#seenPosition = now;
    this.room = room;
    this.playback = welcome.playback;
    this.#adoptView(room);
    this.status = welcome.status;
    this.#watchdog = this.#watch(room, welcome);
    this.#relay(room);
    checkCommandsTo(room);
    this.#setLink('connected');
    if (!previous) return;
    if (previous.release !== welcome.release) this.#listeners.emit('upgraded', undefined);
    this.#listeners.emit('status', this.status);
    const { rollback } = welcome;
    if (rollback && rollback.revision > (previous.rollback?.revision ?? 0))
      this.#notify({ code: 'rolled_back', message: rollback.message });
    if (this.playback) this.#listeners.emit('playback', this.playback);
    this.#listeners.emit('rejoined', this.view);
  }

  #adoptView({ state }: Room): void {
    this.view = state;
    this.#motion = new Motion(state, 1000 / (this.#welcome?.tickRate || TICKS_PER_SECOND));
    this.#motion.update();
  }

  /** Passes on what the room says. */
  #relay(room: Room): void {
    const receive = <Name extends keyof RoomMessages>(
      name: Name,
      use: (message: RoomMessages<Event>[Name]) => void,
    ) => room.onMessage(name as string, use);
    receive('events', (events) => this.#listeners.emit('events', events));
    receive('saved', (saved) => this.#listeners.emit('saved', saved));
    receive('status', (status) => {
      this.status = status;
      this.#listeners.emit('status', status);
    });
    receive('notice', (notice) => {
      if (notice.code === 'went_back') this.#seenPosition = Number.NEGATIVE_INFINITY;
      this.#notify(notice);
    });
    receive('pulse', (position) => {
      this.#seenPosition = position ?? this.#seenPosition;
    });
    receive('jump', (handshake) => startNewView(room, handshake));
    receive('playback', (playback) => {
      this.playback = playback;
      this.#motion.speed = playback.speed || 1;
      this.#listeners.emit('playback', playback);
    });
    room.onStateChange((state) => {
      this.#seenPosition++;
      const hasJumped = state !== this.view;
      if (hasJumped) this.#adoptView(room);
      else this.#motion.update();
      this.#listeners.emit(hasJumped ? 'rejoined' : 'view', this.view);
    });
  }

  #notify(notice: Notice): void {
    this.notices.push(notice);
    this.#listeners.emit('notice', notice);
  }

  #watch(room: Room, { tickRate }: Welcome): Watchdog {
    room.onLeave((code) => {
      const isWatchOver = code === closeCodes.removed && !this.#welcome?.character;
      const reason = isWatchOver ? watchOver : finalReasons[code];
      if (reason) this.#close(reason);
      else this.#rejoin(rejoin);
    });
    return new Watchdog({
      isTurnBased: tickRate === 0,
      ping: () => room.ping(() => {}),
      isWaitingForStore: () => this.status.waitingForStore,
      isSuperseded: () =>
        this.entrance(SILENCE_MS, this.#worldId).then(
          ({ roomId }) => roomId !== room.roomId,
          (error) => hasCode(error, 'replaced'),
        ),
      onSilent: () => this.#rejoin(rejoinAfterSilence),
      onSuperseded: () => this.#rejoin(rejoin),
    });
  }

  #abandonRoom(): void {
    this.#watchdog?.stop();
    if (this.link === 'connected') closeQuietly(this.room);
  }

  #rejoin(policy: RetryPolicy): void {
    if (this.link !== 'connected') return;
    this.#abandonRoom();
    this.#setLink('rejoining');
    // A room is most often lost because its process is dead or stopping.
    this.api.passOver(this.#roomAddress);
    this.#connect(policy).catch(({ code, message }: TidekeepError) => this.#close({ code, message }));
  }

  #close(reason: Refusal): void {
    if (this.link === 'closed') return;
    this.closedBy = reason;
    this.leave();
  }
}
