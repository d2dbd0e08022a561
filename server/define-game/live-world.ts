import { limits } from '../../shared/protocol/limits.ts';
import type { Saved } from '../../shared/protocol/room.ts';
import { secondsToTicks } from '../../shared/protocol/time.ts';
import type { Lease } from '../core/lease.ts';
import { OwnedWorld, worldGone } from '../core/owned-world.ts';
import type { Ending, EntryRequest, NextEntry, SaveRequest, WorldSource } from '../core/world-source.ts';
import { canonicalHash } from '../storage/canonical.ts';
import type { HistoryWriter } from '../storage/history.ts';
import {
  asJournalled,
  type Command,
  encodeChunk,
  type JournalEntry,
  type JournalSpan,
} from '../storage/journal.ts';
import type { RevisionInfo } from '../storage/store.ts';
import { wellFormed } from '../storage/well-formed.ts';
import { hostCommand, type Simulation } from './simulation.ts';
import { capture, draftOf } from './snapshot.ts';
import { estimateSize, shareOfSave, type WorldSize } from './world-size.ts';

const AUTOSAVE_FRAMES = secondsToTicks(30);
const HASH_FRAMES = secondsToTicks(5);
/** A large world is saved early when it has grown by this share of what a save may hold. */
const GROWTH_PER_SAVE = 0.05;

/** Frames that failed before the journal got them. */
export type Unstored = Omit<JournalSpan, 'from'>;

export interface WorldListener extends Pick<WorldSource, 'autosaveFailed'> {
  /** The simulation is at a stored frame, which may now be shown. */
  stored(): void;
  saved(saved: Saved): void;
  /** A snapshot came near what a save may hold. */
  nearlyTooLarge(size: WorldSize): void;
  windUp(ending: Ending, unstored: Unstored | undefined): Promise<void>;
}

interface Waiter {
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

const NO_COMMANDS: readonly Command[] = [];

/** A game's world as the core runs it: its queue of commands, its frames, and when it is saved. */
export class LiveWorld implements WorldSource {
  readonly owned: OwnedWorld;
  #queue: Command[] = [];
  /** By index in the queue. Most commands want no answer. */
  readonly #waiters = new Map<number, Waiter>();
  readonly #wantsAnswer = (index: number) => this.#waiters.has(index);
  #unstored: Unstored | undefined;
  // Worlds that load together, as after a failover, must not all save together.
  #autosaveFrames = Math.ceil(AUTOSAVE_FRAMES * (1 - Math.random() / 2));
  #begun = false;
  /** Whether the last commit held a frame. */
  #hasMoved = false;
  /** The estimated share of a save at which the world is next saved, and so measured, without waiting. */
  #saveAtShare = limits.savePercentForWarning / 100;

  constructor(
    lease: Lease,
    readonly simulation: Simulation,
    private readonly history: HistoryWriter,
    position: number,
    private readonly listener: WorldListener,
  ) {
    this.owned = new OwnedWorld(lease, { history, position }, this);
    // Whoever was in it when it was last stored is not here now, and may have been holding a key.
    for (const character of this.#present()) this.#queue.push(hostCommand.leave(character));
  }

  get open(): boolean {
    return this.owned.isOpen;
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
    if (!this.open) return Promise.reject(worldGone());
    this.#begun = true;
    return new Promise((resolve, reject) =>
      this.#waiters.set(this.#queue.push(command) - 1, { resolve, reject }),
    );
  }

  /** The save holds every command that was sent before it. */
  save(name?: string): Promise<Saved> {
    return this.open ? this.owned.save(name) : Promise.reject(worldGone());
  }

  /** Everyone leaves, and that frame is the last. */
  close(): void {
    if (!this.open) return;
    const arriving = this.#queue.filter(([, type]) => type === '@join').map(([id]) => id);
    for (const id of new Set([...this.#present(), ...arriving])) this.send(hostCommand.leave(id));
    this.#begun = true;
    this.owned.close();
  }

  handOver(): void {
    this.close();
  }

  nextEntry(after: number, { ticks }: EntryRequest): NextEntry | undefined {
    this.#hasMoved = false;
    if (!this.#hasFrame()) return undefined;
    const entries: JournalEntry[] = [];
    let frames = 0;
    try {
      while (frames < ticks && this.#hasFrame()) {
        this.#runFrame(after + ++frames, entries);
        // A checkpoint is a snapshot of this very tick, and only a stored tick can be one.
        if (this.simulation.checkpoint !== undefined) break;
      }
    } catch (error) {
      this.#unstored = { to: after + frames, entries };
      throw error;
    }
    return { frames, bytes: entries.length > 0 ? encodeChunk(wellFormed(entries)) : undefined };
  }

  stored(): void {
    this.#hasMoved = true;
    this.listener.stored();
  }

  dueSave(unsavedFrames: number): SaveRequest | undefined {
    const { checkpoint, state } = this.simulation;
    if (!this.#hasMoved) return undefined;
    if (checkpoint !== undefined) return { kind: 'checkpoint', name: checkpoint };
    const isDue = unsavedFrames >= this.#autosaveFrames || !state.characters.some(({ present }) => present);
    return isDue ? { kind: 'automatic' } : undefined;
  }

  capture() {
    const { game, state } = this.simulation;
    const captured = capture(game, state);
    this.#autosaveFrames = AUTOSAVE_FRAMES;
    const measured = (size: WorldSize) => {
      if (shareOfSave(size) >= limits.savePercentForWarning / 100) this.listener.nearlyTooLarge(size);
    };
    return () => draftOf(game, captured, {}, measured);
  }

  saved(saved: Saved): void {
    this.listener.saved(saved);
  }

  autosaveFailed(error: unknown): void {
    this.listener.autosaveFailed(error);
  }

  windUp(ending: Ending): Promise<void> {
    for (const waiter of this.#waiters.values()) waiter.reject(worldGone());
    return this.listener.windUp(ending, this.#unstored);
  }

  #present(): string[] {
    return this.simulation.state.characters.filter(({ present }) => present).map(({ id }) => id);
  }

  #hasFrame(): boolean {
    // The leaves of a fresh load wait for a join, or a world that cannot tick would seem to make progress.
    return this.#begun && (this.#queue.length > 0 || this.simulation.ticking);
  }

  #runFrame(position: number, entries: JournalEntry[]): void {
    let commands = NO_COMMANDS;
    if (this.#queue.length > 0) {
      entries.push([position, this.#queue]);
      commands = asJournalled(this.#queue);
      this.#queue = [];
    }
    const answers = this.simulation.runFrame(commands, this.#wantsAnswer);
    if (this.#waiters.size > 0) {
      for (const [index, { resolve, reject }] of this.#waiters)
        this.owned.gate.hold(
          () => resolve(answers[index]),
          () => reject(worldGone()),
        );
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
    this.#autosaveFrames = 0;
  }
}
