import { setImmediate } from 'node:timers/promises';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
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

const SLICE_MS = 4;

export const hasSameRules = (game: Game, saved: { gameVersion: number; rulesVersion: number }): boolean =>
  saved.gameVersion === versionOf(game) && saved.rulesVersion === game.rulesVersion;

/** Under changed rules a journalled command may no longer exist, or take another input. */
function stillFits(game: Game, [, type, input]: Command): boolean {
  const fits = (schemas: CommandSchemas, name: string, value: unknown) =>
    Object.hasOwn(schemas, name) && schemas[name]?.safeParse(value).success === true;
  if (type === '@server') return fits(game.serverCommands, ...(input as [string, unknown]));
  return type.startsWith('@') || fits(game.commands, type, input);
}

async function run(simulation: Simulation, journal: JournalSpan, sameRules: boolean): Promise<Replayed> {
  const { game, state } = simulation;
  const entries = new Map(journal.entries.map((entry) => [entry[0], entry]));
  const replayed: Replayed = { hashesChecked: 0 };
  let sliceEnd = 0;
  for (let position = journal.from + 1; position <= journal.to; position++) {
    if (performance.now() > sliceEnd) {
      await setImmediate();
      sliceEnd = performance.now() + SLICE_MS;
    }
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
  }
  return replayed;
}

let turn: Promise<unknown> = Promise.resolve();

/** Replays take turns and run in short slices, so that a hundred loads at once do not stall live rooms. */
export function replay(simulation: Simulation, journal: JournalSpan, sameRules: boolean): Promise<Replayed> {
  const replayed = turn.then(() => run(simulation, journal, sameRules));
  turn = replayed.catch(() => {});
  return replayed;
}
