import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { RevisionKind } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Saved } from '../../shared/protocol/room.ts';
import { secondsToTicks } from '../../shared/protocol/time.ts';
import type { Looped } from '../core/loop.ts';
import { canonicalHash } from '../storage/canonical.ts';
import type { HistoryWriter } from '../storage/history.ts';
import { asJournalled, type Command, encodeChunk, type JournalEntry } from '../storage/journal.ts';
import type { JournalWrite, RevisionInfo, Verdict } from '../storage/store.ts';
import { hostCommand, type Simulation } from './simulation.ts';
import { capture, draftOf } from './snapshot.ts';
import { estimateSize, shareOfSave, type WorldSize } from './world-size.ts';

const AUTOSAVE_FRAMES = secondsToTicks(30);
const HASH_FRAMES = secondsToTicks(5);
/** A world that is not ticking writes nothing, and so must ask whether it is still ours. */
const IDLE_TURNS_PER_CHECK = 5;
const LAST_SAVE_RETRY_MS = 250;
/** A large world is saved early when it has grown by this share of what a save may hold. */
const GROWTH_PER_SAVE = 0.05;

/** Why a world stopped. After a `fault` or `fenced`, what is in memory is not to be trusted or saved. */
export type Ending =
  | { reason: 'closed'; saved: boolean }
  | { reason: 'fenced'; afterOutage: boolean }
  | { reason: 'fault'; error: unknown; unstored?: { to: number; entries: JournalEntry[] } };

export interface WorldListener {
  /** The simulation is at a stored frame, which may now be shown. */
  stored(): void;
  saved(saved: Saved, elapsedMs: number): void;
  autosaveFailed(error: unknown): void;
  /** A snapshot came near what a save may hold. */
  nearlyTooLarge(size: WorldSize): void;
  ended(ending: Ending): void;
}

interface Waiter<Value> {
  resolve(value: Value): void;
  reject(error: unknown): void;
}

const NO_COMMANDS: readonly Command[] = [];
const gone = () => new TidekeepError('moving', 'The room closed before it could answer');

/** A world that this process owns: its queue of commands, its place in the journal, and when it is saved. */
export class LiveWorld implements Looped {
  #queue: Command[] = [];
  /** By index in the queue. Most commands want no answer. */
  #waiters = new Map<number, Waiter<unknown>>();
  readonly #wantsAnswer = (index: number) => this.#waiters.has(index);
  #answers: [Waiter<unknown>, unknown][] = [];
  #saveRequests: (Waiter<Saved> & { name?: string })[] = [];
  /** How many of those came before the frames in flight, and so can be served when they are stored. */
  #savesDue = 0;
  #stored: number;
  #stepped: number;
  #captured: number;
  #nextAutosave: number;
  #idleTurns = 0;
  #begun = false;
  #commitFailing = false;
  /** The estimated share of a save at which the world is next saved, and so measured, without waiting. */
  #saveAtShare = limits.savePercentForWarning / 100;
  #retryLastSaveUntil: AbortSignal | undefined;
  #phase: 'playing' | 'closing' | 'saving' | 'ended' = 'playing';

  constructor(
    readonly id: string,
    readonly simulation: Simulation,
    readonly fence: string,
    private readonly history: HistoryWriter,
    position: number,
    private readonly listener: WorldListener,
  ) {
    this.#stored = this.#stepped = position;
    this.#captured = history.base.position;
    // Whoever was in it when it was last stored is not here now, and may have been holding a key.
    for (const character of this.#present()) this.#queue.push(hostCommand.leave(character));
    // Worlds that load together, as after a failover, must not all save together.
    this.#nextAutosave = history.base.position + Math.ceil(AUTOSAVE_FRAMES * (1 - Math.random() / 2));
  }

  get open(): boolean {
    return this.#phase === 'playing';
  }

  /** The newest revision known to be sound. */
  get lastSaved(): RevisionInfo {
    return this.history.base;
  }

  queuedFor(character: string): number {
    let count = 0;
    for (const command of this.#queue) if (command[0] === character) count++;
    return count;
  }

  send(command: Command): void {
    if (this.open) this.#queue.push(command);
  }

  /** Resolves to the rules' answer once the command's frame is stored. */
  request(command: Command): Promise<unknown> {
    if (!this.open) return Promise.reject(gone());
    this.#begun = true;
    return new Promise((resolve, reject) =>
      this.#waiters.set(this.#queue.push(command) - 1, { resolve, reject }),
    );
  }

  /** The save holds every command that was sent before it. */
  save(name?: string): Promise<Saved> {
    if (!this.open) return Promise.reject(gone());
    return new Promise((resolve, reject) => this.#saveRequests.push({ name, resolve, reject }));
  }

  /**
   * Everyone leaves, the last frame is stored and saved, and then the listener hears that it has ended. Nobody can
   * join while that save is tried, so it is tried again only for a server that is stopping, until `retryUntil`.
   */
  close(retryUntil?: AbortSignal): void {
    this.#retryLastSaveUntil ??= retryUntil;
    if (!this.open) return;
    const arriving = this.#queue.filter(([, type]) => type === '@join').map(([id]) => id);
    for (const id of new Set([...this.#present(), ...arriving])) this.send(hostCommand.leave(id));
    this.#begun = true;
    this.#phase = 'closing';
  }

  advance(ticks: number): JournalWrite | undefined {
    if (this.#phase === 'saving' || this.#phase === 'ended') return undefined;
    const entries: JournalEntry[] = [];
    try {
      for (let count = 0; count < ticks && this.#hasFrame(); count++) {
        this.#runFrame(entries);
        // A checkpoint is a snapshot of this very tick, and only a stored tick can be one.
        if (this.simulation.checkpoint !== undefined) break;
      }
    } catch (error) {
      this.#end({ reason: 'fault', error, unstored: { to: this.#stepped, entries } });
      return undefined;
    }
    this.#savesDue = this.#saveRequests.length;
    const idle = this.#stepped === this.#stored && this.open && this.#savesDue === 0;
    if (idle && ++this.#idleTurns % IDLE_TURNS_PER_CHECK !== 0) return undefined;
    const bytes = entries.length > 0 ? encodeChunk(entries) : undefined;
    return { worldId: this.id, fence: this.fence, from: this.#stored, to: this.#stepped, bytes };
  }

  committed(verdict: Verdict): void {
    if (this.#phase === 'ended') return;
    if (verdict === 'fenced' || verdict === 'gap') {
      this.#end({ reason: 'fenced', afterOutage: this.#commitFailing });
      return;
    }
    this.#commitFailing = false;
    const moved = this.#stepped > this.#stored;
    this.#stored = this.#stepped;
    try {
      if (moved) this.listener.stored();
      if (this.#answers.length > 0)
        for (const [waiter, answer] of this.#answers.splice(0)) waiter.resolve(answer);
      this.#saveIfDue(moved);
    } catch (error) {
      this.#end({ reason: 'fault', error });
    }
  }

  commitFailed(error: unknown): void {
    this.#commitFailing = true;
    for (const request of this.#saveRequests.splice(0)) request.reject(error);
    this.#savesDue = 0;
  }

  #present(): string[] {
    return this.simulation.state.characters.filter(({ present }) => present).map(({ id }) => id);
  }

  #hasFrame(): boolean {
    // The leaves of a fresh load wait for a join, or a world that cannot tick would seem to make progress.
    return this.#begun && (this.#queue.length > 0 || this.simulation.ticking);
  }

  #runFrame(entries: JournalEntry[]): void {
    const position = ++this.#stepped;
    let commands = NO_COMMANDS;
    if (this.#queue.length > 0) {
      entries.push([position, this.#queue]);
      commands = asJournalled(this.#queue);
      this.#queue = [];
    }
    const answers = this.simulation.runFrame(commands, this.#wantsAnswer);
    if (this.#waiters.size > 0) {
      for (const [index, waiter] of this.#waiters) this.#answers.push([waiter, answers[index]]);
      this.#waiters.clear();
    }
    if (position % HASH_FRAMES === 0) {
      const journalled = commands === NO_COMMANDS ? undefined : entries.pop();
      entries.push([position, journalled?.[1] ?? NO_COMMANDS, canonicalHash(this.simulation.state.world)]);
      this.#watchGrowth();
    }
  }

  /** A world that grows fast could pass from no warning to no save between two automatic ones. */
  #watchGrowth(): void {
    const share = shareOfSave(estimateSize(this.simulation.state.world));
    if (share < this.#saveAtShare) return;
    this.#saveAtShare = share + GROWTH_PER_SAVE;
    this.#nextAutosave = this.#stepped;
  }

  #saveIfDue(moved: boolean): void {
    const { checkpoint, state } = this.simulation;
    if (moved && checkpoint !== undefined) this.#autosave('checkpoint', checkpoint);
    for (const { name, resolve, reject } of this.#saveRequests.splice(0, this.#savesDue)) {
      this.#snapshot(name ? 'named' : 'manual', name).then(resolve, reject);
    }
    if (!this.open) {
      if (this.#queue.length > 0 || this.#saveRequests.length > 0) return;
      this.#phase = 'saving';
      void this.#saveLast();
    } else if (moved && this.#stored > this.#captured) {
      const emptied = !state.characters.some(({ present }) => present);
      if (emptied || this.#stored >= this.#nextAutosave) this.#autosave('automatic');
    }
  }

  async #saveLast(): Promise<void> {
    await this.history.settled();
    const isSaved = () => this.history.base.position >= this.#stored;
    for (let failures = 0; !isSaved() && this.#phase === 'saving'; failures++) {
      try {
        await this.#snapshot('automatic');
      } catch (error) {
        if (hasCode(error, 'moving')) return this.#end({ reason: 'fenced', afterOutage: false });
        if (failures === 0) this.#reportAutosave(error);
        if (this.#retryLastSaveUntil?.aborted ?? true) break;
        await sleep(LAST_SAVE_RETRY_MS);
      }
    }
    this.#end({ reason: 'closed', saved: isSaved() });
  }

  #autosave(kind: RevisionKind, name?: string): void {
    this.#snapshot(kind, name).catch((error) => this.#reportAutosave(error));
  }

  /** A save that ended the world is reported with that ending. */
  #reportAutosave(error: unknown): void {
    if (this.#phase !== 'ended') this.listener.autosaveFailed(error);
  }

  #snapshot(kind: RevisionKind, name?: string): Promise<Saved> {
    const started = performance.now();
    const { game, state } = this.simulation;
    const captured = capture(game, state);
    const position = this.#stored;
    this.#captured = position;
    this.#nextAutosave = position + AUTOSAVE_FRAMES;
    const measured = (size: WorldSize) => {
      if (shareOfSave(size) >= limits.savePercentForWarning / 100) this.listener.nearlyTooLarge(size);
    };
    const draft = () =>
      draftOf(game, captured, { kind, name, position }, measured).catch((error) => {
        // Playing on would only pile up a journal that leads to a world which cannot be saved.
        this.#end({ reason: 'fault', error });
        throw error;
      });
    return this.history.add(draft).then(({ revision, tick }) => {
      this.listener.saved({ revision, tick }, performance.now() - started);
      return { revision, tick };
    });
  }

  #end(ending: Ending): void {
    if (this.#phase === 'ended') return;
    this.#phase = 'ended';
    const unanswered = [...this.#waiters.values(), ...this.#answers.map(([waiter]) => waiter)];
    for (const waiter of [...unanswered, ...this.#saveRequests]) waiter.reject(gone());
    this.listener.ended(ending);
  }
}
