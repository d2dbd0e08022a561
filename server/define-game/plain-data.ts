import { messageOf } from '../../shared/protocol/errors.ts';
import type { Game, Ticking } from './define-game.ts';
import type { State } from './simulation.ts';
import { type Capture, capture, reopen } from './snapshot.ts';
import { refuseTooLarge, sizeOfPacked } from './world-size.ts';

function problemWith(value: unknown, exact: boolean): string | undefined {
  if (typeof value === 'number')
    return Number.isFinite(value) ? undefined : `${value}. Look for a division by 0 or a missing field`;
  if (typeof value === 'string')
    return !exact || value.isWellFormed() ? undefined : 'text with half an emoji. Cut text by code points';
  if (typeof value === 'boolean' || value === undefined || value === null) return undefined;
  if (typeof value !== 'object') return `a ${typeof value}. Use plain data`;
  if (Array.isArray(value) || value instanceof Uint8Array) return undefined;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return undefined;
  return `a ${prototype.constructor?.name}, which would not load as one. Use plain objects and arrays`;
}

/** The first thing in a world that saving would change without a word: a class, a function, a shared object. */
function findUnsavable(world: object, exact: boolean): string | undefined {
  const paths = new Map<object, string>([[world, 'world']]);
  for (const [holder, path] of paths) {
    for (const [key, value] of holder instanceof Uint8Array ? [] : Object.entries(holder)) {
      const problem = problemWith(value, exact);
      if (!problem && (typeof value !== 'object' || value === null)) continue;
      const here = Array.isArray(holder) ? `${path}[${key}]` : `${path}.${key}`;
      if (problem) return `${here} is ${problem}`;
      // Nothing can change a frozen object, so nothing can tell it from its copy.
      if (paths.has(value) && !Object.isFrozen(value))
        return `${here} is the same object as ${paths.get(value)}, and would load as a copy. Refer to it by id, or copy it`;
      if (!paths.has(value)) paths.set(value, here);
    }
  }
  return undefined;
}

/**
 * A loaded copy of a state, or an error that says what to change so that there can be one. Unless it must be
 * `exact`, two things pass that a server deals with by itself: half an emoji, and a world that outgrows a save.
 */
export function loadCopy(
  game: Game,
  state: State,
  { thorough = true, exact = true } = {},
): { loaded: State; captured: Capture } {
  let problem = thorough ? findUnsavable(state.world, exact) : undefined;
  try {
    const captured = capture(game, state);
    if (exact) refuseTooLarge(sizeOfPacked(captured.packed));
    if (!problem) return { loaded: reopen(game, captured), captured };
  } catch (error) {
    const advice = /Unrecognized key/.test(messageOf(error))
      ? `. Declare it in the world schema of ${game.id}`
      : '';
    problem = findUnsavable(state.world, exact) ?? messageOf(error) + advice;
  }
  throw new Error(`At tick ${state.world.tick} the world cannot be saved: ${problem}`);
}

/** For development: the same game, but a world that could not be saved fails within a second, not at its next save. */
export function withSaveChecks(game: Game): Game {
  const checked = <World extends Ticking>(world: World) => {
    loadCopy(game, { world, characters: [], paused: false }, { exact: false });
    return world;
  };
  // In a game of turns nothing steps, so the check follows each move.
  const checkedRules = (rules: Record<string, (world: Ticking, ...rest: unknown[]) => unknown>) =>
    Object.fromEntries(
      Object.entries(rules).map(([name, rule]) => [
        name,
        (world: Ticking, ...rest: unknown[]) => {
          const returned = rule.call(rules, world, ...rest);
          checked(world);
          return returned;
        },
      ]),
    );
  const { handlers, serverHandlers, alarms } = game as Record<keyof Game, never>;
  return {
    ...game,
    ...(game.tickRate === 0 && {
      handlers: checkedRules(handlers),
      serverHandlers: checkedRules(serverHandlers),
      alarms: checkedRules(alarms),
    }),
    create: (setup) => checked(game.create(setup)),
    step(world, context) {
      const returned = game.step(world, context);
      if ((world.tick - 1) % game.tickRate === 0) checked(world);
      return returned;
    },
  };
}
