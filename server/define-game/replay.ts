import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { clamp } from '../../shared/math/clamp.ts';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { Cost } from '../core/cost.ts';
import type { Watch } from '../core/watchdog.ts';
import { canonicalHash } from '../storage/canonical.ts';
import type { Command, JournalSpan } from '../storage/journal.ts';
import { versionOf } from '../storage/migrations.ts';
import type { CommandSchemas, Game } from './define-game.ts';
import type { Simulation } from './simulation.ts';
import { type Capture, capture } from './snapshot.ts';

export interface Replayed {
  hashesChecked: number;
  /** The first tick at which the world was not the one that had been played. */
  divergedAt?: number;
  /** The last checkpoint passed, which a crash may have kept from being saved. */
  checkpoint?: { name: string; position: number; captured: Capture };
}

/**
 * Ticks and sockets get their turn after each slice, and the replays of other worlds after each round of slices.
 * A slice lasts as long as the wait for it did, so that loads still finish in a process that is busy with play.
 */
const SLICE_MS = { least: 4, most: 25 };
const ROUND_MS = 50;
const IDLE_PASS_MS = 0.1;

export const hasSameRules = (game: Game, saved: { gameVersion: number; rulesVersion: number }): boolean =>
  saved.gameVersion === versionOf(game) && saved.rulesVersion === game.rulesVersion;

/** Under changed rules a journalled command may no longer exist, or take another input. */
export function stillFits(game: Game, [, type, input]: Command): boolean {
  const fits = (schemas: CommandSchemas, name: string, value: unknown) =>
    Object.hasOwn(schemas, name) && schemas[name]?.safeParse(value).success === true;
  if (type === '@server') return fits(game.serverCommands, ...(input as [string, unknown]));
  return type.startsWith('@') || fits(game.commands, type, input);
}

/** Runs one frame for each step, and notes what it finds in `replayed`. */
function* framesOf(simulation: Simulation, journal: JournalSpan, sameRules: boolean, replayed: Replayed) {
  const { game, state } = simulation;
  const entries = new Map(journal.entries.map((entry) => [entry[0], entry]));
  for (let position = journal.from + 1; position <= journal.to; position++) {
    const [, commands = [], hash] = entries.get(position) ?? [];
    const fitting = sameRules ? commands : commands.filter((command) => stillFits(game, command));
    try {
      simulation.runFrame(fitting, () => false);
    } catch (cause) {
      const where = `at tick ${state.world.tick}`;
      throw new TidekeepError('internal', `A rule of ${game.id} threw ${where}: ${messageOf(cause)}`, {
        cause,
      });
    }
    simulation.takeEvents();
    if (hash) replayed.hashesChecked++;
    if (fitting.length < commands.length || (hash && hash !== canonicalHash(state.world))) {
      replayed.divergedAt ??= state.world.tick;
    }
    if (simulation.checkpoint !== undefined) {
      replayed.checkpoint = { name: simulation.checkpoint, position, captured: capture(game, state) };
    }
    yield;
  }
}

/**
 * Waits until a pass of the event loop finds next to nothing to do, or for as long as a slice may last, and returns the
 * time that it waited. Node accepts only one connection in each pass. With a slice in each too, the players of worlds that
 * have loaded would be kept out until all the others had.
 */
async function letOthersRun(): Promise<number> {
  const askedAt = performance.now();
  for (let passBeganAt = askedAt; ; ) {
    await setImmediate();
    const now = performance.now();
    if (now - passBeganAt < IDLE_PASS_MS || now - askedAt > SLICE_MS.most) return now - askedAt;
    passBeganAt = now;
  }
}

/** Replays that ran side by side would each add a slice to the delay of every tick. */
const oneAtATime = pLimit(1);

/** A world whose frames are too slow rests between them, as it would in play. */
export async function replay(
  simulation: Simulation,
  journal: JournalSpan,
  sameRules: boolean,
  watch?: Watch,
): Promise<Replayed> {
  const replayed: Replayed = { hashesChecked: 0 };
  const frames = framesOf(simulation, journal, sameRules, replayed);
  const cost = watch?.cost ?? new Cost();
  let isDone = journal.to === journal.from;
  const runSlice = (sliceMs: number) => {
    cost.begin();
    try {
      do isDone = frames.next().done === true;
      while (!isDone && performance.now() < cost.startedAt + sliceMs);
    } finally {
      cost.end();
    }
  };
  const runRound = async () => {
    const endsAtMs = cost.totalMs + ROUND_MS;
    do {
      const sliceMs = clamp(await letOthersRun(), SLICE_MS.least, SLICE_MS.most);
      if (watch) watch.run(() => runSlice(sliceMs));
      else runSlice(sliceMs);
    } while (!isDone && cost.totalMs < endsAtMs && !cost.mustRest());
  };
  try {
    while (!isDone) await cost.rested().then(() => oneAtATime(runRound));
    return replayed;
  } finally {
    if (!watch) cost.close();
  }
}
