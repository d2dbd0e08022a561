// Objects that a game makes as it plays end up all over the heap, among those of every other room. Reading a list of
// them then misses the CPU's cache on each one, which soon doubles what a tick costs. A fresh copy lies in one piece.
import { compiled } from '../storage/validate.ts';
import type { Game } from './define-game.ts';
import { mirroredShapeOf } from './mirror.ts';
import { isSamePlainData } from './same-plain-data.ts';
import type { State } from './simulation.ts';
import type { WorldSize } from './world-size.ts';

/** Copying a larger world would hold up a tick by several milliseconds. */
const MOST_VALUES = 100_000;

function holdsAnObjectTwice(value: object, seen = new Set<object>()): boolean {
  if (seen.size === seen.add(value).size) return true;
  if (Array.isArray(value)) return value.some((item) => isObject(item) && holdsAnObjectTwice(item, seen));
  if (ArrayBuffer.isView(value)) return false;
  for (const key in value) {
    const field = value[key as keyof typeof value];
    if (isObject(field) && holdsAnObjectTwice(field, seen)) return true;
  }
  return false;
}

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** Nothing, if the rules could tell the copy from the world. Its next save reports what is wrong with it. */
function copyOf({ world: schema }: Game, world: State['world']): State['world'] | undefined {
  try {
    const copy = compiled(schema).parse(world);
    return isSamePlainData(world, copy) && !holdsAnObjectTwice(world) ? copy : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Between two frames, replaces the world with what loading it would give, which rules that resume cannot notice.
 * A cache or a `project` of the game's own may refer to the world's objects, so such a game keeps them.
 */
export function compactWorld(game: Game, state: State, { values }: WorldSize): void {
  if (game.cache || !mirroredShapeOf(game) || game.tickRate === 0 || values > MOST_VALUES) return;
  state.world = copyOf(game, state.world) ?? state.world;
}
