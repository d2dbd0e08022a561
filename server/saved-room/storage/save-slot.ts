import { setTimeout as sleep } from 'node:timers/promises';
import type { IRoomCache } from '@colyseus/core';
import { hasCode, TidekeepError } from '../../../shared/protocol/errors.ts';
import type { RevisionKind } from '../../../shared/protocol/http.ts';
import type { Capture } from '../../define-game/snapshot.ts';
import { checkPacked } from '../../storage/bounded-tree.ts';
import { HistoryWriter, openNewest } from '../../storage/history.ts';
import { newId } from '../../storage/ids.ts';
import { refuseTooNew, type Versioned } from '../../storage/migrations.ts';
import type { RevisionInfo, StoredWorld } from '../../storage/store.ts';
import { writeTide } from '../../storage/tide-file.ts';
import { isShuttingDown } from '../internals.ts';
import { createRoomSave, openRoomSave, worldIdOf } from '../room-save.ts';
import type { Saving } from '../saving-options.ts';
import { claimSave, releaseSave } from './claim-save.ts';
import { type Claim, type SharedStore, useStore } from './shared-store.ts';

const RETRY_MS = 500;
/** How long a stopping server waits for a store that is away. A running one waits for as long as it takes. */
const SHUTDOWN_PATIENCE_MS = 20_000;

interface QueuedSave {
  captured: Capture;
  kind: RevisionKind;
  written: Promise<RevisionInfo>;
}

/** A save over the limits would be stored and then never load. */
async function seal({ header, packed }: Capture): Promise<Uint8Array> {
  checkPacked(packed);
  return writeTide(header, packed);
}

/** One room's place in the store, from claiming it to letting it go. */
export class SaveSlot {
  readonly #id: string;
  readonly #claim: Claim;
  #shared!: SharedStore;
  #done: (() => Promise<void>) | undefined;
  #stored: StoredWorld | undefined;
  #history: HistoryWriter | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  /** An unnamed save that has not begun. A newer one takes its place, so that a flood of them is one write. */
  #waiting: QueuedSave | undefined;
  /** The save has been taken or deleted, and nothing more may be written. */
  lost = false;

  constructor(
    private readonly game: Versioned,
    readonly saveId: string,
    roomId: string,
    onLost: () => void,
  ) {
    this.#id = worldIdOf(game.id, saveId);
    this.#claim = {
      roomId,
      lost: () => {
        if (this.lost || !this.#done) return;
        this.lost = true;
        onLost();
      },
    };
  }

  get exists(): boolean {
    return this.#history !== undefined;
  }

  /** Resolves to the listing of another room, if that has the save. */
  async claim(saving: Saving): Promise<IRoomCache | undefined> {
    ({ shared: this.#shared, done: this.#done } = await useStore(saving));
    const { stored, elsewhere } = await claimSave(this.#shared, this.#id, this.#claim);
    this.#stored = stored;
    return elsewhere;
  }

  /** Nothing, if the save is new. */
  async read() {
    if (!this.#stored) return undefined;
    const { store } = this.#shared;
    refuseTooNew(this.game, this.#stored.head.gameVersion);
    const opened = await openNewest(store, this.#stored, (bytes) => openRoomSave(this.game.id, bytes));
    this.#history = new HistoryWriter(store, this.#id, this.#claim.fence as string, opened.base);
    return { ...opened.snapshot, damage: opened.damage };
  }

  checkFence(): Promise<void> {
    return this.#shared.checkFences([this.#id]);
  }

  /** Resolves once this capture, or a newer one, is on disk. */
  write(captured: Capture, kind: RevisionKind, name?: string): Promise<RevisionInfo> {
    if (name === undefined && this.#waiting) {
      this.#waiting.captured = captured;
      if (kind === 'manual') this.#waiting.kind = kind;
      return this.#waiting.written;
    }
    const written = this.#inTurn(() => {
      if (this.#waiting === job) this.#waiting = undefined;
      return this.#put(job.captured, job.kind, name);
    });
    const job: QueuedSave = { captured, kind, written };
    this.#waiting = name === undefined ? job : undefined;
    return written;
  }

  /** The room is gone, so this capture is all that is left of it. */
  async writeLast(captured: Capture): Promise<void> {
    for (let stoppingMs = 0; ; stoppingMs += isShuttingDown() ? RETRY_MS : 0) {
      try {
        await this.write(captured, 'automatic');
        return;
      } catch (error) {
        if (!hasCode(error, 'store_unavailable', 'store_full') || stoppingMs >= SHUTDOWN_PATIENCE_MS)
          throw error;
        await sleep(RETRY_MS);
      }
    }
  }

  delete(): Promise<void> {
    return this.#inTurn(async () => {
      await this.checkFence();
      this.#requireOwned();
      this.lost = true;
      try {
        if (this.exists) await this.#shared.store.deleteWorld(this.#id);
      } catch (error) {
        this.lost = false;
        throw error;
      }
    });
  }

  async release(): Promise<void> {
    await this.#turn;
    const done = this.#done;
    this.#done = undefined;
    if (!done) return;
    await releaseSave(this.#shared, this.#id, this.#claim);
    await done();
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  #requireOwned(): void {
    if (this.lost || !this.#done)
      throw new TidekeepError('moving', 'The save is no longer held by this room');
  }

  async #put(captured: Capture, kind: RevisionKind, name?: string): Promise<RevisionInfo> {
    this.#requireOwned();
    const bytes = await seal(captured);
    try {
      const isFirst = !this.#history;
      this.#history ??= await this.#create(bytes);
      if (isFirst && name === undefined) return this.#history.base;
      return await this.#history.add(() => ({ bytes, kind, name, position: 0 }));
    } catch (error) {
      if (hasCode(error, 'moving')) this.#claim.lost();
      throw error;
    }
  }

  async #create(bytes: Uint8Array): Promise<HistoryWriter> {
    const { store, processId, newSaves } = this.#shared;
    const first = await createRoomSave(store, this.game.id, this.saveId, bytes);
    const fence = newId();
    const owner = first && (await store.acquire(this.#id, { processId, fence, roomId: this.#claim.roomId }));
    if (!first || owner?.fence !== fence)
      throw new TidekeepError('moving', 'Another room has made this save');
    this.#claim.fence = fence;
    delete newSaves[this.#id];
    return new HistoryWriter(store, this.#id, fence, first);
  }
}
