import { Client, type Room } from '@colyseus/sdk';
import type { z } from 'zod';
import { errorStatus, hasCode, messageOf, TidekeepError } from '../protocol/errors.ts';
import {
  closeCodes,
  type Notice,
  type Refusal,
  type RoomMessages,
  type RoomStatus,
  type Saved,
  type Welcome,
} from '../protocol/room.ts';
import { LEASE_MS, SILENCE_MS } from '../protocol/time.ts';
import type { Api } from './api.ts';

export type CommandSchemas = Record<string, z.ZodType>;

/** `closed` is final. */
export type Link = 'connected' | 'rejoining' | 'closed';

export interface SessionEvents<View, Event> {
  /** A patch has been applied. */
  view: View;
  /** A new room took over. `view` is a new object, its tick may be any, and held input has been let go. */
  rejoined: View;
  link: Link;
  status: RoomStatus;
  /** The game's events of one patch. */
  events: Event[];
  notice: Notice;
  /** The world was stored, at anyone's request or by itself. */
  saved: Saved;
  /** The room rejoined runs another release, so a page should reload. */
  upgraded: undefined;
}

/** The room said no, or was gone before it answered (`disconnected`). A command is never sent twice. */
export class RequestError extends Error implements Refusal {
  override readonly name = 'RequestError';

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const RETRY_MS = 100;
const SLOWEST_RETRY_MS = 1000;
/** Retries stay quick for as long as a failover takes, and then ease off. */
const EAGER_MS = 6000;
const FIRST_JOIN_MS = 15_000;
const WATCH_MS = 250;
const finalReasons: Record<number, Refusal> = {
  [closeCodes.replaced]: { code: 'replaced', message: 'You joined this world from somewhere else' },
  [closeCodes.removed]: { code: 'removed', message: 'You are no longer a member of this world' },
};

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const isPassing = (error: unknown) =>
  !(error instanceof TidekeepError) || errorStatus[error.code] >= 500 || error.code === 'rate_limited';

/** One player's place in one world. It outlasts rooms: when one is lost, it joins the next by itself. */
export class Session<
  View = unknown,
  Commands extends CommandSchemas = CommandSchemas,
  Event = unknown,
  Answers = Record<string, unknown>,
> {
  link: Link = 'rejoining';
  status: RoomStatus = { characters: [], paused: false, waitingForStore: false };
  /** Every notice so far. Some come with the join, before anyone can listen. */
  readonly notices: Notice[] = [];
  /** Why it closed, unless by `leave`. */
  closedBy: Refusal | undefined;
  view!: View;
  /** The SDK's room of the moment. */
  room!: Room;
  #welcome: Welcome | undefined;
  #silentMs = 0;
  #looking = false;
  #watch: ReturnType<typeof setInterval> | undefined;
  readonly #listeners = new Map<string, Set<(value: never) => void>>();

  private constructor(
    private readonly api: Api,
    readonly worldId: string,
    private readonly invite?: string,
  ) {}

  /** Resolves once the view holds the player's own character. */
  static async join<View, Commands extends CommandSchemas, Event>(
    api: Api,
    worldId: string,
    invite?: string,
  ) {
    const session = new Session<View, Commands, Event>(api, worldId, invite);
    await session.#connect(
      (error, waitedMs) => isPassing(error) && !hasCode(error, 'server_full') && waitedMs < FIRST_JOIN_MS,
    );
    return session;
  }

  /** The id of the player's own character. */
  get character(): string {
    return this.#welcome?.character ?? '';
  }

  /** Returns a function that stops listening. */
  on<Name extends keyof SessionEvents<View, Event>>(
    name: Name,
    listener: (value: SessionEvents<View, Event>[Name]) => void,
  ): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** Sends a command and expects no answer. Dropped while the link is down. */
  send<Type extends keyof Commands & string>(type: Type, input?: z.input<Commands[Type]>): void {
    if (this.link === 'connected') this.room.send(type as string, input);
  }

  /** Sends a command, and resolves to its answer once its tick is stored. */
  request<Type extends keyof Commands & string>(
    type: Type,
    input?: z.input<Commands[Type]>,
  ): Promise<Answers[Type & keyof Answers]> {
    return this.#request(type, input);
  }

  /** A save with a name is kept until it is deleted. */
  save(name?: string): Promise<Saved> {
    return this.#request('save', { name });
  }

  pause(): Promise<void> {
    return this.#request('pause');
  }

  resume(): Promise<void> {
    return this.#request('resume');
  }

  leave(): void {
    if (this.link === 'closed') return;
    this.#abandonRoom();
    this.#setLink('closed');
  }

  async #request<Answer>(type: string, input?: unknown): Promise<Answer> {
    try {
      return await this.room.request(type, input);
    } catch (error) {
      const { name, reason } = error as { name?: string; reason?: Refusal };
      if (name === 'no_handler') throw new RequestError('bad_request', `The game has no command "${type}"`);
      throw new RequestError(reason?.code ?? 'disconnected', reason?.message ?? messageOf(error));
    }
  }

  #emit<Name extends keyof SessionEvents<View, Event>>(name: Name, value: SessionEvents<View, Event>[Name]) {
    for (const listener of this.#listeners.get(name) ?? []) listener(value as never);
  }

  #setLink(link: Link): void {
    this.link = link;
    this.#emit('link', link);
  }

  async #connect(
    shouldRetry: (error: unknown, waitedMs: number) => boolean,
    firstTimeoutMs = SILENCE_MS,
  ): Promise<void> {
    const started = performance.now();
    for (let attempt = 0; this.link !== 'closed'; attempt++) {
      try {
        // A frozen process never answers, so give up early at first; a slow one needs longer each time.
        const timeoutMs = attempt === 0 ? firstTimeoutMs : SILENCE_MS * (1 + attempt / 4);
        return await this.#enter(Math.min(timeoutMs, FIRST_JOIN_MS));
      } catch (error) {
        const waitedMs = performance.now() - started;
        if (!shouldRetry(error, waitedMs)) throw error;
        // The first to be asked is often the process that was lost, and the next need not be waited for.
        if (attempt > 0) await sleep(waitedMs < EAGER_MS ? RETRY_MS : SLOWEST_RETRY_MS);
      }
    }
  }

  async #enter(timeoutMs: number): Promise<void> {
    const seat = await this.api.reserveSeat(this.worldId, this.invite, Math.round(timeoutMs));
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const lost = () => new TidekeepError('unreachable', 'The room did not let us in');
    await new Promise<void>((resolve, reject) => {
      timer = setTimeout(() => reject(lost()), timeoutMs * 2);
      new Client(this.api.url).consumeSeatReservation(seat).then((room) => {
        // The SDK would dial the same dead address for a minute. Joining again finds the new owner.
        room.reconnection.enabled = false;
        const close = () => closeQuietly(room);
        if (!wanted) return close();
        room.onLeave(() => reject(lost()));
        room.onMessage('*', () => {});
        room.onMessage('welcome', (welcome: Welcome) => {
          if (wanted && this.link !== 'closed') this.#adopt(room, welcome);
          else close();
          resolve();
        });
      }, reject);
    }).finally(() => {
      wanted = false;
      clearTimeout(timer);
    });
  }

  #adopt(room: Room, welcome: Welcome): void {
    const previous = this.#welcome;
    this.#welcome = welcome;
    this.room = room;
    this.view = room.state;
    this.status = welcome.status;
    const receive = <Name extends keyof RoomMessages>(
      name: Name,
      use: (message: RoomMessages<Event>[Name]) => void,
    ) =>
      room.onMessage(name as string, (message) => {
        this.#silentMs = 0;
        use(message);
      });
    receive('pulse', () => {});
    receive('events', (events) => this.#emit('events', events));
    receive('saved', (saved) => this.#emit('saved', saved));
    receive('status', (status) => {
      this.status = status;
      this.#emit('status', status);
    });
    receive('notice', (notice) => {
      this.notices.push(notice);
      this.#emit('notice', notice);
    });
    room.onStateChange(() => {
      this.#silentMs = 0;
      this.#emit('view', this.view);
    });
    room.onLeave((code) => this.#lose(finalReasons[code]));
    // Counting checks rather than reading a clock: a page that was itself frozen has heard nothing yet.
    this.#silentMs = 0;
    this.#watch = setInterval(() => {
      this.#silentMs += WATCH_MS;
      if (this.#silentMs > SILENCE_MS) this.#lose();
      else if (this.status.waitingForStore) void this.#lookForNewOwner();
    }, WATCH_MS);
    this.#setLink('connected');
    if (!previous) return;
    if (previous.release !== welcome.release) this.#emit('upgraded', undefined);
    this.#emit('status', this.status);
    this.#emit('rejoined', this.view);
  }

  /** A room that has lost its store cannot know that another process has taken its world. */
  async #lookForNewOwner(): Promise<void> {
    if (this.#looking) return;
    this.#looking = true;
    await sleep(LEASE_MS);
    const { room } = this;
    if (this.link === 'connected' && this.status.waitingForStore) {
      const seat = await this.api.reserveSeat(this.worldId, undefined, SILENCE_MS).catch(() => undefined);
      if (seat && seat.roomId !== room.roomId && room === this.room) this.#lose();
    }
    this.#looking = false;
  }

  #abandonRoom(): void {
    clearInterval(this.#watch);
    if (this.link === 'connected') closeQuietly(this.room);
  }

  #lose(reason?: Refusal): void {
    if (this.link !== 'connected') return;
    this.#abandonRoom();
    const close = (closedBy: Refusal) => {
      this.closedBy = closedBy;
      this.#setLink('closed');
    };
    if (reason) {
      close(reason);
      return;
    }
    this.#setLink('rejoining');
    // In a rolling upgrade an old process refuses the world, and the next one asked may be new.
    const shouldRetry = (error: unknown) => isPassing(error) || hasCode(error, 'save_too_new');
    const seemsFrozen = this.#silentMs > SILENCE_MS;
    this.#connect(shouldRetry, seemsFrozen ? SILENCE_MS / 2 : SILENCE_MS).catch((error: TidekeepError) =>
      close({ code: error.code, message: error.message }),
    );
  }
}

function closeQuietly(room: Room): void {
  room.onStateChange.clear();
  room.onLeave.clear();
  room.connection.events.onmessage = () => {};
  room.connection.close();
}
