// Takes a room through its creation: finding its save, running its `onCreate`, and loading.
// Colyseus calls a room's hooks itself, and a subclass does not call `super`. So they are replaced on the instance.
import { isDevMode, logger, matchMaker, Room } from '@colyseus/core';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { isClosing, onceDisposing, onceListed, redirect } from '../colyseus/room.ts';
import { setMethod, wrap } from '../colyseus/wrap.ts';
import type { Lease } from '../core/lease.ts';
import type { Beginning } from '../core/owned-world.ts';
import { refuseTooNew, type Versioned, versionOf } from '../storage/migrations.ts';
import type { StoredWorld } from '../storage/store.ts';
import { optionsFrom, WatchedOptions, withoutSecrets } from './create-options.ts';
import { forClient } from './for-client.ts';
import type { Loose } from './graph/graph.ts';
import { Resumption, type RoomHost } from './hosting/room-host.ts';
import { hostFor, sharedValuesOf } from './hosting/room-hosts.ts';
import { LiveRoom, type LiveRoomOptions } from './live-room.ts';
import { Roster } from './players/roster.ts';
import { logOnce, Problems } from './problems.ts';
import type { Callback, RoomCode } from './room-code.ts';
import { RoomContents } from './room-contents.ts';
import type { FieldOptions } from './room-fields.ts';
import {
  gameOfRoom,
  loadRoomSave,
  newRecord,
  type RoomSave,
  requireSaveId,
  runningRoomIdOf,
  runningTags,
  worldIdOf,
  worldIdOfRoom,
} from './room-save.ts';
import { readSaving, type Saving } from './saving-options.ts';
import type { RoomTime } from './time/room-time.ts';

type HookName =
  'onCreate' | 'onLoad' | 'onDispose' | 'onUnload' | 'onBeforeShutdown' | keyof LiveRoomOptions['hooks'];

export interface RoomParts {
  room: LiveRoomOptions['room'];
  code: RoomCode;
  time: RoomTime;
  base: FieldOptions['base'];
}

/** What a room's own code throws does not hang the process, so it is no reason to park the save. */
const cannotLoad = (cause: unknown) =>
  new TidekeepError('save_invalid', `The save cannot be loaded: ${messageOf(cause)}`, { cause });

export class RoomLife {
  readonly roster = new Roster();
  /** Set once the room has its lease and has loaded its save. */
  live: LiveRoom | undefined;
  readonly #hooks: Partial<Record<HookName, Callback>>;
  readonly #problems: Problems;
  #saving!: Saving;
  #host!: RoomHost;
  #lease: Lease | undefined;
  /** What to call when the room is disposed of before it is live. Nothing, until its own `onCreate` has been called. */
  #undoCreate: Callback | undefined;

  constructor(private readonly parts: RoomParts) {
    const { room, code } = parts;
    const own = (name: HookName): Callback | undefined => Reflect.get(room, name)?.bind(room);
    const watched = (name: HookName) => own(name) && code.watch(own(name) as Callback);
    const guarded = (name: HookName) => own(name) && code.guard(name, own(name) as Callback);
    this.#hooks = {
      onCreate: watched('onCreate'),
      onLoad: own('onLoad'),
      onJoin: watched('onJoin'),
      onReturn: watched('onReturn'),
      onReconnect: watched('onReconnect'),
      onDrop: guarded('onDrop'),
      onLeave: guarded('onLeave'),
      onDispose: guarded('onDispose'),
      onUnload: guarded('onUnload'),
      onBeforeShutdown:
        room.onBeforeShutdown === Room.prototype.onBeforeShutdown ? undefined : own('onBeforeShutdown'),
    };
    this.#problems = new Problems(room);
    if (room.onBeforePatch) setMethod(room, 'onBeforePatch', code.guard('onBeforePatch', room.onBeforePatch));
    setMethod(room, 'onCreate', (options) =>
      this.#create(options).catch((error) => Promise.reject(forClient(error))),
    );
    setMethod(room, 'onDispose', () => this.#dispose());
    wrap(room, 'onBeforeShutdown', (disconnect) => {
      if (!this.live?.isOpen) return isClosing(room) || this.live || disconnect();
      this.#host.core.beginStopping();
      this.live.handOver(this.#hooks.onBeforeShutdown);
    });
    code.setUpLate = (what) => {
      if (!this.#hooks.onLoad)
        this.#problems.add(
          `${what} is set up after onCreate, so a resumed room would lack it. Set it up in onCreate, or again in onLoad`,
        );
    };
  }

  get #definition() {
    return matchMaker.getHandler(this.parts.room.roomName);
  }

  get #game(): Versioned {
    return { id: gameOfRoom(this.parts.room.roomName), migrations: this.#saving.migrations };
  }

  #saveIdIn(options: Loose): unknown {
    return this.#definition.options?.saveId ?? options?.saveId;
  }

  async #create(options: Loose): Promise<void> {
    const { room } = this.parts;
    const { name } = room.constructor;
    if (isDevMode) throw new Error("Turn Colyseus's devMode off: it would restore a SavedRoom a second time");
    this.#saving = readSaving(Reflect.get(room, 'saving'), name);
    this.#host = await hostFor(this.#saving);
    if (options.resumption instanceof Resumption) return this.#resume(options.resumption.lease);
    if (options.saveId === undefined) return this.#createWithoutSaveId(options);
    const { options: fixed = {}, filterOptions } = this.#definition;
    if (!('saveId' in fixed) && !filterOptions.includes('saveId'))
      throw new Error(`To use a saveId, define the room as defineRoom(${name}).filterBy(['saveId'])`);
    const saveId = requireSaveId(options.saveId);
    const claim = await this.#host.claim(worldIdOf(this.#game.id, saveId), room.roomId);
    if ('listing' in claim) return redirect(room, claim.listing);
    this.#lease = claim.lease;
    if (!claim.isNew) return this.#resume(claim.lease);
    const created = await this.#runOnCreate(new WatchedOptions(options));
    this.#goLive(claim.lease, created, saveId);
  }

  /** It is known by its room id, which its `onCreate` may choose. */
  async #createWithoutSaveId(options: Loose): Promise<void> {
    const { room } = this.parts;
    const { roomId: generatedId } = room;
    const created = await this.#runOnCreate(new WatchedOptions(options));
    const id = worldIdOfRoom(room.roomId);
    const lease =
      room.roomId === generatedId ? await this.#host.reserveUnique(id) : await this.#host.reserveOrResume(id);
    if (!('fence' in lease)) {
      room.roomId = generatedId;
      return redirect(room, lease);
    }
    this.#lease = lease;
    this.#goLive(lease, created, undefined);
  }

  async #runOnCreate(watched: WatchedOptions, undo = this.#hooks.onDispose) {
    const { room, time, base } = this.parts;
    const { options: fixed = {} } = this.#definition;
    const { options } = watched;
    this.#undoCreate = undo;
    await this.#hooks.onCreate?.(options);
    time.isRunning = () => false;
    const context = {
      room,
      time,
      base,
      options,
      roster: this.roster,
      saving: this.#saving,
      problems: this.#problems,
    };
    const contents = new RoomContents({ ...context, shared: sharedValuesOf(this.#definition) });
    const read = Object.entries(watched.read(Object.values(room).includes(options)));
    const { json, secrets } = withoutSecrets(
      Object.fromEntries(read.filter(([key]) => key !== 'saveId' && !(key in fixed))),
    );
    contents.fields.checkSetUp(secrets);
    return { contents, options: json };
  }

  /** Whoever resumes a room has not been through its `onAuth` yet, so their options count for nothing. */
  async #resume(lease: Lease): Promise<void> {
    const { room } = this.parts;
    const { store } = lease.core;
    this.#lease = lease;
    await lease.load(async (stored) => {
      refuseTooNew(this.#game, stored.head.gameVersion);
      const { save, base, damage, position } = await loadRoomSave(store, stored);
      refuseTooNew(this.#game, save.version);
      const { saveId } = save;
      const first = { ...optionsFrom(save.options), ...this.#definition.options, ...(saveId && { saveId }) };
      await this.#keepRoomId(stored);
      const { contents } = await this.#runOnCreate(new WatchedOptions(first), this.#hooks.onUnload).catch(
        (cause) => {
          throw cannotLoad(cause);
        },
      );
      await this.#restore(contents, save, damage);
      const options = withoutSecrets(JSON.parse(save.options)).json;
      const live = this.#goLive(lease, { contents, options }, saveId, {
        history: lease.history(base),
        position,
      });
      if (damage || base.gameVersion < versionOf(this.#game)) live.recorder.saveSoon();
      live.players.awaited.seatAll();
      onceDisposing(room, () => live.players.awaited.stop());
      // Setting it again has Colyseus work out whether the room is full.
      await room.setMatchmaking({ maxClients: room.maxClients });
      onceListed(room, () => {
        live.players.awaited.resumeDepartures();
        if (contents.isEnding) void room.disconnect();
      });
      const tags = runningTags(this.#game.id, room.roomId);
      await store.updateWorld(lease.id, ({ loads, ...record }) => ({ ...record, tags }));
      lease.loadSurvived();
    });
  }

  /**
   * Clients that were in the room dial its old id, and a dead process has left its listing there. `onCreate` may name
   * channels and keys after the id, so it reads the old one throughout, even if it draws a new code.
   */
  async #keepRoomId({ record }: StoredWorld): Promise<void> {
    const roomId = runningRoomIdOf(record);
    if (roomId === undefined) return;
    const { room } = this.parts;
    room.roomId = roomId;
    Object.defineProperty(room, 'roomId', { get: () => roomId, set: () => {}, configurable: true });
    await matchMaker.driver.remove(roomId);
  }

  async #restore(contents: RoomContents, save: RoomSave, damage: TidekeepError | undefined): Promise<void> {
    const { room, time } = this.parts;
    try {
      const hadTimestep = await contents.restore(save, this.#game);
      if (damage)
        logger.warn(
          `${room.constructor.name}: ${room.roomId} is rebuilt from the save before its last. ${damage.message}`,
        );
      await this.#hooks.onLoad?.({ fellBack: !!damage });
      contents.fields.noteSetUp();
      if (hadTimestep && !time.hasTimestep)
        logOnce(
          room,
          'error',
          'the room had a timestep, and neither onCreate nor onLoad has set it up again',
        );
    } catch (cause) {
      throw cannotLoad(cause);
    }
  }

  #goLive(
    lease: Lease,
    created: { contents: RoomContents; options: string },
    saveId: string | undefined,
    resumed?: Beginning,
  ): LiveRoom {
    const { room, code, time } = this.parts;
    const { roomId } = room;
    const game = this.#game.id;
    const live = new LiveRoom({
      room,
      code,
      time,
      lease,
      contents: created.contents,
      roster: this.roster,
      saving: this.#saving,
      problems: this.#problems,
      hooks: this.#hooks,
      save: { game, version: versionOf(this.#game), saveId, options: created.options },
      beginning: resumed ?? {
        record: newRecord(lease.id, game, saveId ?? roomId, runningTags(game, roomId)),
        roomId,
      },
      saveIdIn: (options) => this.#saveIdIn(options),
    });
    code.closures.isSettingUp = false;
    onceListed(room, () => {
      this.live = live;
      this.#host.add(lease.id, live);
      live.start();
    });
    return live;
  }

  async #dispose(): Promise<void> {
    const { live } = this;
    const { onDispose, onUnload } = this.#hooks;
    if (live) return live.dispose(onDispose, onUnload);
    this.parts.code.closures.clearGlobalTimers();
    await Promise.all([this.#lease?.release(), this.#undoCreate?.()]);
  }
}
