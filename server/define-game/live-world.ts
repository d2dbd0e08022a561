import { limits } from '../../shared/protocol/limits.ts';
import type { Saved } from '../../shared/protocol/room.ts';
import { TICK_MS, TICKS_PER_SECOND } from '../../shared/protocol/time.ts';
import { Inbox } from '../colyseus/inbox.ts';
import { effectTask } from '../core/effects.ts';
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
import { onEvery, periodsSoFar } from '../storage/shared-timer.ts';
import type { Member, RevisionInfo, WorldRecord } from '../storage/store.ts';
import { wellFormed } from '../storage/well-formed.ts';
import { DELETION, dueAlarms } from './alarms.ts';
import { WorldCompactor } from './compact-world.ts';
import { hostCommand, type Simulation } from './simulation.ts';
import { capture, draftOf } from './snapshot.ts';
import { estimateSize, shareOfSave, type WorldSize } from './world-size.ts';

/** How many frames lie between automatic saves and between hashes. In a game of turns, a frame is a move. */
const framesBetween = (tickRate: number) =>
  tickRate === 0 ? { saves: 100, hashes: 5 } : { saves: 30 * tickRate, hashes: 5 * tickRate };
/** A world is saved early once it has taken this much time, because a replay would take as much again. */
const SPENT_MS_PER_SAVE = 3000;
/** After this long an entry begins no further command or frame, so that other worlds get their tick. */
const SLICE_MS = TICK_MS;
/** A large world is saved early when it has grown by this share of what a save may hold. */
const GROWTH_PER_SAVE = 0.05;

/** Frames that failed before the journal got them. */
export type Unstored = Omit<JournalSpan, 'from'>;

export interface WorldListener
  extends Required<Pick<WorldSource, 'autosaveFailed' | 'canShowAhead' | 'stalled'>> {
  /** The simulation is at this position, which is to be shown as `WorldSource.show` says. */
  show(position: number): void;
  saved(saved: Saved): void;
  /** A snapshot came near what a save may hold. */
  nearlyTooLarge(size: WorldSize): void;
  windUp(ending: Ending, unstored: Unstored | undefined): Promise<void>;
}

export interface LoadedAt {
  history: HistoryWriter;
  position: number;
  record: WorldRecord;
  /** Nothing has happened since the world was imported or rolled back, so its alarms are from another time. */
  wasReset: boolean;
}

interface Waiter {
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

export const accountOf = ({ account, playerId }: Member): string => account ?? playerId;

const NO_COMMANDS: readonly Command[] = [];

/** A game's world as the core runs it: its queue of commands, its frames, and when it is saved. */
export class LiveWorld implements WorldSource {
  readonly owned: OwnedWorld;
  readonly inbox = new Inbox();
  #queue: Command[] = [];
  /** How many commands have left the queue. A command's number is this plus its index there. */
  #commandsRun = 0;
  /** By the number of their command. Most commands want no answer. */
  readonly #waiters = new Map<number, Waiter>();
  readonly #wantsAnswer = (index: number) => this.#waiters.has(this.#commandsRun + index);
  /** How many commands must have run before the saves that are asked for. */
  #commandsBeforeSave = 0;
  #sliceEndsAt = 0;
  readonly #isOutOfTime = () => performance.now() > this.#sliceEndsAt;
  #position: number;
  /** When the last snapshot was taken, by the total of the world's cost. Before the first, the load's replay counts too. */
  #capturedAtMs: number | undefined;
  #unstored: Unstored | undefined;
  readonly #between: ReturnType<typeof framesBetween>;
  #autosaveFrames: number;
  readonly #history: HistoryWriter;
  readonly #createdAt: number;
  readonly #compactor: WorldCompactor;
  /** Whether the queue holds the alarms that are due, or a command that restarts them. */
  #hasQueuedAlarms = false;
  /** A world whose rate is not the loop's keeps its own time. This is the last of `periodsSoFar` that it has had. */
  #lastTick = 0;
  #stopTicks = () => {};
  #isClosing = false;
  /** Those who wait until so many commands have run. */
  #frameWaiters: (Waiter & { commands: number })[] = [];
  #begun = false;
  /** Whether the last entry held a frame. */
  #hasMoved = false;
  /** The estimated share of a save at which the world is next saved, and so measured, without waiting. */
  #saveAtShare = limits.savePercentForWarning / 100;

  constructor(
    lease: Lease,
    readonly simulation: Simulation,
    { history, position, record, wasReset }: LoadedAt,
    private readonly listener: WorldListener,
  ) {
    this.#history = history;
    this.#position = position;
    this.#createdAt = record.createdAt;
    this.#compactor = new WorldCompactor(simulation.game, simulation.state.world);
    this.#between = framesBetween(simulation.game.tickRate);
    // Worlds that load together, as after a failover, must not all save together.
    this.#autosaveFrames = Math.ceil(this.#between.saves * (1 - Math.random() / 2));
    this.owned = new OwnedWorld(lease, { history, position }, this);
    this.setMembers(record.members);
    if (wasReset && simulation.state.alarms) {
      this.#queue.push(hostCommand.restartAlarms());
      this.#hasQueuedAlarms = this.#begun = true;
    }
    // Whoever was in it when it was last stored is not here now, and may have been holding a key.
    for (const character of this.#present()) this.#queue.push(hostCommand.leave(character));
  }

  get open(): boolean {
    return this.owned.isOpen;
  }

  get isBehind(): boolean {
    if (this.#begun && this.#commandsRun < this.#commandsBeforeSave) return true;
    // Running all that a slowed world has queued could take minutes. Nobody has had an answer to it.
    return this.#isClosing && this.#queue.length > 0 && !this.owned.cost.isSlowed;
  }

  /** The newest revision known to be sound. */
  get lastSaved(): RevisionInfo {
    return this.#history.base;
  }

  start(): void {
    const { tickRate } = this.simulation.game;
    this.owned.start({ sleeps: tickRate !== TICKS_PER_SECOND });
    if (tickRate === TICKS_PER_SECOND) this.inbox.startHolding();
    if (tickRate === 0) this.#hurry();
    if (tickRate === 0 || tickRate === TICKS_PER_SECOND) return;
    this.#lastTick = periodsSoFar(1000 / tickRate);
    this.#stopTicks = onEvery(1000 / tickRate, () => {
      this.#queueDueAlarms();
      if (this.#hasFrame()) this.owned.hurry();
      else this.#lastTick = periodsSoFar(1000 / tickRate);
    });
  }

  /** Tells the rules whose account each character is. */
  setMembers(members: readonly Member[]): void {
    this.simulation.outside.accounts = new Map(
      members.map((member) => [member.character, accountOf(member)]),
    );
  }

  queuedFor(character: string): number {
    let count = 0;
    for (const command of this.#queue) if (command[0] === character) count++;
    return count;
  }

  send(command: Command): void {
    if (!this.open) return;
    this.#queueDueAlarms();
    this.#queue.push(command);
    this.#hurry();
  }

  /** Resolves to the rules' answer once the command's frame is stored. */
  request(command: Command): Promise<unknown> {
    this.inbox.readAll();
    if (!this.open) return Promise.reject(worldGone());
    this.#begun = true;
    this.#queueDueAlarms();
    this.#hurry();
    return new Promise((resolve, reject) =>
      this.#waiters.set(this.#commandsRun + this.#queue.push(command) - 1, { resolve, reject }),
    );
  }

  /** The save holds every command that was sent before it. */
  save(name?: string): Promise<Saved> {
    this.inbox.readAll();
    if (!this.open) return Promise.reject(worldGone());
    this.#commandsBeforeSave = this.#commandsRun + this.#queue.length;
    return this.owned.save(name);
  }

  /** Runs the alarms that are due, and resolves to when the world must next be woken. */
  async wake(): Promise<number | undefined> {
    this.#queueDueAlarms();
    if (this.#hasQueuedAlarms) await this.#queueStored();
    return this.owned.nextWakeUp();
  }

  /** Everyone leaves, and that frame is the last. */
  close(): void {
    this.inbox.stopHolding();
    if (!this.open) return;
    const arriving = this.#queue.filter(([, type]) => type === '@join').map(([id]) => id);
    for (const id of new Set([...this.#present(), ...arriving])) this.send(hostCommand.leave(id));
    this.#begun = this.#isClosing = true;
    this.owned.close();
  }

  handOver(): void {
    this.close();
  }

  beforeTick(): void {
    this.inbox.readAll();
  }

  nextEntry(after: number, request: EntryRequest): NextEntry | undefined {
    this.#hasMoved = false;
    this.#queueDueAlarms();
    if (!this.#hasFrame()) return undefined;
    const ticks = this.#ticksDue(request);
    const entries: JournalEntry[] = [];
    let frames = 0;
    const { watch } = this.owned.lease;
    watch.enter();
    this.#sliceEndsAt = this.owned.cost.startedAt + SLICE_MS;
    try {
      while (frames < ticks && this.#hasFrame() && !(frames > 0 && this.#isOutOfTime())) {
        this.#runFrame(after + ++frames, entries);
        // A checkpoint is a snapshot of this very tick, and only a stored tick can be one.
        if (this.simulation.checkpoint !== undefined) break;
      }
    } catch (error) {
      this.#unstored = { to: after + frames, entries };
      throw error;
    } finally {
      watch.leave();
    }
    this.#position = after + frames;
    this.#hasMoved = frames > 0;
    if (this.#queue.length > 0) this.#hurry();
    return { frames, bytes: entries.length > 0 ? encodeChunk(wellFormed(entries)) : undefined };
  }

  firstAlarmAt(): number | undefined {
    return this.simulation.state.alarms?.[0]?.at;
  }

  show(): void {
    const { watch } = this.owned.lease;
    watch.enter();
    try {
      this.listener.show(this.#position);
    } finally {
      watch.leave();
    }
  }

  canShowAhead(): boolean {
    return this.listener.canShowAhead();
  }

  dueSave(unsavedFrames: number): SaveRequest | undefined {
    const { checkpoint, state } = this.simulation;
    if (!this.#hasMoved) return undefined;
    if (checkpoint !== undefined) return { kind: 'checkpoint', name: checkpoint };
    const isCostly = this.owned.cost.totalMs - (this.#capturedAtMs ?? 0) > SPENT_MS_PER_SAVE;
    const isDue =
      unsavedFrames >= this.#autosaveFrames || isCostly || !state.characters.some(({ present }) => present);
    return isDue ? { kind: 'automatic' } : undefined;
  }

  capture() {
    const { game, state } = this.simulation;
    const captured = this.owned.lease.watch.run(() => capture(game, state));
    this.#capturedAtMs = this.owned.cost.totalMs;
    this.#autosaveFrames = this.#between.saves;
    const measured = (size: WorldSize) => {
      if (shareOfSave(size) >= limits.savePercentForWarning / 100) this.listener.nearlyTooLarge(size);
    };
    const accounts = this.simulation.outside.accountsOf(state.characters);
    return () => draftOf(game, captured, { accounts }, measured);
  }

  saved(saved: Saved): void {
    this.listener.saved(saved);
  }

  autosaveFailed(error: unknown): void {
    this.listener.autosaveFailed(error);
  }

  stalled(ms: number): void {
    this.listener.stalled(ms);
  }

  windUp(ending: Ending): Promise<void> {
    this.#stopTicks();
    this.inbox.stopHolding();
    for (const waiter of [...this.#waiters.values(), ...this.#frameWaiters]) waiter.reject(worldGone());
    return this.listener.windUp(ending, this.#unstored);
  }

  #present(): string[] {
    return this.simulation.state.characters.filter(({ present }) => present).map(({ id }) => id);
  }

  /** A game of turns runs a command as soon as it comes. */
  #hurry(): void {
    if (this.simulation.game.tickRate === 0) this.owned.hurry();
  }

  /** Resolves once all that is now queued has run and is stored. */
  #queueStored(): Promise<unknown> {
    if (!this.open) return Promise.reject(worldGone());
    this.#begun = true;
    this.#hurry();
    const commands = this.#commandsRun + this.#queue.length;
    return new Promise((resolve, reject) => this.#frameWaiters.push({ resolve, reject, commands }));
  }

  #ticksDue({ ticks }: EntryRequest): number {
    const { tickRate } = this.simulation.game;
    if (tickRate === 0 || this.#isClosing) return 1;
    if (tickRate === TICKS_PER_SECOND) return ticks;
    const last = this.#lastTick;
    this.#lastTick = periodsSoFar(1000 / tickRate);
    const { catchUpTicks } = this.owned.lease.core.loop;
    return Math.min(this.#lastTick - last, Math.ceil((catchUpTicks * tickRate) / TICKS_PER_SECOND));
  }

  /** Called before a command is queued, so that a move that comes after its deadline also runs after it. */
  #queueDueAlarms(): void {
    const { state } = this.simulation;
    if (!state.alarms || this.#hasQueuedAlarms || !this.open) return;
    for (const { name } of dueAlarms(state, Date.now())) {
      this.#queue.push(hostCommand.alarm(name));
      this.#hasQueuedAlarms = this.#begun = true;
      if (name !== DELETION || !state.seating?.ended) continue;
      this.#isClosing = true;
      this.owned.close({ deletes: true });
    }
  }

  #hasFrame(): boolean {
    // The leaves of a fresh load wait for a join, or a world that cannot tick would seem to make progress.
    return this.#begun && (this.#queue.length > 0 || this.simulation.ticking);
  }

  #runFrame(position: number, entries: JournalEntry[]): void {
    const { simulation } = this;
    let commands = this.#queue.length > 0 ? this.#queue : NO_COMMANDS;
    simulation.outside.now = Date.now();
    let hash: string | undefined;
    try {
      const given = commands === NO_COMMANDS ? commands : asJournalled(commands);
      const answers = simulation.runFrame(given, this.#wantsAnswer, this.#isOutOfTime);
      if (answers.length > 0) commands = this.#takeFromQueue(answers);
      if (position % this.#between.hashes === 0) hash = canonicalHash(simulation.state.world);
    } finally {
      // A frame that throws is journalled too, for its fault report.
      if (commands === this.#queue) commands = [...commands];
      if (simulation.outside.facts.length > 0) commands = [...simulation.outside.facts, ...commands];
      if (hash) entries.push([position, commands, hash]);
      else if (commands.length > 0) entries.push([position, commands]);
    }
    if (hash) {
      const size = estimateSize(simulation.state.world);
      this.#watchGrowth(size);
      this.#compactor.compact(size);
    }
    for (const { effect, cause } of simulation.effects)
      this.owned.addEffect(effectTask(this.owned.lease.id, effect, cause && `${this.#createdAt} ${cause}`));
  }

  /** Takes the commands that have run, and holds their answers at the gate. */
  #takeFromQueue(answers: unknown[]): Command[] {
    const first = this.#commandsRun;
    const commands = this.#queue;
    this.#queue = commands.splice(answers.length);
    this.#commandsRun += commands.length;
    this.#hasQueuedAlarms &&= this.#queue.some(([, type]) => type === '@alarm' || type === '@restartAlarms');
    if (this.#waiters.size + this.#frameWaiters.length > 0) this.#holdAnswers(answers, first);
    return commands;
  }

  #holdAnswers(answers: unknown[], first: number): void {
    const hold = ({ resolve, reject }: Waiter, answer?: unknown) =>
      this.owned.gate.hold(
        () => resolve(answer),
        () => reject(worldGone()),
      );
    for (const [number, waiter] of this.#waiters) {
      if (number >= this.#commandsRun) break;
      this.#waiters.delete(number);
      hold(waiter, answers[number - first]);
    }
    while (this.#frameWaiters[0] && this.#frameWaiters[0].commands <= this.#commandsRun)
      hold(this.#frameWaiters.shift() as Waiter);
  }

  /** A world that grows fast could pass from no warning to no save between two automatic ones. */
  #watchGrowth(size: WorldSize): void {
    const share = shareOfSave(size);
    if (share < this.#saveAtShare) return;
    this.#saveAtShare = share + GROWTH_PER_SAVE;
    this.#autosaveFrames = 0;
  }
}
