import { logger } from '@colyseus/core';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import type { RevisionKind } from '../../shared/protocol/http.ts';
import type { Saved } from '../../shared/protocol/room.ts';
import { TICK_MS } from '../../shared/protocol/time.ts';
import type { Capture } from '../define-game/snapshot.ts';
import { type Versioned, versionOf } from '../storage/migrations.ts';
import { packBody } from '../storage/tide-file.ts';
import { captureGraph } from './graph/capture-graph.ts';
import { Classes, isSchemaClass } from './graph/classes.ts';
import { type Graph, kindOf } from './graph/graph.ts';
import { isClosing } from './internals.ts';
import { Roster } from './players/roster.ts';
import { hydrateContents, migrateGraph, type RoomContents } from './room-contents.ts';
import { misspeltFields, type RoomFields } from './room-fields.ts';
import { nameOf, type RoomBody } from './room-save.ts';
import type { Timers } from './saved-clock.ts';
import type { SaveSlot } from './storage/save-slot.ts';
import { warnOfLosses, warnOnce } from './warnings.ts';

export interface RoomContext extends RoomFields {
  game: Versioned;
  slot: SaveSlot;
  timers: Timers;
  /** As JSON. */
  options: string;
}

/** Turns a created room into saves and back, and decides which moment of it is its last save. */
export class RoomKeeper {
  readonly roster: Roster;
  /** Until a player is let in, the room stands still and nothing is written. */
  begun = false;
  /** Colyseus locks every room when it shuts down, which is not the room's own doing. */
  lockedBeforeShutdown: boolean | undefined;
  readonly #context: RoomContext;
  #known: { state: unknown; classes: Classes } | undefined;
  /** The room as it was before its last player left or it was closed. What happens to it after is not saved. */
  #parting: { captured?: Capture; stored: Promise<boolean> } | undefined;
  #autosaver: NodeJS.Timeout | undefined;

  constructor(context: RoomContext) {
    this.#context = context;
    const { room, saving } = context;
    this.roster = new Roster({
      room,
      keys: ['state', ...saving.fields],
      unsaved: saving.unsaved,
      enters: (object) => {
        const prototype = Object.getPrototypeOf(object);
        if (prototype === Object.prototype || kindOf(prototype) !== 'record') return true;
        return this.#classes.labelOf(prototype.constructor) !== undefined;
      },
    });
  }

  get locked(): boolean {
    const { room } = this.#context;
    return this.lockedBeforeShutdown ?? (room.locked && room._lockedExplicitly);
  }

  get #classes(): Classes {
    const state = this.#context.room.state?.constructor;
    if (!this.#known || this.#known.state !== state) {
      const classes = new Classes(
        state && isSchemaClass(state) ? state : undefined,
        this.#context.saving.classes,
      );
      this.#known = { state, classes };
    }
    return this.#known.classes;
  }

  capture(): Capture {
    const { room, saving, game, slot, timers, options } = this.#context;
    const { players } = this.roster;
    // A slip that shows only in mid-game must not cost the field, nor the save. It loads once the name is corrected.
    const keys = [...saving.fields, ...misspeltFields(this.#context).map(({ meant }) => meant)];
    const fields = Object.fromEntries(keys.map((key) => [key, room[key]]));
    const contents: RoomContents = {
      room: { state: room.state, ...fields, savedClock: timers.pending },
      players,
      elapsedMs: room.clock.elapsedTime,
      locked: this.locked,
      private: !!room._listing.private,
    };
    const leftOut = (problem: string) =>
      warnOnce(room, `${problem}. List the field in saving.unsaved if that is meant`);
    const world = captureGraph(contents, { classes: this.#classes, unsaved: saving.unsaved, leftOut });
    const header = {
      game: game.id,
      gameVersion: versionOf(game),
      rulesVersion: 1,
      tick: Math.max(Math.floor(contents.elapsedMs / TICK_MS), 0),
      name: nameOf(slot.saveId),
      summary: { saveId: slot.saveId, players: players.length },
    };
    return { header, packed: packBody({ world, options } satisfies RoomBody) };
  }

  /** Replaces what `onCreate` made with what was saved. */
  async restore(graph: Graph, version: number): Promise<void> {
    const { room, saving, game, timers } = this.#context;
    const classes = this.#classes;
    const contents = hydrateContents(migrateGraph(graph, version, game, classes), classes, room.state);
    const { savedClock = [], ...fields } = contents.room;
    for (const [key, value] of Object.entries(fields)) {
      if (key !== 'state' && !saving.fields.includes(key)) {
        if (value === undefined || saving.unsaved.includes(key)) continue;
        throw new Error(
          `The save has the field "${key}". List it in saving.fields, or drop it in a migration`,
        );
      }
      if (room[key] !== value) room[key] = value;
    }
    timers.restore(savedClock);
    this.roster.players = contents.players;
    room.clock.elapsedTime = contents.elapsedMs;
    // With no clients this forgets the changes, which the first would otherwise get on top of the full state.
    room._serializer.applyPatches([], room.state);
    await room.setPrivate(contents.private);
    // Locking writes the listing, which a room that is being created does not have yet.
    if (contents.locked !== room.locked) await room.setMatchmaking({ locked: contents.locked });
    room._listing.locked = room.locked;
  }

  /** Someone has come in, so the room is going on. */
  begin(): void {
    if (!isClosing(this.#context.room)) this.#parting = undefined;
    this.begun = true;
    this.#autosaver ??= setInterval(() => this.autosave(), this.#context.saving.autosaveSeconds * 1000);
  }

  async save(kind: RevisionKind, name?: string): Promise<Saved> {
    const { slot } = this.#context;
    warnOfLosses(this.#context);
    const { revision, tick } = await slot.write(this.#parting?.captured ?? this.capture(), kind, name);
    return { revision, tick };
  }

  autosave(): void {
    if (this.begun && !this.#parting) this.save('automatic').catch((error) => this.#report(error));
  }

  /** Saves the room as it is, before `onLeave` takes its players out. */
  part({ again = false } = {}): void {
    const { slot } = this.#context;
    if (!this.begun || slot.lost || (this.#parting && !again)) return;
    try {
      warnOfLosses(this.#context);
      const captured = this.capture();
      const stored = slot.write(captured, 'automatic').then(Boolean, () => false);
      this.#parting = { captured, stored };
    } catch (error) {
      this.#parting = { stored: Promise.resolve(false) };
      this.#report(error);
    }
  }

  async end(): Promise<void> {
    clearInterval(this.#autosaver);
    this.part();
    const { captured, stored } = this.#parting ?? {};
    if (captured && !(await stored))
      await this.#context.slot.writeLast(captured).catch((error) => this.#report(error));
  }

  #report(cause: unknown): void {
    const { room, slot } = this.#context;
    if (slot.lost) return;
    const message = `Saving ${JSON.stringify(nameOf(slot.saveId))} failed: ${messageOf(cause)}`;
    const error = new TidekeepError(cause instanceof TidekeepError ? cause.code : 'internal', message, {
      cause,
    });
    logger.error(`${room.constructor.name}: ${message}`);
    Promise.resolve()
      .then(() => room.onSaveFailed?.(error))
      .catch((thrown) => logger.error(thrown));
  }
}
