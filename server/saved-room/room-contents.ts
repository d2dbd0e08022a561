// All of a room that is saved, gathered under one root, and put back from there.
import { Delayed, Rewind, type Room, RoomPlugin } from '@colyseus/core';
import { type RoomClient, StandIn } from '../colyseus/client.ts';
import { finishedTimer } from '../colyseus/clock.ts';
import { encoderOf, forgetChanges, inputApiOf, isLockedByRoom, listingOf } from '../colyseus/room.ts';
import { type Class, isSchemaClass, nextRefIdOf, withRefIds } from '../colyseus/schema.ts';
import type { Versioned } from '../storage/migrations.ts';
import { Aliases } from './aliases.ts';
import { LEFT_OUT } from './graph/cells.ts';
import { Classes } from './graph/classes.ts';
import { cellAt, type Graph, type Loose, type Row, rowIn, shapeOf } from './graph/graph.ts';
import { Hydration } from './graph/hydrate-graph.ts';
import { Layouts } from './graph/layouts.ts';
import { PlainGraph } from './graph/plain-graph.ts';
import { findHelpers } from './graph/room-helpers.ts';
import { migrateGraph } from './migrate-room.ts';
import { isWait } from './players/departures.ts';
import { declaredTypeOf } from './players/entries.ts';
import { newSeat, type Roster, type Seat } from './players/roster.ts';
import type { Scope } from './players/scope.ts';
import { type FieldOptions, RoomFields } from './room-fields.ts';
import { type RoomSave, tokenHashesIn } from './room-save.ts';
import { isGlobalTimer } from './time/closures.ts';
import type { RoomTime } from './time/room-time.ts';
import { SavedTimer } from './time/saved-clock.ts';
import { canRead, wireLayoutOf } from './wire-layout.ts';

/** What a room may change of itself in mid-game. Only a change is saved, so that a release can set other defaults. */
const SETTINGS = ['maxClients', 'autoDispose', 'patchRate'] as const;

export interface ContentsOptions extends Omit<FieldOptions, 'isOwnThing'> {
  time: RoomTime;
  roster: Roster;
  /** What `onCreate` was given. */
  options: object;
}

const stateClassOf = ({ state }: Room): Class | undefined =>
  state && isSchemaClass(state.constructor as Class) ? (state.constructor as Class) : undefined;

export class RoomContents {
  readonly fields: RoomFields;
  readonly layouts: Layouts;
  readonly aliases: Aliases | undefined;
  /** The room's time, how far `clock.elapsedTime` is behind that, its fixed steps, and the state's next ref id and map index. */
  readonly clock = [0, 0, 0, 0, 0];
  readonly root: Record<string, unknown>;
  /** Colyseus locks every room when it shuts down, which is not the room's own doing. */
  keepsLock = false;
  /** Set by a room's `disconnect`, so that one which is cut short by a restart still ends. */
  isEnding = false;
  readonly #classes: Classes;
  readonly #ownThings: Map<object, string>;
  readonly #defaults: Loose;
  readonly #hadTimestep: boolean;

  /** For a room whose `onCreate` has just finished. */
  constructor(private readonly context: ContentsOptions) {
    const { room, saving, time, roster, options } = context;
    const { clock, clients, presence } = room;
    const ownThings = {
      room,
      clock,
      clients,
      presence,
      options,
      savedClock: time.named,
      inputs: inputApiOf(room),
    };
    this.#ownThings = new Map(Object.entries(ownThings).map(([name, thing]) => [thing as object, name]));
    this.#classes = new Classes(stateClassOf(room), saving.classes);
    this.#classes.add([SavedTimer]);
    const ownName = (object: object) => this.#ownName(object);
    this.layouts = new Layouts({ classes: this.#classes, unsaved: saving.unsaved, ownName });
    this.fields = new RoomFields({ ...context, isOwnThing: (object) => ownName(object) !== undefined });
    this.#defaults = Object.fromEntries(SETTINGS.map((key) => [key, room[key]]));
    this.#hadTimestep = time.hasTimestep;
    time.noteCreatedTimers();
    this.fields.noteSetUp();
    this.root = {
      room: this.fields.values,
      seats: roster.seats,
      players: roster.absent,
      clock: this.clock,
      timers: time.created,
    };
    this.layouts.learnClasses(this.fields.refresh(time.named.pending));
    if (context.problems.isStrict) this.aliases = new Aliases(this.layouts, this.fields.values);
  }

  /** The saved parts of the live room. */
  scope(): Scope {
    const { room, saving, time } = this.context;
    const keys = Object.keys(this.fields.refresh(time.named.pending)).filter((key) => key !== 'savedClock');
    const enters = (object: object) =>
      !this.layouts.of(object).obstacle && this.#ownName(object) === undefined;
    return { room, keys, unsaved: saving.unsaved, enters };
  }

  /** Brings the root up to date, but for the clock. */
  refresh(): void {
    const { room, time } = this.context;
    const { root } = this;
    const { metadata, unlisted, createdAt, private: isPrivate } = listingOf(room);
    const state = stateClassOf(room);
    time.refresh();
    this.fields.refresh(time.named.pending);
    if (!this.keepsLock) root.locked = isLockedByRoom(room);
    root.private = !!isPrivate;
    root.unlisted = !!unlisted;
    root.metadata = metadata;
    root.createdAt = createdAt?.getTime();
    root.hasTimestep = time.hasTimestep;
    root.wireLayout = state && wireLayoutOf(state);
    root.isEnding = this.isEnding;
    if (this.isEnding) return;
    for (const key of SETTINGS) root[key] = room[key] === this.#defaults[key] ? undefined : room[key];
  }

  refreshClock(nextMapIndex: number): void {
    const { room, time } = this.context;
    const encoder = encoderOf(room);
    this.clock[0] = time.nowMs;
    this.clock[1] = time.nowMs - room.clock.elapsedTime;
    this.clock[2] = time.fixedSteps;
    this.clock[3] = encoder ? nextRefIdOf(encoder.root) : 0;
    this.clock[4] = Math.max(this.clock[4] as number, nextMapIndex);
  }

  /** Replaces what `onCreate` made with what was saved. Resolves to whether the room had a timestep. */
  async restore(save: RoomSave, game: Versioned): Promise<boolean> {
    const { room, time } = this.context;
    const graph = migrateGraph(save.graph, save.version, game, this.#classes);
    const plain = new PlainGraph(graph);
    const elapsedMs = plain.read('elapsedMs');
    const [nowMs, sinceMs, fixedSteps, nextRefId, nextMapIndex = 0] = plain.read('clock') ?? [
      elapsedMs,
      0,
      0,
      0,
    ];
    Object.assign(time, { nowMs, fixedSteps });
    room.clock.elapsedTime = nowMs - sinceMs;
    // Only a client that rides through remembers the old numbers.
    this.clock[4] = tokenHashesIn(graph).some((hash) => typeof hash === 'string') ? nextMapIndex : 0;
    const saved = this.#hydrate(graph, nextRefId, time.restoreCreated(plain.read('timers') ?? []));
    this.fields.restore(saved.room);
    time.named.restore(saved.room.savedClock ?? []);
    this.#restorePlayers(saved);
    // The first client would otherwise get these on top of the full state.
    forgetChanges(room);
    if (saved.hasTimestep === false && this.#hadTimestep) room.setTimestep(undefined);
    this.isEnding = !!saved.isEnding;
    await this.#restoreListing(saved, save.saveId);
    return !!saved.hasTimestep;
  }

  #ownName(object: object): string | undefined {
    if (object instanceof SavedTimer) return undefined;
    if (object instanceof Delayed) return `timer:${this.context.time.indexOf(object)}`;
    const isRemade =
      object instanceof Rewind || object instanceof RoomPlugin || isGlobalTimer(object) || isWait(object);
    return isRemade ? 'nothing' : this.#ownThings.get(object);
  }

  #hydrate(graph: Graph, nextRefId: number, timers: Delayed[]): Loose {
    const { room } = this.context;
    const fields = graph.rows[rowIn(cellAt(graph, ['room'])) as number] as Row;
    const keys = shapeOf(graph, fields).keys ?? [];
    const refused = keys.filter((key, at) => !this.fields.accepts(key, fields[at + 1] !== undefined));
    for (const key of refused) fields[keys.indexOf(key) + 1] = ['left out'];
    const own = (name: string) =>
      name.startsWith('timer:')
        ? (timers[Number(name.slice('timer:'.length))] ?? finishedTimer())
        : ([...this.#ownThings].find(([thing, known]) => thing && known === name)?.[0] ?? LEFT_OUT);
    const helperFor = findHelpers(graph, this.layouts, cellAt(graph, ['room']), this.fields.values);
    const hydration = new Hydration(graph, {
      classes: this.#classes,
      own,
      helperFor,
      nextMapIndex: this.clock[4],
    });
    const stateRow = graph.rows[rowIn(cellAt(graph, ['room', 'state'])) ?? -1];
    const savedClass = stateRow && this.#classes.resolve(shapeOf(graph, stateRow).class);
    if (savedClass && isSchemaClass(savedClass) && savedClass !== stateClassOf(room))
      room.state = new savedClass();
    if (stateRow && stateClassOf(room))
      withRefIds(room.state, nextRefId, () => hydration.fillState(['room', 'state'], room.state));
    return hydration.root((root, entry) => declaredTypeOf(root.room, entry));
  }

  #restorePlayers({ players, seats = [], wireLayout }: Loose): void {
    const { room, roster } = this.context;
    const state = stateClassOf(room);
    const needsHandshake = !!state && !!wireLayout && !canRead(wireLayout, wireLayoutOf(state));
    for (const seat of seats as Seat[])
      roster.seats.push({ ...seat, needsHandshake: seat.needsHandshake || needsHandshake });
    for (const { id, sessionId, entries } of players.values()) {
      // Version 0.1 listed those who were in the room here too, as players with no entries kept.
      if (!entries) roster.seats.push(newSeat(Object.assign(new StandIn(), { sessionId }) as RoomClient, id));
      else if (id !== undefined) roster.absent.set(id, { id, sessionId, entries });
    }
    for (const { client, id } of roster.seats) if (id !== undefined) client.auth ??= { id };
  }

  async #restoreListing(saved: Loose, saveId: string | undefined): Promise<void> {
    const { room } = this.context;
    const listing = listingOf(room);
    for (const key of SETTINGS) if (saved[key] !== undefined) Reflect.set(room, key, saved[key]);
    if ('metadata' in saved) listing.metadata = saved.metadata;
    // It may have been imported under another.
    if (saveId !== undefined && listing.metadata?.saveId !== undefined) listing.metadata.saveId = saveId;
    if (saved.createdAt)
      Object.assign(listing, { createdAt: new Date(saved.createdAt), unlisted: saved.unlisted });
    await room.setPrivate(saved.private);
    // `lock` writes the listing, which a room that is being created does not have yet.
    if (saved.locked !== room.locked) await room.setMatchmaking({ locked: saved.locked });
    listing.locked = room.locked;
  }
}
