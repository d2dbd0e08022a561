import { TICK_MS } from '../protocol/time.ts';

export const phases = ['dawn', 'day', 'dusk', 'night'] as const;
export type Phase = (typeof phases)[number];

/** All that is stored of time. The rest follows from it and the tick. */
export interface Clock {
  offsetMs: number;
  dawnMs: number;
  dayMs: number;
  duskMs: number;
  nightMs: number;
}

export const usualClock: Readonly<Clock> = {
  offsetMs: 0,
  dawnMs: 15_000,
  dayMs: 60_000,
  duskMs: 15_000,
  nightMs: 30_000,
};

export interface ClockReading {
  /** From 1. */
  day: number;
  phase: Phase;
  /** Since this day's dawn began. */
  sinceDawnMs: number;
  /** How far through the phase it is, from 0 to 1. */
  phaseProgress: number;
  phaseLeftMs: number;
  /** 0 at night. */
  untilNightMs: number;
  untilDawnMs: number;
  /** Of the dial: dawn 0, day 1 to 4, dusk 5, night 6 and 7. */
  segment: number;
}

const dial = {
  dawn: { first: 0, segments: 1 },
  day: { first: 1, segments: 4 },
  dusk: { first: 5, segments: 1 },
  night: { first: 6, segments: 2 },
} satisfies Record<Phase, unknown>;

export const cycleMs = (clock: Clock): number => clock.dawnMs + clock.dayMs + clock.duskMs + clock.nightMs;

const elapsedMs = (clock: Clock, tick: number) => Math.max(0, tick * TICK_MS + clock.offsetMs);

export const dayAt = (clock: Clock, tick: number): number =>
  Math.floor(elapsedMs(clock, tick) / cycleMs(clock)) + 1;

export function phaseAt(clock: Clock, tick: number): Phase {
  const ms = elapsedMs(clock, tick) % cycleMs(clock);
  if (ms < clock.dawnMs) return 'dawn';
  if (ms < clock.dawnMs + clock.dayMs) return 'day';
  return ms < clock.dawnMs + clock.dayMs + clock.duskMs ? 'dusk' : 'night';
}

/** The tick may be fractional. */
export function readClock(clock: Clock, tick: number): ClockReading {
  const cycle = cycleMs(clock);
  const sinceDawnMs = elapsedMs(clock, tick) % cycle;
  const phase = phaseAt(clock, tick);
  const starts = {
    dawn: 0,
    day: clock.dawnMs,
    dusk: clock.dawnMs + clock.dayMs,
    night: cycle - clock.nightMs,
  };
  const lengthMs = clock[`${phase}Ms`];
  const intoMs = sinceDawnMs - starts[phase];
  return {
    day: dayAt(clock, tick),
    phase,
    sinceDawnMs,
    phaseProgress: intoMs / lengthMs,
    phaseLeftMs: lengthMs - intoMs,
    untilNightMs: Math.max(0, starts.night - sinceDawnMs),
    untilDawnMs: cycle - sinceDawnMs,
    segment: dial[phase].first + Math.floor((intoMs * dial[phase].segments) / lengthMs),
  };
}
