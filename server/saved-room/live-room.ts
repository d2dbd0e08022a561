// A room from when its `onCreate` has finished, and its save is loaded, until it ends or goes on elsewhere.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CloseCode,
  ErrorCode,
  getMessageBytes,
  logger,
  matchMaker,
  Protocol,
  type Room,
} from '@colyseus/core';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { type RoomClient, StandIn } from '../colyseus/client.ts';
import { clientsOf, disposeQuietly, isClosing, unseatQuietly } from '../colyseus/room.ts';
import { isShuttingDown } from '../colyseus/server.ts';
import { wrap } from '../colyseus/wrap.ts';
import type { Lease } from '../core/lease.ts';
import { type Beginning, OwnedWorld } from '../core/owned-world.ts';
import type { Ending, EntryRequest, WorldSource } from '../core/world-source.ts';
import { hashSecret } from '../storage/ids.ts';
import { closeNow, sendNow } from './client-gate.ts';
import { Look } from './graph/tracker.ts';
import { Inbox } from './inbox.ts';
import { tellArrivals, tellClients, tellOfSlowing } from './notices.ts';
import { followPlayers } from './players/follow-players.ts';
import type { Players } from './players/players.ts';
import { inDevelopment } from './problems.ts';
import { Recorder, type RecorderOptions } from './recorder.ts';
import { loadRoomSave, tokenHashesIn } from './room-save.ts';

/** How long a stopping process lets a room's hooks and handlers finish. */
const FINISH_MS = 5000;
const POLL_MS = 10;

export interface LiveRoomOptions extends Omit<RecorderOptions, 'room'> {
  room: Players['room'] & { onSaveFailed?(error: TidekeepError): unknown };
  hooks: Players['hooks'];
  lease: Lease;
  beginning: Beginning;
  /** The `saveId` that a join with these options asks for. */
  saveIdIn(options: unknown): unknown;
}

export class LiveRoom implements WorldSource {
  readonly world: OwnedWorld;
  readonly recorder: Recorder;
  readonly players: ReturnType<typeof followPlayers>;
  /** The test kit stops the room's time with this, so that it can compare one moment across a restart. */
  isHeld = false;
  /** In `unloading` the room goes on elsewhere or later, and none of its hooks hears of this copy's end. */
  #phase: 'live' | 'stopping' | 'unloading' | 'ending' = 'live';
  #hasBegun = false;
  readonly #inbox: Inbox;

  constructor(private readonly options: LiveRoomOptions) {
    const { room, saving, contents, roster, time, hooks, save, lease, beginning } = options;
    const hasSaveId = save.saveId !== undefined;
    const players: Players = {
      room,
      roster,
      hooks,
      hasSaveId,
      remembers: hasSaveId || !!hooks.onReturn,
      returnSeconds: saving.returnSeconds,
      scope: () => contents.scope(),
      nowMs: () => time.nowMs,
      begin: () => {
        this.#hasBegun = true;
        this.#lookSoon();
      },
      changedEverywhere: () => this.#lookSoon(Look.complete),
    };
    this.recorder = new Recorder(options);
    this.world = new OwnedWorld(lease, beginning, this);
    this.#inbox = new Inbox(room, lease.cost, () => this.#phase !== 'unloading');
    this.players = followPlayers(players, {
      core: lease.core,
      inbox: this.#inbox,
      hold: (release) => this.#hold(release),
      checkOptions: (joinOptions) => {
        // Colyseus matches any room if the option is left out, and `onAuth` may have judged another saveId.
        if (options.saveIdIn(joinOptions) !== save.saveId)
          throw new TidekeepError('bad_request', "Pass this room's saveId as an option");
      },
    });
    time.isRunning = () => this.#isRunning() && !lease.cost.mustRest();
    options.code.timing = lease.watch;
    tellOfSlowing(room, this.#inbox, lease);
    wrap(room, 'broadcastPatch', (broadcast) => {
      const hasPatched = broadcast();
      // The room's own code may have called this, and be halfway through a change.
      if (hasPatched) queueMicrotask(() => this.world.isOpen && this.recorder.lookEarly());
      return hasPatched;
    });
    wrap(room, 'lock', (lock, ...args) => {
      if (isShuttingDown()) this.#keepLock();
      return lock(...args);
    });
    wrap(room, 'disconnect', (disconnect, code) => {
      if (this.#phase === 'stopping' || this.#phase === 'unloading') return Promise.resolve();
      contents.refresh();
      contents.isEnding = true;
      return disconnect(code);
    });
  }

  get room(): Room {
    return this.options.room;
  }

  get isOpen(): boolean {
    return this.#phase === 'live' && this.world.isOpen && !isClosing(this.room);
  }

  get hasConnectedClient(): boolean {
    return clientsOf(this.room).some((client) => !(client instanceof StandIn));
  }

  get saveFacts() {
    return this.options.save;
  }

  get roster() {
    return this.options.roster;
  }

  /** Lets hooks and handlers that are under way finish, for a few seconds at most. */
  async finishHooks(): Promise<void> {
    // A hook that awaits a reconnection cannot finish here, and runs again where the room resumes.
    const waiting = () =>
      this.roster.seats.filter(({ leaving }) => leaving?.wait && !leaving.isFinished).length;
    const deadline = performance.now() + FINISH_MS;
    while (this.options.code.unfinished.size > waiting() && performance.now() < deadline)
      await sleep(POLL_MS);
  }

  start(): void {
    this.recorder.mustWrite = 'record' in this.options.beginning && this.#isRunning();
    this.#reportLoss(this.options.lease.lostFrames);
    this.world.start();
    this.#lookSoon();
  }

  save(name?: string) {
    return this.world.save(name);
  }

  effect(name: string, payload: unknown): void {
    if (!Object.hasOwn(this.options.saving.effects ?? {}, name))
      throw new Error(`There is no effect "${name}". Add it to saving.effects`);
    this.world.effect(name, payload);
    this.recorder.mustWrite = true;
    this.#lookSoon();
  }

  /** What `onDispose` changes is stored like all else, so it comes before the room's last entry. */
  async dispose(onDispose?: () => unknown, onUnload?: () => unknown): Promise<void> {
    if (this.#phase === 'unloading') return void (await onUnload?.());
    this.#phase = 'ending';
    this.options.time.freeze();
    await onDispose?.();
    await this.close(this.options.save.saveId === undefined);
  }

  /** Stores what has happened, and then saves the room or deletes its save. */
  async close(deletes: boolean): Promise<Ending> {
    const { contents, time } = this.options;
    if (this.#phase !== 'unloading') this.#phase = 'ending';
    time.freeze();
    this.players.departures.settleAll();
    // A room with a saveId is meant to be opened again, however it was closed.
    if (!deletes) contents.isEnding = false;
    this.world.close({ deletes });
    return this.world.ended;
  }

  /** `prepare` is the room's own last word, in which `disconnect` means no more than this hand-over. */
  handOver(prepare?: () => unknown): void {
    if (this.isOpen) void this.#handOver(prepare);
  }

  /**
   * Ends this copy as a crash would, once all that has happened is stored. It is for the test kit, whose
   * `stopped` runs when the room has stopped changing.
   */
  async crash(stopped?: () => void): Promise<void> {
    this.#phase = 'unloading';
    stopped?.();
    this.recorder.flush();
    await new Promise<void>((resolve) => {
      this.world.gate.hold(resolve, resolve);
      this.#lookSoon();
    });
    this.world.abandon();
    await this.world.ended;
  }

  nextEntry(after: number, request: EntryRequest) {
    return this.recorder.nextEntry(after, request);
  }

  dueSave() {
    return this.recorder.dueSave();
  }

  capture() {
    return this.recorder.capture();
  }

  autosaveFailed(cause: unknown): void {
    const { room } = this.options;
    const message = `Saving ${room.roomId} failed, though no play is lost: ${messageOf(cause)}`;
    const error = new TidekeepError(cause instanceof TidekeepError ? cause.code : 'internal', message, {
      cause,
    });
    logger.error(`${room.constructor.name}: ${message}`);
    this.options.code.guard('onSaveFailed', () => room.onSaveFailed?.(error))();
  }

  stalled(ms: number): void {
    logger.warn(`${this.room.constructor.name} (world ${this.world.id}) stalled the process for ${ms} ms`);
  }

  async windUp(ending: Ending): Promise<void> {
    const { room, lease, save } = this.options;
    this.recorder.close();
    if (ending.reason === 'fault')
      logger.error(`${room.constructor.name} is stopped: ${messageOf(ending.error)}`);
    if (ending.reason === 'fenced') this.#reportLoss(ending.lostFrames);
    if (this.#phase !== 'ending') return this.#unload(ending);
    if (ending.reason === 'closed' && save.saveId !== undefined)
      await lease.core.store.updateWorld(lease.id, ({ tags, ...record }) => record).catch(() => {});
  }

  /** No time passes until someone is let in, so that a stranger at the door changes nothing, nor while the store is away. */
  #isRunning(): boolean {
    const { room, save } = this.options;
    this.#hasBegun ||= this.roster.seats.length === 0 && (save.saveId === undefined || !room.autoDispose);
    return this.#hasBegun && this.#phase === 'live' && !this.isHeld && !this.world.isWaitingForStore;
  }

  #reportLoss(lostFrames = 0): void {
    if (lostFrames === 0) return;
    const name = `${this.room.constructor.name} (world ${this.world.id})`;
    logger.error(`${name}: the store has gone back, and lost ${lostFrames} changes that players had seen`);
    tellClients(this.room, 'went_back');
    // A room that has just loaded has no clients yet. Those who saw the lost play have this long to return.
    const until = performance.now() + 1000 * this.options.saving.returnSeconds;
    tellArrivals(this.#inbox, 'went_back', () => performance.now() < until);
  }

  #lookSoon(look?: Look): void {
    this.recorder.wantLook(look);
    this.world.hurry();
  }

  #hold(release: () => void): void {
    // Once its save is closed or deleted, what the room still sends shows nothing that could be lost.
    this.world.gate.hold(release, () => this.#phase === 'ending' && release());
    this.#lookSoon();
  }

  #keepLock(): void {
    this.options.contents.refresh();
    this.options.contents.keepsLock = true;
  }

  async #handOver(prepare?: () => unknown): Promise<void> {
    const { code, time } = this.options;
    this.#phase = 'stopping';
    // A timer that the room sets now to put off its end is not waited for, so nothing is lost with it.
    code.closures.isSettingUp = true;
    if (prepare) code.guard('onBeforeShutdown', prepare)();
    await this.finishHooks();
    if (this.#phase !== 'stopping') return;
    this.#phase = 'unloading';
    time.freeze();
    this.world.close();
  }

  async #unload(ending: Ending): Promise<void> {
    const { room, code } = this.options;
    this.#phase = 'unloading';
    this.players.awaited.stop();
    code.closures.clearGlobalTimers();
    const clients = [...clientsOf(room)];
    for (const client of clients) unseatQuietly(room, client);
    matchMaker.stats.local.ccu -= this.roster.seats.length;
    const codeFor = await this.#closeCodes(ending);
    await disposeQuietly(room).catch((error) => logger.error(error));
    for (const client of clients) {
      if (ending.reason === 'fault' && inDevelopment())
        sendNow(
          client,
          getMessageBytes[Protocol.ERROR](ErrorCode.APPLICATION_ERROR, messageOf(ending.error)),
        );
      closeNow(client, codeFor(client));
    }
  }

  /** A client is told to dial again if its seat is still in the save, and otherwise to join again. */
  async #closeCodes(ending: Ending): Promise<(client: RoomClient) => number> {
    if (ending.reason !== 'fenced')
      return () => (ending.reason === 'fault' ? CloseCode.WITH_ERROR : CloseCode.MAY_TRY_RECONNECT);
    const { store } = this.options.lease.core;
    try {
      const stored = await store.getWorld(this.options.lease.id);
      const isHeldByTool = stored?.owner && !stored.owner.roomId;
      const hashes =
        stored && !isHeldByTool ? tokenHashesIn((await loadRoomSave(store, stored)).save.graph) : [];
      return ({ reconnectionToken }) =>
        hashes.includes(hashSecret(reconnectionToken)) ? CloseCode.MAY_TRY_RECONNECT : closeCodes.moved;
    } catch {
      return () => CloseCode.MAY_TRY_RECONNECT;
    }
  }
}
