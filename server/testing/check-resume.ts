import { inspect, isDeepStrictEqual } from 'node:util';
import type { Game, Ticking } from '../define-game/define-game.ts';
import { loadCopy } from '../define-game/plain-data.ts';
import { Simulation, type State } from '../define-game/simulation.ts';
import { type Capture, reopen } from '../define-game/snapshot.ts';
import { firstDifference } from '../storage/canonical.ts';
import { asJournalled, type Command } from '../storage/journal.ts';
import type { Frame } from './run-game.ts';

export interface ResumeCheck<World> {
  ticks: number;
  /** Whether to load a copy at this tick. By default, at every one. */
  saveWhen?(world: World): boolean;
  /** How many ticks each copy runs beside the original. */
  followTicks?: number;
  /** Runs before each tick, to send commands. */
  beforeTick?(world: World): void;
  /** Ends the check early. */
  until?(world: World): boolean;
}

interface Run<World extends Ticking> {
  game: Game;
  state: State<World>;
  cache: unknown;
  facts: Command[];
  step(): Frame<unknown>;
}

interface Copy {
  simulation: Simulation;
  savedAt: number;
  captured: Capture;
  /** The commands of each tick since. */
  frames: Command[][];
}

/** Looking for classes and shared objects takes longer than a load, and what they break shows anyway. */
const LOADS_PER_THOROUGH_CHECK = 20;

const OUTSIDE = 'a variable outside the world, at module level or in a closure. Move it into the world';

function likelyCause({ game, state, cache }: Run<Ticking>, { simulation, captured, frames }: Copy): string {
  // Throws if the cause is a shared object, a class or a function.
  const { loaded } = loadCopy(game, state);
  const twin = new Simulation(game, reopen(game, captured));
  for (const commands of frames) twin.runFrame(asJournalled(commands));
  if (firstDifference(twin.state, simulation.state))
    return `Two copies of one save differ too, so the rules depend on ${OUTSIDE}.`;
  if (game.cache && !isDeepStrictEqual(cache, game.cache(loaded.world))) {
    const remedy = 'Update it whenever what it follows from changes, or keep it in the world';
    return `The cache is probably stale: it is not what cache(world) builds now. ${remedy}.`;
  }
  const cacheToo = game.cache ? 'a cache that was stale a moment ago, on ' : '';
  return `The rules probably depend on ${cacheToo}the order of an object's keys, or on ${OUTSIDE}.`;
}

function compare(run: Run<Ticking>, frame: Partial<Frame<unknown>>, copy: Copy, answers?: unknown[]): void {
  const { state } = run;
  const { simulation, savedAt } = copy;
  const difference = firstDifference(
    { ...state, events: frame.events ?? [], answers: frame.answers },
    { ...simulation.state, events: simulation.takeEvents().map(({ event }) => event), answers },
  );
  if (!difference) return;
  throw new Error(
    `At tick ${state.world.tick}, ${difference.path.slice(1)} is ${inspect(difference.expected)} in the ` +
      `unbroken run but ${inspect(difference.actual)} in a copy loaded at tick ${savedAt}. ${likelyCause(run, copy)}`,
  );
}

function load(run: Run<Ticking>, thorough: boolean): Copy {
  const { game, state } = run;
  const { loaded, captured } = loadCopy(game, state, { thorough });
  const copy = { simulation: new Simulation(game, loaded), savedAt: state.world.tick, captured, frames: [] };
  compare(run, {}, copy);
  return copy;
}

/**
 * Plays a run on, loading copies from its snapshots and giving them the same commands. Throws at the first
 * tick and field in which one differs, with the likely cause. Returns how many copies it checked.
 */
export function checkResume<World extends Ticking>(run: Run<World>, check: ResumeCheck<World>): number {
  const { state } = run;
  const { followTicks = 5 } = check;
  let copies: Copy[] = [];
  let loaded = 0;
  for (let count = 0; count < check.ticks && !check.until?.(state.world); count++) {
    check.beforeTick?.(state.world);
    if (check.saveWhen?.(state.world) ?? true)
      copies.push(load(run, loaded++ % LOADS_PER_THOROUGH_CHECK === 0));
    const frame = run.step();
    for (const copy of copies) {
      const journalled = [...run.facts, ...frame.commands];
      copy.frames.push(journalled);
      compare(run, frame, copy, copy.simulation.runFrame(asJournalled(journalled)).slice(run.facts.length));
    }
    copies = copies.filter(({ frames }) => frames.length < followTicks);
  }
  if (loaded > 0) loadCopy(run.game, state);
  return loaded;
}
