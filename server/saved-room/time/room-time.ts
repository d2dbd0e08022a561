import type { Delayed, Room, StepContext } from '@colyseus/core';
import { finishedTimer, isInterval, monotonicNow, useMonotonicTime } from '../../colyseus/clock.ts';
import { wrap } from '../../colyseus/wrap.ts';
import type { RoomCode } from '../room-code.ts';
import { patchAfterStep } from './patch-after-step.ts';
import { NamedTimers } from './saved-clock.ts';

/** Colyseus's own. */
const DEFAULT_STEP_MS = 1000 / 60;

/** A timer that `onCreate` set on `this.clock`. A resumed room sets it again, and it is then wound on to here. */
export interface CreatedTimer {
  isInterval: boolean;
  /** As it was set, by which it is found again. */
  setMs: number;
  active: boolean;
  paused: boolean;
  /** The room's time at which it began to count or, while it is paused, how far it has counted. */
  phaseMs: number;
}

/** Pairs each saved timer with one that `onCreate` has just set. A release may have added some, or changed a delay. */
function pair(saved: readonly CreatedTimer[], fresh: readonly Delayed[]): (Delayed | undefined)[] {
  const free = new Set(fresh);
  const take = (timer: CreatedTimer, fits: (each: Delayed) => boolean) => {
    const found = [...free].find((each) => isInterval(each) === timer.isInterval && fits(each));
    if (found) free.delete(found);
    return found;
  };
  const exact = saved.map((timer) => take(timer, ({ time }) => time === timer.setMs));
  return saved.map((timer, at) => exact[at] ?? take(timer, () => true));
}

/** A room's time, which passes only while the room runs and never follows the date, and all that keeps to it. */
export class RoomTime {
  /** Unlike `clock.elapsedTime`, the room cannot set it back. */
  nowMs = 0;
  /** How many steps `setFixedTimestep` has made, since a step is told that. */
  fixedSteps = 0;
  hasTimestep = false;
  isRunning = (): boolean => true;
  readonly named: NamedTimers;
  readonly created: CreatedTimer[] = [];
  #createdTimers: Delayed[] = [];
  #isOver = false;

  constructor(
    private readonly room: Room,
    code: RoomCode,
  ) {
    const { clock } = room;
    this.named = new NamedTimers(room, this, (timer) => code.closures.ignore(timer));
    useMonotonicTime(clock);
    wrap(clock, 'tick', (tick) => {
      if (!this.isRunning()) return Object.assign(clock, { currentTime: monotonicNow(), deltaTime: 0 });
      // First, so that a named timer which one of Colyseus's sets counts from this tick.
      const before = this.nowMs;
      this.nowMs += monotonicNow() - clock.currentTime;
      tick();
      this.nowMs = before + clock.deltaTime;
      this.named.runDue(({ method, args }) =>
        code.guard('setTimeout', Reflect.get(room, method)).apply(room, args),
      );
    });
    const stepped = patchAfterStep(room);
    wrap(room, 'setTimestep', (start, step, delay = DEFAULT_STEP_MS) => {
      this.hasTimestep = !!step;
      const run = (deltaTime: number) => {
        if (!this.isRunning()) return;
        step?.(deltaTime);
        stepped(delay);
      };
      start(step && run, delay);
    });
    wrap(room, 'setFixedTimestep', (start, step, ...rest) => {
      this.hasTimestep = true;
      const run = (context: StepContext) => {
        if (!this.isRunning()) return;
        (context as { tick: number }).tick = this.fixedSteps++;
        step(context);
        stepped(context.dtMs);
      };
      start(run, ...rest);
    });
  }

  get hasPendingTimer(): boolean {
    const counts = ({ active, paused }: { active: boolean; paused: boolean }) => active && !paused;
    return this.named.pending.some(counts) || this.created.some(counts);
  }

  /** Called when `onCreate` has finished. */
  noteCreatedTimers(): void {
    this.#createdTimers = this.room.clock.delayed.filter(({ active }) => active);
    for (const timer of this.#createdTimers)
      this.created.push({
        isInterval: isInterval(timer),
        setMs: timer.time,
        active: true,
        paused: false,
        phaseMs: 0,
      });
  }

  /** Colyseus clears the clock of a room that it disposes of, which must not end the timers in its save. */
  freeze(): void {
    this.refresh();
    this.#isOver = true;
  }

  /** Brings `created` up to date. */
  refresh(): void {
    this.named.dropFinished();
    if (this.#isOver) return;
    for (const [at, { active, paused, elapsedTime }] of this.#createdTimers.entries()) {
      const timer = this.created[at] as CreatedTimer;
      timer.active = active;
      timer.paused = paused;
      // Rounded, because adding the same step to both would otherwise change the last digit of their difference.
      if (active) timer.phaseMs = paused ? elapsedTime : Math.round((this.nowMs - elapsedTime) * 1000) / 1000;
    }
  }

  indexOf(timer: Delayed): number {
    return this.#createdTimers.indexOf(timer);
  }

  /** Winds `onCreate`'s timers on to where they were. Returns what stands for each of the saved ones. */
  restoreCreated(saved: readonly CreatedTimer[]): Delayed[] {
    return pair(saved, this.#createdTimers).map((timer, at) => {
      const { active, paused, phaseMs } = saved[at] as CreatedTimer;
      if (!timer) return finishedTimer();
      return Object.assign(timer, { active, paused, elapsedTime: paused ? phaseMs : this.nowMs - phaseMs });
    });
  }
}
