// Walks the saved parts of a live room, whatever its collections and classes.
import { declaredFields } from '../graph/classes.ts';
import { collections, isKeyed, isObject, type Kind, kindOf, type Loose, VALUES } from '../graph/graph.ts';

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

export const kindIn = (holder: object): Kind => kindOf(Object.getPrototypeOf(holder));
export const isRecord = (kind: Kind) => kind === 'record' || kind === 'dictionary';
export const isList = (kind: Kind) => kind in collections && !isKeyed(kind);

export function childrenOf(holder: Loose, scope: Scope): [key: unknown, value: unknown][] {
  if (holder === scope.room) return scope.keys.map((key) => [key, holder[key]]);
  const kind = kindIn(holder);
  if (isKeyed(kind)) return [...holder];
  if (isList(kind)) return [...holder].map((item, index) => [index, item]);
  if (!isRecord(kind)) return [];
  const own = Object.entries(holder);
  if (!holder[VALUES]) return own;
  const synced = declaredFields(holder.constructor).map(({ name, index }) => [name, holder[VALUES][index]]);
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
  const items: Map<unknown, unknown> = map.$items ?? map;
  for (const key of keys) {
    const value = items.get(key);
    if (items.delete(key)) items.set(key, value);
  }
}
