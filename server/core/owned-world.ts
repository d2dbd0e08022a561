import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, isStoreError, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Saved } from '../../shared/protocol/room.ts';
import { type HistoryWriter, toRevision } from '../storage/history.ts';
import type { JournalWrite, RevisionInfo, Task, TaskChange, Verdict, WorldRecord } from '../storage/store.ts';
import type { Cost } from './cost.ts';
import { checkEffect, effectTask } from './effects.ts';
import { Gate } from './gate.ts';
import type { Lease, LeasedWorld } from './lease.ts';
import { clearLoadCount } from './load-attempts.ts';
import { type Looped, TICKS_PER_CHECK } from './loop.ts';
import { WakeUp } from './wake-up.ts';
import type { Ending, SaveRequest, WorldSource } from './world-source.ts';

const RETRY_MS = 250;

interface NewWorld {
  record: WorldRecord;
  roomId: string;
}

/** Where a world's journal stands, or the record of one that is stored only once something happens in it. */
export type Beginning = { history: HistoryWriter; position: number } | NewWorld;

interface WantedSave {
  name?: string;
  resolve(saved: Saved): void;
  reject(error: unknown): void;
}

export const worldGone = () => new TidekeepError('moving', 'The room closed before it could answer');

/** A world that this process owns: its place in the journal, its held output, its snapshots and its end. */
export class OwnedWorld implements Looped, LeasedWorld {
  readonly gate = new Gate();
  /** Resolves once the world has ended and its lease is released. */
  readonly ended: Promise<Ending>;
  #onEnded: (ending: Ending) => void = () => {};
  #history: HistoryWriter | undefined;
  /** The journal positions up to which entries are taken, are stored, and are in a snapshot. */
  #taken = 0;
  #stored = 0;
  #captured = 0;
  #wantedSaves: WantedSave[] = [];
  /** How many of those came before the entry in flight, and so can be served when it is stored. */
  #savesDue = 0;
  /** A world that writes nothing must ask whether it is still ours. */
  #idleTicks = 0;
  #sleeps = false;
  readonly #wakeUp: WakeUp;
  /** Effects that wait for the next entry, and whether the entry in flight has any. */
  #effects: Task[] = [];
  #isStoringEffects = false;
  #isStoreFailing = false;
  #isCreating = false;
  #deletes = false;
  /** In `finishing`, its last entry has been taken. */
  #phase: 'playing' | 'closing' | 'finishing' | 'ended' = 'playing';

  constructor(
    readonly lease: Lease,
    private readonly beginning: Beginning,
    readonly source: WorldSource,
  ) {
    this.#wakeUp = new WakeUp(lease.id, source.firstAlarmAt?.(), () => this.hurry());
    if ('history' in beginning) {
      this.#history = beginning.history;
      this.#taken = this.#stored = beginning.position;
      this.#captured = beginning.history.base.position;
    }
    this.ended = new Promise<Ending>((resolve) => {
      this.#onEnded = resolve;
    }).then((ending) => this.#windUp(ending));
  }

  get isOpen(): boolean {
    return this.#phase === 'playing';
  }

  get cost(): Cost {
    return this.lease.cost;
  }

  /** Its newest revision, once it has one. */
  get head(): RevisionInfo | undefined {
    return this.#history?.base;
  }

  get isWaitingForStore(): boolean {
    return this.#isStoreFailing || this.lease.core.loop.waitingForStore;
  }

  /** While this holds, the next entry must move the journal on, because effects are stored only with one that does. */
  get hasTasks(): boolean {
    return this.#effects.length > 0;
  }

  /** A world that `sleeps` gets no ticks, and calls `hurry` whenever it has something to store. */
  start({ sleeps = false } = {}): void {
    this.#sleeps = sleeps;
    this.lease.core.loop.add(this, { sleeps });
    this.lease.run(this);
    this.#wakeUp.stored();
  }

  /** With `check`, it also finds out at once whether the world has been taken from it. */
  hurry({ check = false } = {}): void {
    if (check) this.checkSoon();
    this.lease.core.loop.hurry(this);
  }

  checkSoon(): void {
    this.#idleTicks = TICKS_PER_CHECK;
  }

  /** Runs once the next entry is stored. Throws if it could not be stored. */
  effect(name: string, payload?: unknown): void {
    this.addEffect(effectTask(this.lease.id, checkEffect(name, payload, this.#effects.length)));
  }

  addEffect(task: Task): void {
    this.#effects.push(task);
  }

  /** For whoever has claimed the world's wake-up: when it is next due. */
  nextWakeUp(): number | undefined {
    return this.#wakeUp.handToClaimant();
  }

  /** The save holds all that happened before it was asked for. */
  save(name?: string): Promise<Saved> {
    if (this.#phase !== 'playing' && this.#phase !== 'closing') return Promise.reject(worldGone());
    if (this.#sleeps) this.hurry();
    return new Promise((resolve, reject) => this.#wantedSaves.push({ name, resolve, reject }));
  }

  /** One more entry is stored, and then the world is saved, or else deleted. */
  close({ deletes = false } = {}): void {
    if (this.#phase === 'playing') this.#phase = 'closing';
    this.#deletes ||= deletes;
    if (this.#sleeps) this.hurry();
  }

  async handOver(): Promise<boolean> {
    this.source.handOver();
    const ending = await this.ended;
    return ending.reason !== 'fault' && (ending.reason !== 'closed' || ending.saved);
  }

  abandon(): void {
    this.#end({ reason: 'closed', saved: false });
  }

  advance(ticks: number): JournalWrite | undefined {
    if (this.#phase === 'finishing' || this.#phase === 'ended' || this.#isCreating) return undefined;
    const isComplete = this.#phase === 'closing' || this.#wantedSaves.length > 0;
    let bytes: Uint8Array | undefined;
    this.cost.begin();
    try {
      const entry = this.source.nextEntry(this.#stored, { ticks, isComplete: isComplete || this.hasTasks });
      this.#taken += entry?.frames ?? 0;
      bytes = entry?.bytes;
    } catch (error) {
      this.#end({ reason: 'fault', error });
      return undefined;
    } finally {
      this.cost.end();
    }
    this.gate.cover();
    this.#savesDue = this.#wantedSaves.length;
    if (this.#phase === 'closing') this.#phase = 'finishing';
    const hasMoved = this.#taken > this.#stored;
    if (!this.#history) {
      if (hasMoved || this.#savesDue > 0) void this.#create();
      else this.committed('stored');
      return undefined;
    }
    if (!hasMoved && !isComplete) {
      this.gate.release();
      this.#idleTicks += ticks;
      if (this.#idleTicks < TICKS_PER_CHECK) return undefined;
    }
    this.#idleTicks = 0;
    const { id: worldId, fence } = this.lease;
    return {
      worldId,
      fence,
      from: this.#stored,
      to: this.#taken,
      bytes,
      tasks: hasMoved ? this.#takeTasks() : undefined,
    };
  }

  committed(verdict: Verdict): void {
    if (this.#phase === 'ended') return;
    if (verdict === 'fenced' || verdict === 'gap') {
      this.#end({ reason: 'fenced', afterOutage: this.#isStoreFailing });
      return;
    }
    this.#isStoreFailing = false;
    const hasMoved = this.#taken > this.#stored;
    this.#stored = this.#taken;
    this.cost.begin();
    try {
      if (hasMoved) this.lease.loadSurvived();
      this.#wakeUp.stored();
      if (this.#isStoringEffects) this.lease.core.effects.poll();
      this.#isStoringEffects = false;
      if (hasMoved) this.source.stored?.();
      this.gate.release();
      this.#saveIfDue();
    } catch (error) {
      this.#end({ reason: 'fault', error });
    } finally {
      this.cost.end();
    }
  }

  commitFailed(error: unknown): void {
    this.#isStoreFailing = true;
    for (const wanted of this.#wantedSaves.splice(0)) wanted.reject(error);
    this.#savesDue = 0;
  }

  #takeTasks(): TaskChange[] | undefined {
    const wakeUp = this.#wakeUp.changeFor(this.source.firstAlarmAt?.());
    this.#isStoringEffects = this.hasTasks;
    if (!this.hasTasks) return wakeUp && [wakeUp];
    return [...this.#effects.splice(0), ...(wakeUp ? [wakeUp] : [])];
  }

  /** The first snapshot holds what the first entry would. */
  async #create(): Promise<void> {
    this.#isCreating = true;
    this.#taken = 0;
    const tasks = this.#takeTasks();
    try {
      const draft = await this.source.capture()();
      const first = toRevision({ ...draft, kind: 'checkpoint', name: 'Start', position: 0 }, 1);
      const { record, roomId } = this.beginning as NewWorld;
      this.#history = await this.#untilStored(() => this.lease.create(record, first, roomId, tasks));
      this.committed('stored');
    } catch (error) {
      this.#end(
        hasCode(error, 'moving') ? { reason: 'fenced', afterOutage: false } : { reason: 'fault', error },
      );
    }
    this.#isCreating = false;
    this.hurry();
  }

  async #untilStored<Result>(write: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await write();
      } catch (error) {
        if (!isStoreError(error) || this.#phase === 'ended') throw error;
        this.commitFailed(error);
        await sleep(RETRY_MS);
      }
    }
  }

  #saveIfDue(): void {
    const due =
      this.#stored > this.#captured ? this.source.dueSave(this.#stored - this.#captured) : undefined;
    const isAnyOther = this.#savesDue > 0 || this.#phase === 'finishing';
    if (due && (due.kind !== 'automatic' || !isAnyOther))
      this.#snapshot(due).catch((error) => this.#reportAutosave(error));
    // Those with no name are all the same save, so that a flood of them is one write.
    let unnamed: Promise<Saved> | undefined;
    for (const { name, resolve, reject } of this.#wantedSaves.splice(0, this.#savesDue)) {
      if (!name) unnamed ??= this.#snapshot({ kind: 'manual' });
      (name ? this.#snapshot({ kind: 'named', name }) : unnamed)?.then(resolve, reject);
    }
    this.#savesDue = 0;
    if (this.#phase === 'finishing') void this.#finish();
  }

  async #finish(): Promise<void> {
    const { id, fence, core } = this.lease;
    await this.#history?.settled();
    if (!this.#deletes) return this.#saveLast();
    const deleteOnce = async () =>
      (await core.store.deleteWorld(id, fence)) || !(await core.store.getWorld(id));
    const isDeleted = !this.#history || (await this.#untilStored(deleteOnce).catch(() => false));
    this.#end(isDeleted ? { reason: 'deleted' } : { reason: 'fenced', afterOutage: false });
  }

  /** Nobody can join while this is tried, and the journal holds it all. So only a stopping process tries again. */
  async #saveLast(): Promise<void> {
    const isSaved = () => !this.#history || this.#history.base.position >= this.#stored;
    for (let failures = 0; !isSaved() && this.#phase !== 'ended'; failures++) {
      try {
        await this.#snapshot({ kind: 'automatic' });
      } catch (error) {
        if (hasCode(error, 'moving')) return this.#end({ reason: 'fenced', afterOutage: false });
        if (failures === 0) this.#reportAutosave(error);
        if (!this.lease.core.stopping) break;
        await sleep(RETRY_MS);
      }
    }
    this.#end({ reason: 'closed', saved: isSaved() });
  }

  /** A save that ended the world is reported with that ending. */
  #reportAutosave(error: unknown): void {
    if (this.#phase !== 'ended') this.source.autosaveFailed(error);
  }

  #snapshot(request: SaveRequest): Promise<Saved> {
    const started = performance.now();
    const seal = this.source.capture();
    const position = this.#stored;
    this.#captured = position;
    const draft = async () => {
      try {
        return { ...(await seal()), ...request, position };
      } catch (error) {
        this.#end({ reason: 'fault', error });
        throw error;
      }
    };
    return (this.#history as HistoryWriter).add(draft).then(({ revision, tick }) => {
      this.lease.core.emit('saved', performance.now() - started);
      this.source.saved?.({ revision, tick });
      return { revision, tick };
    });
  }

  #end(ending: Ending): void {
    if (this.#phase === 'ended') return;
    this.#phase = 'ended';
    this.lease.core.loop.remove(this);
    this.#wakeUp.stop();
    this.gate.shut();
    for (const wanted of this.#wantedSaves.splice(0)) wanted.reject(worldGone());
    this.#onEnded(ending);
  }

  async #windUp(ending: Ending): Promise<Ending> {
    const { lease } = this;
    try {
      await this.source.windUp(ending);
      const isBlameless = ending.reason === 'closed' || (ending.reason === 'fenced' && ending.afterOutage);
      if (isBlameless && this.#history) await clearLoadCount(lease.core.store, lease.id);
    } finally {
      await lease.release();
    }
    return ending;
  }
}
