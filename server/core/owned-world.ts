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
import { Stalls } from './stalls.ts';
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
  /** How many writes have no verdict yet, and how many got a `gap` that a later verdict may explain. */
  #inFlight = 0;
  #inDoubt = 0;
  /** The writes in flight that the world has run ahead of, the oldest first. The gate holds their output. */
  readonly #setAside: { to: number; hasEffects: boolean }[] = [];
  /** A fault ends the world only once the sound entries before it are stored and shown. */
  #fault: Ending | undefined;
  readonly #commits: { isWaiting: boolean };
  #wantedSaves: WantedSave[] = [];
  /** How many of those came before the newest entry, and so can be served when it is stored. */
  #savesDue = 0;
  /** A world that writes nothing must ask whether it is still ours. */
  #idleTicks = 0;
  readonly #wakeUp: WakeUp;
  /** Effects that wait for the next entry, and whether the newest entry has any. */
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
    this.#commits = lease.core.loop.commitsOf(lease.id);
    if ('history' in beginning) {
      this.#history = beginning.history;
      this.#taken = this.#stored = beginning.position;
      this.#captured = beginning.history.base.position;
    }
    this.ended = new Promise<Ending>((resolve) => {
      this.#onEnded = resolve;
    }).then((ending) => this.#windUp(ending));
  }

  get id(): string {
    return this.lease.id;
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
    return this.#isStoreFailing || this.#commits.isWaiting;
  }

  /** The journal's end, as far as the store has confirmed it. */
  get storedPosition(): number {
    return this.#stored;
  }

  get canAdvance(): boolean {
    if (this.#inFlight === 0) return true;
    if (this.#inDoubt > 0 || this.#fault || this.#phase === 'finishing') return false;
    return this.#isAllSetAside || this.#canRunAhead;
  }

  get #canRunAhead(): boolean {
    // A snapshot is taken when its entry is stored, and until then the world must stay as it is.
    if (this.#savesDue > 0 || this.#dueSave()) return false;
    return !this.#hasUnshownFrames || this.source.canShowAhead?.() === true;
  }

  get #isAllSetAside(): boolean {
    return this.#setAside.length === this.#inFlight + this.#inDoubt;
  }

  get #hasUnshownFrames(): boolean {
    return this.#taken > (this.#setAside.at(-1)?.to ?? this.#stored);
  }

  /** While this holds, the next entry must move the journal on, because effects are stored only with one that does. */
  get hasTasks(): boolean {
    return this.#effects.length > 0;
  }

  /** A world that `sleeps` gets no ticks, and calls `hurry` whenever it has something to store. */
  start({ sleeps = false } = {}): void {
    const stalls = new Stalls(this.lease, (error) => this.#fail(error));
    this.lease.watch.onStall = (stall) => {
      this.source.stalled?.(stall.ms);
      void stalls.judge(stall);
    };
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
    this.hurry();
    return new Promise((resolve, reject) => this.#wantedSaves.push({ name, resolve, reject }));
  }

  /** One more entry is stored, and then the world is saved, or else deleted. */
  close({ deletes = false } = {}): void {
    if (this.#phase === 'playing') this.#phase = 'closing';
    this.#deletes ||= deletes;
    this.hurry();
  }

  async handOver(): Promise<boolean> {
    this.source.handOver();
    const ending = await this.ended;
    return ending.reason !== 'fault' && (ending.reason !== 'closed' || ending.saved);
  }

  abandon(): void {
    this.#end({ reason: 'closed', saved: false });
  }

  beforeTick(): void {
    this.source.beforeTick?.();
  }

  advance(ticks: number): JournalWrite | undefined {
    if (this.#phase === 'finishing' || this.#phase === 'ended' || this.#isCreating) return undefined;
    const from = this.#taken;
    const wantsAll = this.#phase === 'closing' || this.#wantedSaves.length > 0;
    let bytes: Uint8Array | undefined;
    this.cost.begin();
    try {
      if (!this.#isAllSetAside) this.#runAhead();
      const entry = this.source.nextEntry(from, { ticks, isComplete: wantsAll || this.hasTasks });
      this.#taken += entry?.frames ?? 0;
      bytes = entry?.bytes;
    } catch (error) {
      this.#fail(error);
      return undefined;
    } finally {
      this.cost.end();
    }
    this.gate.cover();
    const isComplete = (wantsAll || this.#phase === 'closing') && !this.source.isBehind;
    this.#savesDue = isComplete ? this.#wantedSaves.length : 0;
    if (isComplete && this.#phase === 'closing') this.#phase = 'finishing';
    const hasMoved = this.#taken > from;
    if (!this.#history) {
      if (hasMoved || this.#savesDue > 0) void this.#create();
      else this.#storedNext();
      return undefined;
    }
    if (!hasMoved && !isComplete) {
      this.gate.release();
      this.#idleTicks += ticks;
      if (this.#idleTicks < TICKS_PER_CHECK) return undefined;
    }
    this.#idleTicks = 0;
    this.#inFlight++;
    const { id: worldId, fence } = this.lease;
    return { worldId, fence, from, to: this.#taken, bytes, tasks: hasMoved ? this.#takeTasks() : undefined };
  }

  showAhead(): void {
    if (!this.isOpen || !this.#hasUnshownFrames || !this.#canRunAhead) return;
    this.cost.begin();
    try {
      this.#runAhead();
    } catch (error) {
      this.#fail(error);
    } finally {
      this.cost.end();
    }
  }

  committed(verdict: Verdict): void {
    if (this.#phase === 'ended') return;
    this.#inFlight--;
    // A write that is made again finds a gap also if a later one had landed, which that one's verdict will show.
    if (verdict === 'gap' && this.#inFlight > 0) this.#inDoubt++;
    else if (verdict === 'fenced' || verdict === 'gap')
      this.#end({ reason: 'fenced', afterOutage: this.#isStoreFailing });
    else {
      for (; this.#inDoubt > 0; this.#inDoubt--) this.#storedNext();
      this.#storedNext();
      if (this.#fault && this.#inFlight === 0) this.#end(this.#fault);
    }
  }

  commitFailed(error: unknown): void {
    this.#isStoreFailing = true;
    for (const wanted of this.#wantedSaves.splice(0)) wanted.reject(error);
    this.#savesDue = 0;
  }

  /** Makes the output of the newest entry before it is stored, so that the world can go on. */
  #runAhead(): void {
    const hasFrames = this.#hasUnshownFrames;
    this.#setAside.push({ to: this.#taken, hasEffects: this.#isStoringEffects });
    this.#isStoringEffects = false;
    this.#wakeUp.setAside();
    this.gate.setAside(() => hasFrames && this.source.show?.());
  }

  /** The oldest entry in flight is stored. */
  #storedNext(): void {
    if (this.#phase === 'ended') return;
    this.#isStoreFailing = false;
    const setAside = this.#setAside.shift();
    const to = setAside?.to ?? this.#taken;
    const hasMoved = to > this.#stored;
    this.#stored = to;
    this.cost.begin();
    try {
      if (hasMoved) this.lease.loadSurvived();
      this.#wakeUp.stored();
      if (setAside?.hasEffects ?? this.#isStoringEffects) this.lease.core.effects.poll();
      if (setAside) this.gate.releaseOldest();
      else this.#showNewest(hasMoved);
    } catch (error) {
      this.#end({ reason: 'fault', error });
    } finally {
      this.cost.end();
    }
  }

  #showNewest(hasMoved: boolean): void {
    this.#isStoringEffects = false;
    if (hasMoved) this.source.show?.();
    this.gate.release();
    this.#saveIfDue();
  }

  #fail(error: unknown): void {
    this.#fault ??= { reason: 'fault', error };
    if (this.#inFlight === 0) this.#end(this.#fault);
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
      this.#storedNext();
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

  #dueSave(): SaveRequest | undefined {
    return this.#taken > this.#captured ? this.source.dueSave(this.#taken - this.#captured) : undefined;
  }

  #saveIfDue(): void {
    const due = this.#dueSave();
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

  /** A store that has gone back refuses a write just as it does when another process has the world. */
  async #lostFrames(): Promise<number | undefined> {
    const stored = await this.lease.core.store.getWorld(this.id).catch(() => undefined);
    return stored && stored.position < this.#stored ? this.#stored - stored.position : undefined;
  }

  async #windUp(ending: Ending): Promise<Ending> {
    const { lease } = this;
    try {
      if (ending.reason === 'fenced') ending.lostFrames = await this.#lostFrames();
      if (ending.reason !== 'fenced' || !ending.lostFrames) lease.stoppedAt(this.#stored);
      await this.source.windUp(ending);
      const isBlameless =
        ending.reason === 'closed' ||
        (ending.reason === 'fenced' && (ending.afterOutage || !!ending.lostFrames));
      if (isBlameless && this.#history) await clearLoadCount(lease.core.store, lease.id);
    } finally {
      await lease.release();
    }
    return ending;
  }
}
