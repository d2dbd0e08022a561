// Turns what changes in a room into journal entries and snapshots.
import type { Room } from '@colyseus/core';
import { encoderOf } from '../colyseus/room.ts';
import type { EntryRequest, NextEntry, SaveRequest } from '../core/world-source.ts';
import { encodeChunk } from '../storage/journal.ts';
import { Edit } from './graph/edits.ts';
import { Look, Tracker } from './graph/tracker.ts';
import type { Roster } from './players/roster.ts';
import type { Problems } from './problems.ts';
import type { RoomCode } from './room-code.ts';
import type { RoomContents } from './room-contents.ts';
import { packRoomSave, type RoomSave } from './room-save.ts';
import type { Saving } from './saving-options.ts';
import type { RoomTime } from './time/room-time.ts';

/** How often a room that sends nothing is looked at, in ticks of the loop. */
const TICKS_PER_LOOK = 5;
/** How long a deferred field, or the time that has passed on a timer, may go unstored. */
const DEFERRED_MS = 1000;
/** A journal that has grown to both of these is cut short by a snapshot, so that resuming stays quick. */
const LONG_JOURNAL = { bytes: 4 * 2 ** 20, snapshots: 32 };

export interface RecorderOptions {
  room: Room;
  saving: Saving;
  contents: RoomContents;
  roster: Roster;
  time: RoomTime;
  code: RoomCode;
  problems: Problems;
  save: Omit<RoomSave, 'graph'>;
}

export class Recorder {
  /** Set for a room that is to be stored though nothing changes in it. */
  mustWrite = false;
  readonly #tracker: Tracker;
  /** Rows are numbered anew by each process, so its first entry is the whole room. */
  #hasWritten = false;
  #nextLook: Look | undefined;
  #ticks = 0;
  #deferredAt = performance.now() + DEFERRED_MS;
  #autosaveAt: number;
  #isSaveDue = false;
  #journalBytes = 0;
  #snapshotBytes = 0;

  /** Takes the room as it is now for the start. Throws in development if any of it could not be saved. */
  constructor(private readonly options: RecorderOptions) {
    const { contents, roster, saving, problems } = options;
    this.#tracker = new Tracker(contents.root, {
      layouts: contents.layouts,
      fields: contents.fields.values,
      deferred: saving.deferred,
      resting: [roster.absent, contents.clock],
      leftOut: (obstacle, unsavedAs) => problems.leftOut(obstacle, unsavedAs),
    });
    roster.absentChanged = () => this.#tracker.touch(roster.absent);
    // Rooms that resume together must not all save together.
    this.#autosaveAt = performance.now() + saving.autosaveSeconds * 1000 * (1 - Math.random() / 2);
    contents.refreshClock(this.#tracker.nextMapIndex);
    this.#look(Look.complete);
  }

  /** Has the next turn look at the room. */
  wantLook(look: Look = Look.usual): void {
    this.#nextLook = Math.max(this.#nextLook ?? look, look) as Look;
  }

  /** Has the next entry hold the deferred fields and the time too. */
  flush(): void {
    this.#deferredAt = 0;
    this.mustWrite = true;
  }

  /** For a room whose newest snapshot is damaged, or of an older version. */
  saveSoon(): void {
    this.#autosaveAt = 0;
  }

  nextEntry(after: number, { ticks, isComplete }: EntryRequest): NextEntry | undefined {
    const { contents, time, roster, save } = this.options;
    this.#ticks += ticks;
    if (this.#nextLook === undefined && !isComplete && this.#ticks < TICKS_PER_LOOK) return undefined;
    const now = performance.now();
    const isDeferredDue = now >= this.#deferredAt;
    if (isDeferredDue) this.#deferredAt = now + DEFERRED_MS;
    this.wantLook(isComplete ? Look.complete : isDeferredDue ? Look.withDeferred : Look.usual);
    let edits = this.#look(this.#nextLook as Look);
    this.#nextLook = undefined;
    this.#ticks = 0;
    const longBytes = Math.max(LONG_JOURNAL.bytes, LONG_JOURNAL.snapshots * this.#snapshotBytes);
    this.#isSaveDue = this.#journalBytes > longBytes || now >= this.#autosaveAt;
    // A snapshot is taken once this entry is stored, and must show the room as it is now.
    this.#tracker.notesAtPatches = !isComplete && !this.#isSaveDue;
    const isCounting =
      isDeferredDue && (time.hasPendingTimer || roster.seats.some(({ leaving }) => leaving?.wait));
    if (edits.length > 0 || isCounting || isComplete || this.mustWrite) {
      contents.refreshClock(this.#tracker.nextMapIndex);
      edits.push(...this.#tracker.lookAt(contents.clock));
    }
    if (edits.length === 0 && !this.mustWrite) return undefined;
    if (!this.#hasWritten) edits = [Edit.graph, save.version, this.#tracker.graph()];
    this.#hasWritten = true;
    this.mustWrite = false;
    const bytes = encodeChunk([[after + 1, edits]]);
    this.#journalBytes += bytes.length;
    return { frames: 1, bytes };
  }

  dueSave(): SaveRequest | undefined {
    return this.#isSaveDue ? { kind: 'automatic' } : undefined;
  }

  capture() {
    const { saving, save } = this.options;
    this.#autosaveAt = performance.now() + saving.autosaveSeconds * 1000;
    this.#journalBytes = 0;
    this.#isSaveDue = false;
    const seal = packRoomSave({ ...save, graph: this.#tracker.graph() });
    return async () => {
      const sealed = await seal();
      this.#snapshotBytes = sealed.packedBytes;
      return sealed;
    };
  }

  #look(look: Look): unknown[] {
    const { room, contents, code, problems } = this.options;
    contents.refresh();
    const edits = this.#tracker.look(encoderOf(room), look);
    for (const problem of code.closures.takeProblems()) problems.add(problem);
    problems.throwIfAny();
    return edits;
  }
}
