// Objects that a game makes as it plays end up all over the heap, among those of every other room. Reading a list of
// them then misses the CPU's cache on each one, which soon doubles what a tick costs. A fresh copy lies in one piece.
import { compiled } from '../storage/validate.ts';
import type { Game } from './define-game.ts';
import { mirroredShapeOf } from './mirror.ts';
import { isSamePlainData } from './same-plain-data.ts';
import type { WorldSize } from './world-size.ts';

type Tree = Record<string, unknown>;

/** Copying a larger world would hold up a tick by several milliseconds. */
const MOST_VALUES = 100_000;
/** A field is copied once this share of its objects is new. Each copy leaves garbage that only a full collection frees. */
const NEW_SHARE = 0.1;

function listObjects(value: unknown, objects: object[]): object[] {
  if (typeof value !== 'object' || value === null) return objects;
  objects.push(value);
  if (Array.isArray(value)) for (const item of value) listObjects(item, objects);
  else if (!ArrayBuffer.isView(value)) for (const key in value) listObjects((value as Tree)[key], objects);
  return objects;
}

/** Nothing, if the world does not parse. Its next save reports what is wrong with it. */
function copyOf({ world: schema }: Game, world: Tree): Tree | undefined {
  try {
    return compiled(schema).parse(world) as unknown as Tree;
  } catch {
    return undefined;
  }
}

/** Replaces fields of one world with what loading it would give, which rules that resume cannot notice. */
export class WorldCompactor {
  readonly #world: Tree;
  /** For each field, the objects that it held when it was last copied. */
  readonly #together = new Map<string, object[]>();

  constructor(
    private readonly game: Game,
    world: object,
  ) {
    this.#world = world as Tree;
  }

  /** Call this between two frames. */
  compact({ values }: WorldSize): void {
    const { game } = this;
    const world = this.#world;
    // A cache or a `project` of the game's own may refer to the world's objects.
    if (game.cache || !mirroredShapeOf(game) || game.tickRate === 0) return;
    if (values > MOST_VALUES) {
      this.#together.clear();
      return;
    }
    const scattered = this.#scatteredFields();
    const copy = scattered.length > 0 && copyOf(game, world);
    if (!copy) return;
    for (const field of scattered) {
      if (!isSamePlainData(world[field], copy[field])) continue;
      world[field] = copy[field];
      this.#together.set(field, listObjects(copy[field], []));
    }
  }

  /** None, if the world holds an object in two places, since the rules could then tell it from a copy. */
  #scatteredFields(): string[] {
    const fields = Object.keys(this.#world).map((name) => ({
      name,
      objects: listObjects(this.#world[name], []),
    }));
    const all = fields.flatMap(({ objects }) => objects);
    const present = new Set(all);
    if (present.size < all.length) return [];
    return fields.flatMap(({ name, objects }) => {
      const kept = this.#together.get(name)?.filter((object) => present.has(object)).length ?? 0;
      return objects.length - kept > NEW_SHARE * objects.length ? name : [];
    });
  }
}
