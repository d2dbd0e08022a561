// Walks the saved parts of a live room, whatever its collections and classes.
import { declaredFields, entriesOf, treeOf, valuesOf } from '../../colyseus/schema.ts';
import { isKeyed, isList, isObject, isRecord, kindIn, type Loose } from '../graph/graph.ts';

/** The parts of a room that are saved. */
export interface Scope {
  room: Loose;
  keys: readonly string[];
  /** False of what a save leaves out, such as a socket. */
  enters(object: object): boolean;
  unsaved: readonly string[];
}

/** Where an object or a collection is. */
export interface Place {
  /** Where `path` starts, if not at the room: the nearest item of a list, since items have no lasting key. */
  from?: object;
  /** The way to it. Rooms replace their collections, so it is not held directly. */
  path: unknown[];
}

export function childrenOf(holder: Loose, scope: Scope): [key: unknown, value: unknown][] {
  if (holder === scope.room) return scope.keys.map((key) => [key, holder[key]]);
  const kind = kindIn(holder);
  if (isKeyed(kind)) return [...holder];
  if (isList(kind)) return [...holder].map((item, index) => [index, item]);
  if (!isRecord(kind)) return [];
  const own = Object.entries(holder);
  const values = valuesOf(holder);
  if (!values) return own;
  const synced = declaredFields(holder.constructor).map(({ name, index }) => [name, values[index]]);
  return [...(synced as [string, unknown][]), ...own.filter(([key]) => !scope.unsaved.includes(key))];
}

export function* holdersIn(
  scope: Scope,
): Generator<[holder: Loose, children: [unknown, unknown][], place: Place]> {
  const places = new Map<object, Place>([[scope.room, { path: [] }]]);
  for (const [holder, place] of places) {
    const children = childrenOf(holder, scope);
    const listed = isList(kindIn(holder));
    for (const [key, value] of children) {
      if (!isObject(value) || places.has(value) || !scope.enters(value)) continue;
      places.set(value, listed ? { from: value, path: [] } : { ...place, path: [...place.path, key] });
    }
    yield [holder, children, place];
  }
}

/** Every list in reach, with its items as they are now. */
export const listsIn = (scope: Scope): Map<object, unknown[]> =>
  new Map(
    [...holdersIn(scope)].flatMap(([holder]) => (isList(kindIn(holder)) ? [[holder, [...holder]]] : [])),
  );

/** Puts a map's keys in this order on the server. A client's map has the order in which it heard of them. */
export function reorder(map: Loose, keys: unknown[]): void {
  const items: Map<unknown, unknown> = treeOf(map) ? entriesOf(map) : map;
  for (const key of keys) {
    const value = items.get(key);
    if (items.delete(key)) items.set(key, value);
  }
}
