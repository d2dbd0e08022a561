import { inspect } from 'node:util';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Game, Ticking } from '../host/define-game.ts';
import { Simulation, type State } from '../host/simulation.ts';
import { capture, reopen } from '../host/snapshot.ts';
import { firstDifference } from '../persistence/canonical.ts';
import { asJournalled } from '../persistence/journal.ts';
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
  step(): Frame<unknown>;
}

interface Copy {
  simulation: Simulation;
  savedAt: number;
  ticksLeft: number;
}

function load({ game, state }: Run<Ticking>): Simulation {
  try {
    return new Simulation(game, reopen(game, capture(game, state)));
  } catch (cause) {
    throw new Error(`At tick ${state.world.tick} the world cannot be saved: ${messageOf(cause)}`, { cause });
  }
}

function compare(state: State, events: unknown[], { simulation, savedAt }: Copy): void {
  const difference = firstDifference(
    { ...state, events },
    { ...simulation.state, events: simulation.events.splice(0) },
  );
  if (!difference) return;
  throw new Error(
    `At tick ${state.world.tick}, ${difference.path.slice(1)} is ${inspect(difference.expected)} in the ` +
      `unbroken run but ${inspect(difference.actual)} in a copy loaded at tick ${savedAt}.`,
  );
}

/**
 * Plays a run on, loading copies from its snapshots and giving them the same commands. Throws at the first
 * tick and field in which one differs. Returns how many copies it checked.
 */
export function checkResume<World extends Ticking>(run: Run<World>, check: ResumeCheck<World>): number {
  const { state } = run;
  let copies: Copy[] = [];
  let loaded = 0;
  for (let count = 0; count < check.ticks && !check.until?.(state.world); count++) {
    check.beforeTick?.(state.world);
    if (check.saveWhen?.(state.world) ?? true) {
      const copy = { simulation: load(run), savedAt: state.world.tick, ticksLeft: check.followTicks ?? 5 };
      compare(state, [], copy);
      copies.push(copy);
      loaded++;
    }
    const { commands, events } = run.step();
    for (const copy of copies) {
      copy.simulation.runFrame(asJournalled(commands));
      compare(state, events, copy);
    }
    copies = copies.filter((copy) => --copy.ticksLeft > 0);
  }
  return loaded;
}
