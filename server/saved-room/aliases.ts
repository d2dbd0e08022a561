// A load puts new objects in a room's fields. Code that holds one of the old ones, such as a handler's closure or
// another room, then works on something that the room no longer has. Nothing shows who holds an object, but a change
// to it shows that somebody does.
import { syncedValuesOf } from '../colyseus/schema.ts';
import { collections, isKeyed, isObject, kindIn, type Loose } from './graph/graph.ts';
import type { Layouts } from './graph/layouts.ts';

/** What any room's `onCreate` has put in a field. An object that turns up twice is not one room's own. */
const created = new WeakSet<object>();

function contentsOf(object: Loose): unknown[] {
  const kind = kindIn(object);
  if (kind in collections) return isKeyed(kind) ? [...object].flat() : [...object];
  return [...syncedValuesOf(object), ...Object.values(object)];
}

const staleMessage = (key: string) =>
  `A load has replaced what onCreate put in this.${key}, but the old one is still being changed. Have handlers and timers read it from this.${key} each time`;

const sharedMessage = (key: string) =>
  `this.${key} is shared with other rooms and changes, but a load gives each room a copy. List '${key}' in saving.unsaved, or make one for each room`;

/** It looks at every object that `onCreate` made, so it is for development and the test kit alone. */
export class Aliases {
  readonly #made: Map<string, Set<object>>;
  readonly #shared = new Map<string, object>();
  #watched: { object: object; contents: unknown[]; message: string }[] = [];

  /** `fields` are those of a room whose `onCreate` has just finished. */
  constructor(
    private readonly layouts: Layouts,
    fields: Record<string, unknown>,
  ) {
    this.#made = new Map(Object.entries(fields).map(([key, value]) => [key, this.#objectsIn(value)]));
    for (const [key, value] of Object.entries(fields))
      if (isObject(value) && created.has(value)) this.#shared.set(key, value);
    for (const value of Object.values(fields).filter(isObject)) created.add(value);
  }

  /** Called when the room goes live, after the load if it has a save. */
  watch(fields: Record<string, unknown>): void {
    const kept = this.#objectsIn(fields);
    const add = (object: object, message: string) =>
      this.#watched.push({ object, contents: contentsOf(object), message });
    for (const [key, objects] of this.#made) {
      const shared = this.#shared.get(key);
      for (const object of objects)
        if (shared || !kept.has(object)) add(object, shared ? sharedMessage(key) : staleMessage(key));
      // Plain data may only be what the field starts from, but a copy of a service is wrong as soon as it is used.
      if (shared && this.layouts.of(shared).type)
        for (const object of this.#objectsIn(fields[key])) add(object, sharedMessage(key));
    }
    this.#made.clear();
  }

  problems(): string[] {
    const hasChanged = (object: object, before: unknown[]) => {
      const now = contentsOf(object);
      return now.length !== before.length || now.some((value, at) => !Object.is(value, before[at]));
    };
    return this.#watched
      .filter(({ object, contents }) => hasChanged(object, contents))
      .map(({ message }) => message);
  }

  #objectsIn(value: unknown): Set<object> {
    const objects = new Set<object>();
    this.layouts.walk(value, objects, (each) => this.layouts.obstacleAt(each) && 'skip', true);
    return objects;
  }
}
