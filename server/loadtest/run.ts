import { clamp } from '../../shared/math/clamp.ts';
import { messageOf } from '../../shared/protocol/errors.ts';
import { findGame } from './game-driver.ts';
import { LoadTest, type LoadTestOptions, type Measured, type Moment } from './load-test.ts';
import type { Plan } from './plan.ts';
import { botsWereTheLimit, missesOf, type Thresholds } from './verdict.ts';

export interface Schedule extends Thresholds {
  rooms: number;
  seconds: number;
  warmupSeconds: number;
  /** Goes on adding rooms until ticks are late, up to this many. */
  rampTo?: number;
}

export interface Step extends Measured {
  /** What it was held to. */
  thresholds: Thresholds;
  misses: string[];
  ok: boolean;
}

export interface Report extends Step {
  subject: string;
  /** In ISO 8601. */
  startedAt: string;
  url: string;
  players: number;
  seed: number;
  /** Why no more rooms were held. `ceiling` is the end of the ramp, and so says nothing of the server. */
  limit?: 'server' | 'server_full' | 'bots' | 'ceiling';
  interrupted: boolean;
  /** Of a ramp: the most rooms that stayed on time, which the figures above are of. */
  mostRooms?: number;
  steps: Step[];
  timeline: Moment[];
}

/** Leaves room for a tick more or less at the edges of a short measurement. */
const ON_TIME = 0.95;
const LONGEST_TIMELINE = 1200;

/** Long strides while both sides are idle, and short ones near the limit, which it therefore barely passes. */
function nextSize({ rooms, server, botsLoadPercent }: Step): number {
  const growth = server ? clamp(75 / Math.max(server.loadPercent, botsLoadPercent), 1.1, 2) : 1.25;
  return Math.ceil(rooms * growth);
}

/** Keeps evenly spaced moments, so that a test of a day has as small a report as one of minutes. */
function timelineKeeper() {
  let [count, stride] = [0, 1];
  const moments: Moment[] = [];
  const keep = (moment: Moment) => {
    if (count++ % stride === 0) moments.push(moment);
    if (moments.length < LONGEST_TIMELINE) return;
    moments.splice(0, moments.length, ...moments.filter((_, index) => index % 2 === 0));
    stride *= 2;
  };
  return { moments, keep };
}

async function takeSteps(test: LoadTest, plan: Plan, schedule: Schedule, signal?: AbortSignal) {
  const { seconds, rampTo, maxDelayMs } = schedule;
  const tickRate = 'game' in plan ? (await findGame(plan)).tickRate : undefined;
  let { minTicks = tickRate && tickRate * ON_TIME } = schedule;
  let usualPatches = tickRate;

  async function measure(): Promise<Step> {
    await test.warmUp(schedule.warmupSeconds);
    await test.measure(seconds);
    if (!signal?.aborted) await test.saveAll();
    const measured = await test.result();
    usualPatches ??= measured.patchesPerSecond?.mean;
    const thresholds = { minTicks, maxDelayMs };
    const misses = missesOf(measured, thresholds, usualPatches);
    // Another server's tick rate is not known, so the first step of a ramp sets the pace for the rest.
    minTicks ??= Math.floor((measured.ticksPerSecond?.mean ?? 0) * ON_TIME * 10) / 10;
    return { ...measured, thresholds, misses, ok: misses.length === 0 && measured.errors.length === 0 };
  }

  const steps: Step[] = [];
  for (let rooms = schedule.rooms; ; ) {
    const failure = await test.growTo(rooms).catch((error: Error & { code?: unknown }) => error);
    if (failure && test.rooms === 0) throw new Error(`No room could be opened: ${messageOf(failure)}`);
    const refused = failure?.code === 'server_full';
    if (failure && !(refused && rampTo)) test.fail(failure);
    let step = await measure();
    // One stall of the machine should not end a ramp.
    if (rampTo && !step.ok && step.errors.length === 0 && !signal?.aborted) step = await measure();
    steps.push(step);
    if (signal?.aborted) return { steps };
    if (!step.ok && botsWereTheLimit(step)) return { steps, limit: 'bots' as const };
    if (refused) return { steps, limit: 'server_full' as const };
    if (!step.ok) return { steps, limit: step.misses.length > 0 ? ('server' as const) : undefined };
    if (!rampTo) return { steps };
    if (rooms >= rampTo) return { steps, limit: 'ceiling' as const };
    rooms = Math.min(rampTo, nextSize(step));
  }
}

/** Runs a whole test, of one size or as a ramp, and removes what it made. */
export async function runLoadTest(
  plan: Plan,
  schedule: Schedule,
  options: LoadTestOptions = {},
): Promise<Report> {
  const startedAt = new Date().toISOString();
  const timeline = timelineKeeper();
  const onSecond = (moment: Moment) => {
    timeline.keep(moment);
    options.onSecond?.(moment);
  };
  const test = new LoadTest(plan, { ...options, onSecond });
  const { steps, limit } = await test
    .start()
    .then(() => takeSteps(test, plan, schedule, options.signal))
    .catch(async (error) => {
      await test.close().catch(() => {});
      throw error;
    });
  const leftovers = await test.close().then(
    () => [],
    (error) => [{ message: messageOf(error), count: 1 }],
  );
  const interrupted = options.signal?.aborted ?? false;
  const held = steps.slice(0, interrupted ? -1 : undefined).findLast(({ ok }) => ok);
  const last = steps.at(-1) as Step;
  const shown = held ?? last;
  // Overload is what a ramp is for, and brings errors with it. Errors that come alone are faults.
  const errors = [...(last.misses.length > 0 ? shown : last).errors, ...leftovers];
  const { url, players, seed } = plan;
  return {
    subject: 'game' in plan ? [plan.game, plan.scenario].filter(Boolean).join(', ') : plan.room,
    startedAt,
    url: new URL(url).origin,
    players,
    seed,
    ...shown,
    errors,
    ok: shown.ok && errors.length === 0 && !interrupted,
    limit,
    interrupted,
    ...(schedule.rampTo && { mostRooms: held?.rooms ?? 0 }),
    steps,
    timeline: timeline.moments,
  };
}
