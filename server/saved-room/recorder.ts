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
  /** A snapshot follows the entry that is being stored, and must show the room as of that entry's look. */
  #isSnapshotComing = false;
  /** What the looks since the last entry have found. */
  #edits: unknown[] = [];
  #fault: unknown;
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
    contents.aliases?.watch(contents.fields.values);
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

  /**
   * Called after a patch. A look now finds its objects in the CPU's cache, and not yet changed by the next step,
   * which would have them compared twice.
   */
  lookEarly(): void {
    if (this.#nextLook === undefined || this.#isSnapshotComing) return;
    try {
      this.#takeLook();
    } catch (error) {
      this.#fault = error;
    }
  }

  nextEntry(after: number, { ticks, isComplete }: EntryRequest): NextEntry | undefined {
    if (this.#fault) throw this.#fault;
    this.#ticks += ticks;
    if (isComplete) this.wantLook(Look.complete);
    if (this.#nextLook !== undefined || this.#ticks >= TICKS_PER_LOOK) this.#takeLook();
    const longBytes = Math.max(LONG_JOURNAL.bytes, LONG_JOURNAL.snapshots * this.#snapshotBytes);
    this.#isSaveDue = this.#journalBytes > longBytes || performance.now() >= this.#autosaveAt;
    this.#isSnapshotComing = isComplete || this.#isSaveDue;
    if (this.#edits.length === 0 && !this.mustWrite) return undefined;
    const edits = this.#hasWritten
      ? this.#edits
      : [Edit.graph, this.options.save.version, this.#tracker.graph()];
    this.#edits = [];
    this.#hasWritten = true;
    this.mustWrite = false;
    const bytes = encodeChunk([[after + 1, edits]]);
    this.#tracker.editsPacked();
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

  close(): void {
    this.#tracker.close();
  }

  #takeLook(): void {
    const { contents, time, roster } = this.options;
    const now = performance.now();
    const isDeferredDue = now >= this.#deferredAt;
    if (isDeferredDue) this.#deferredAt = now + DEFERRED_MS;
    const look = Math.max(
      this.#nextLook ?? Look.usual,
      isDeferredDue ? Look.withDeferred : Look.usual,
    ) as Look;
    const edits = this.#look(look);
    this.#nextLook = undefined;
    this.#ticks = 0;
    const isCounting =
      isDeferredDue && (time.hasPendingTimer || roster.seats.some(({ leaving }) => leaving?.wait));
    if (edits.length > 0 || isCounting || look === Look.complete || this.mustWrite) {
      contents.refreshClock(this.#tracker.nextMapIndex);
      edits.push(...this.#tracker.lookAt(contents.clock));
    }
    this.#edits = this.#edits.length === 0 ? edits : this.#edits.concat(edits);
  }

  #look(look: Look): unknown[] {
    const { room, contents, code, problems } = this.options;
    if (look !== Look.usual) contents.fields.listAgain();
    contents.refresh();
    const edits = this.#tracker.look(encoderOf(room), look);
    for (const problem of code.closures.takeProblems()) problems.add(problem);
    if (look !== Look.usual) for (const problem of contents.aliases?.problems() ?? []) problems.add(problem);
    problems.throwIfAny();
    return edits;
  }
}
