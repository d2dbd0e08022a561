// Colyseus calls a room's hooks itself, and a subclass does not call `super`. So they are wrapped on the instance.
import { type IRoomCache, isDevMode, logger, matchMaker, ServerError } from '@colyseus/core';
import { hasCode, messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { guarded } from './contain-errors.ts';
import type { Loose } from './graph/graph.ts';
import { isClosing, isShuttingDown, wrap } from './internals.ts';
import { Doorway } from './players/doorway.ts';
import type { Roster } from './players/roster.ts';
import { SpareSeats } from './players/spare-seats.ts';
import { checkFields } from './room-fields.ts';
import { type RoomContext, RoomKeeper } from './room-keeper.ts';
import { gameOfRoom, nameOf, requireSaveId } from './room-save.ts';
import type { Timers } from './saved-clock.ts';
import { readSaving } from './saving-options.ts';
import { ASK_VACANCY, type Vacancy } from './storage/claim-save.ts';
import { SaveSlot } from './storage/save-slot.ts';
import { inDevelopment, warnOnce } from './warnings.ts';

const APPLICATION_ERROR = 526;

/** Colyseus sends an error's code as a number, and its message to anyone who asks for the room. */
function forClient(error: unknown): unknown {
  if (!(error instanceof TidekeepError)) return error;
  const ofStore = hasCode(error, 'store_unavailable', 'store_full') && !inDevelopment();
  if (ofStore) logger.error(error);
  return new ServerError(APPLICATION_ERROR, ofStore ? 'The store is not available' : error.message);
}

/** Notes which options are read. The others, such as a token for `onAuth`, have no place in a save. */
function watched(options: Loose, read: Map<string, unknown>): object {
  const watchedOptions = {};
  for (const [key, value] of Object.entries(options)) {
    const get = () => read.set(key, value).get(key);
    const set = (next: unknown) =>
      Object.defineProperty(watchedOptions, key, { value: next, writable: true });
    Object.defineProperty(watchedOptions, key, { get, set, enumerable: true, configurable: true });
  }
  return watchedOptions;
}

/** Takes a room from its creation to its disposal. */
export class RoomLife {
  /** Set once the room has its save and has loaded it. */
  loaded: { keeper: RoomKeeper; doorway: Doorway } | undefined;
  /** Set a little sooner, for `onLoad`. */
  roster: Roster | undefined;
  slot: SaveSlot | undefined;
  /** Set once the room's own `onCreate` has been called, which it is not in a surplus room. */
  #created = false;
  readonly #spareSeats: SpareSeats;
  readonly #hooks: Record<'onCreate' | 'onJoin' | 'onLeave' | 'onDispose', (...args: Loose[]) => unknown>;

  constructor(
    private readonly room: Loose,
    private readonly timers: Timers,
    private readonly baseKeys: readonly string[],
  ) {
    const own = (name: string) => room[name]?.bind(room) ?? (() => {});
    this.#hooks = {
      onCreate: own('onCreate'),
      onJoin: own('onJoin'),
      onLeave: own('onLeave'),
      onDispose: own('onDispose'),
    };
    const rethrow = (error: unknown) => Promise.reject(forClient(error));
    room.onCreate = (options: Loose) => this.#create(options).catch(rethrow);
    room.onJoin = (client: Loose, options: Loose, auth: unknown) =>
      this.#join(client, options, auth).catch(rethrow);
    room.onDispose = () => this.#dispose();
    this.#spareSeats = new SpareSeats(room);
    this.#watchDepartures();
    this.#watchSeats();
    this.#holdClock();
  }

  get #definition() {
    return matchMaker.getHandler(this.room.roomName);
  }

  async #create(options: Loose): Promise<void> {
    const { room } = this;
    const saving = readSaving(room.saving, room.constructor.name);
    const { options: fixed = {}, filterOptions } = this.#definition;
    if (isDevMode) throw new Error("Turn Colyseus's devMode off: it would restore a SavedRoom a second time");
    if (!('saveId' in fixed) && !filterOptions.includes('saveId'))
      throw new Error(`Define the room as defineRoom(${room.constructor.name}).filterBy(['saveId'])`);
    const game = { id: gameOfRoom(room.roomName), migrations: saving.migrations };
    const { roomId } = room;
    const slot = new SaveSlot(game, requireSaveId(options.saveId), roomId, () => this.#close());
    this.slot = slot;
    const elsewhere = await slot.claim(saving);
    if (elsewhere) return this.#sendTo(elsewhere);

    const saved = await slot.read();
    const read = new Map<string, unknown>();
    // Whoever resumes a room has not been through its `onAuth` yet, so their options count for nothing.
    const asFirstGiven = saved && { ...JSON.parse(saved.body.options), ...fixed, saveId: slot.saveId };
    this.#created = true;
    await this.#hooks.onCreate(asFirstGiven ?? watched(options, read));
    if (room.roomId !== roomId) warnOnce(room, 'a SavedRoom cannot choose its roomId. Join it by its saveId');
    room.roomId = roomId;
    const chosen = [...read].filter(([key]) => key !== 'saveId' && !(key in fixed));
    const { timers, baseKeys } = this;
    const keptOptions = saved?.body.options ?? JSON.stringify(Object.fromEntries(chosen));
    await this.#load({ room, saving, game, slot, timers, baseKeys, options: keptOptions }, saved);
  }

  async #load(context: RoomContext, saved: Awaited<ReturnType<SaveSlot['read']>>): Promise<void> {
    const { room, slot } = context;
    const keeper = new RoomKeeper(context);
    this.roster = keeper.roster;
    const doorway = new Doorway(context, keeper, this.#hooks);
    checkFields(context);
    // A room that could never be saved fails now, rather than after an evening's play.
    if (!saved) keeper.capture();
    else {
      await keeper.restore(saved.body.world, saved.header.gameVersion).catch((cause) => {
        throw new TidekeepError('save_invalid', `The save cannot be loaded: ${messageOf(cause)}`, { cause });
      });
      if (saved.damage) {
        const name = JSON.stringify(nameOf(slot.saveId));
        logger.warn(
          `${room.constructor.name}: ${name} resumes from the save before its last. ${saved.damage.message}`,
        );
      }
      await room.onLoad?.({ fellBack: !!saved.damage });
      await doorway.loaded();
    }
    this.loaded = { keeper, doorway };
  }

  /** Colyseus seats its caller in the listing that a new room has after its `create` event. */
  #sendTo(elsewhere: IRoomCache): void {
    const { room } = this;
    Object.assign(room._listing, { private: true, locked: true, unlisted: true });
    const definition = this.#definition;
    const swap = (created: unknown) => {
      if (created !== room) return;
      void room.disconnect();
      room._listing = elsewhere;
    };
    definition.setMaxListeners(0).on('create', swap);
    room._events.once('dispose', () => definition.off('create', swap));
  }

  async #join(client: Loose, options: Loose, auth: unknown): Promise<void> {
    // Colyseus matches any room if the option is left out, and `onAuth` may have judged another saveId.
    if ((this.#definition.options?.saveId ?? options?.saveId) !== this.slot?.saveId || !this.loaded)
      throw new TidekeepError('bad_request', "Pass this room's saveId as an option");
    await this.loaded.doorway.join(client, this.#spareSeats.has(client.sessionId), options, auth);
  }

  #close(): void {
    if (this.loaded && matchMaker.getLocalRoomById(this.room.roomId))
      void this.room.disconnect(closeCodes.moved);
  }

  async #dispose(): Promise<void> {
    const ended = this.loaded?.keeper.end();
    await Promise.all([
      Promise.resolve(ended).finally(() => this.slot?.release()),
      this.#created && guarded(this.room, 'onDispose', this.#hooks.onDispose)(),
    ]);
  }

  #watchDepartures(): void {
    const { room } = this;
    const admitting = (client: unknown) =>
      this.loaded?.doorway.hasAdmitted(client) ? this.loaded.doorway : undefined;
    room.onLeave = (client: Loose, code?: number) => {
      const doorway = admitting(client);
      doorway?.leaving();
      return doorway?.leave(client, code);
    };
    if (room.onDrop)
      wrap(room, 'onDrop', (onDrop, client, code) => admitting(client) && onDrop(client, code));
    wrap(room, 'onReconnect', (onReconnect, client) => {
      this.loaded?.keeper.begin();
      return onReconnect(client);
    });
    wrap(room, 'disconnect', (disconnect, code) => {
      this.loaded?.keeper.part();
      return disconnect(code);
    });
    wrap(room, 'lock', (lock, ...args) => {
      const keeper = this.loaded?.keeper;
      if (keeper && isShuttingDown()) keeper.lockedBeforeShutdown = keeper.locked;
      return lock(...args);
    });
  }

  #watchSeats(): void {
    const { room } = this;
    wrap(room, '_reserveSeat', (reserve, ...args) => {
      const [sessionId, , , , isReconnection] = args;
      if (isReconnection) return reserve(...args);
      // Refused a seat, the matchmaker tries again, and so finds the room that has the save now.
      return this.slot?.checkFence().then(() => {
        if (this.slot?.lost) this.#close();
        return !!this.loaded && this.#spareSeats.reserve(sessionId, () => reserve(...args));
      });
    });
    room[ASK_VACANCY] = async (): Promise<Vacancy> => {
      if (isClosing(room) || isShuttingDown() || this.slot?.lost) return 'closing';
      if (!(await matchMaker.driver.has(room.roomId))) await matchMaker.restoreMissingRoomCaches();
      return this.#spareSeats.areAllTaken ? 'full' : 'open';
    };
  }

  /** No time passes in a room until a player is let in, so that a stranger at the door changes nothing. */
  #holdClock(): void {
    const { room, timers } = this;
    const { clock } = room;
    const isRunning = () => !!this.loaded?.keeper.begun;
    wrap(clock, 'tick', (tick) => {
      // `onCreate` may wait on the clock.
      if (this.roster && !isRunning()) return Object.assign(clock, { currentTime: Date.now(), deltaTime: 0 });
      tick();
      if (!isRunning() || isClosing(room)) return;
      this.loaded?.doorway.advance(clock.deltaTime);
      timers.advance(clock.deltaTime, ({ method, args }) =>
        guarded(room, 'setTimeout', room[method]).apply(room, args),
      );
    });
    for (const name of ['setTimestep', 'setFixedTimestep']) {
      wrap(room, name, (start, step, ...rest) =>
        start(step && ((context: unknown) => isRunning() && step(context)), ...rest),
      );
    }
  }
}
