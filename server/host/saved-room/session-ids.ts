// Colyseus rooms know a player by a session id, which is new on every visit. These find what a room holds under
// one, and hand it on to another.
import { declaredFields } from './classes.ts';
import {
  collections,
  ITEM_TYPE,
  isKeyed,
  isObject,
  type Kind,
  kindOf,
  type Loose,
  setField,
  VALUES,
} from './graph.ts';

/** Something of a player's in a collection or a field: under their session id, equal to it, or naming it. */
export interface Entry {
  /** Where `path` starts, if not at the room: the nearest item of a list, since items have no lasting key. */
  from?: object;
  /** The way to what holds the entry. Rooms replace their collections, so it is not held directly. */
  path: unknown[];
  key: unknown;
  index: number;
  /** Named so that a load can tell it from a room's own fields, and give it the type of its place. */
  $value: unknown;
}

/** The parts of a room that are saved. */
export interface Scope {
  room: Loose;
  keys: readonly string[];
  /** False of what a save leaves out, such as a socket. */
  enters(object: object): boolean;
  unsaved: readonly string[];
}

/** As long as the ids that Colyseus makes. A shorter one could be part of any text by chance. */
const RANDOM_ID_LENGTH = 9;

const kindIn = (holder: object): Kind => kindOf(Object.getPrototypeOf(holder));
const isRecord = (kind: Kind) => kind === 'record' || kind === 'dictionary';
const isList = (kind: Kind) => kind in collections && !isKeyed(kind);

function childrenOf(holder: Loose, scope: Scope): [key: unknown, value: unknown][] {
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

type Place = Pick<Entry, 'from' | 'path'>;

function* holdersIn(scope: Scope): Generator<[holder: Loose, children: [unknown, unknown][], place: Place]> {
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

/** Outermost first. */
export function findEntries(scope: Scope, sessionIds: ReadonlySet<unknown>): Map<unknown, Entry[]> {
  const found = new Map<unknown, Entry[]>([...sessionIds].map((id) => [id, []]));
  const namedBy = (value: unknown) =>
    isObject(value) && scope.enters(value) && isRecord(kindIn(value))
      ? childrenOf(value, scope).find(([, field]) => sessionIds.has(field))?.[1]
      : undefined;
  for (const [holder, children, place] of holdersIn(scope)) {
    const inRecord = isRecord(kindIn(holder));
    children.forEach(([key, value], index) => {
      // A field such as `turn` that holds an id is the room's own, and its rules give it to another.
      const id = sessionIds.has(key) ? key : !inRecord && sessionIds.has(value) ? value : namedBy(value);
      if (value !== scope.room.state) found.get(id)?.push({ ...place, key, index, $value: value });
    });
  }
  return found;
}

/** Every list in reach, with its items as they are now. */
export const listsIn = (scope: Scope): Map<object, unknown[]> =>
  new Map(
    [...holdersIn(scope)].flatMap(([holder]) => (isList(kindIn(holder)) ? [[holder, [...holder]]] : [])),
  );

const childAt = (holder: Loose, key: Loose) => (isKeyed(kindIn(holder)) ? holder.get(key) : holder[key]);

function holderOf(room: object, { from, path }: Entry): Loose {
  const holder = path.reduce((step, key) => (isObject(step) ? childAt(step, key) : undefined), from ?? room);
  return isObject(holder) ? holder : undefined;
}

/** What the state's schema declares for an entry's place, if that is in the state. */
export function declaredTypeOf(room: object, entry: Entry): unknown {
  const holder = holderOf(room, entry);
  if (!holder?.[VALUES]) return holder?.[ITEM_TYPE];
  return declaredFields(holder.constructor).find(({ name }) => name === entry.key)?.type;
}

/** False also when something else has taken its key. */
export function isMissing(room: object, entry: Entry): boolean {
  const holder = holderOf(room, entry);
  if (!holder) return true;
  if (isList(kindIn(holder))) return ![...holder].includes(entry.$value);
  return (childAt(holder, entry.key) ?? undefined) === undefined;
}

/** Puts a map's keys in this order on the server. A client's map has the order in which it heard of them. */
function reorder(map: Loose, keys: unknown[]): void {
  const items: Map<unknown, unknown> = map.$items ?? map;
  for (const key of keys) {
    const value = items.get(key);
    if (items.delete(key)) items.set(key, value);
  }
}

export function putBack(room: object, entry: Entry): void {
  const holder = holderOf(room, entry);
  if (!holder || !isMissing(room, entry)) return;
  const { key, index, $value: value } = entry;
  const kind = kindIn(holder);
  if (isKeyed(kind)) {
    const later = [...holder.keys()].slice(index);
    reorder(holder.set(key, value), later);
  } else if (isRecord(kind)) setField(holder, key as string, value);
  else if (holder.add) holder.add(value);
  // An ArraySchema refuses a splice that adds more than it removes.
  else holder.push(value, ...(index < holder.length ? holder.splice(index, holder.length - index) : []));
}

/** Only for plain data. */
export function takeOut(room: object, entry: Entry): void {
  const holder = holderOf(room, entry);
  if (!holder || isMissing(room, entry)) return;
  if (Array.isArray(holder)) holder.splice(holder.indexOf(entry.$value), 1);
  else if (holder instanceof Set) holder.delete(entry.$value);
  else if (holder instanceof Map) holder.delete(entry.key);
  else delete holder[entry.key as string];
}

function replaceChildren(holder: Loose, old: [Loose, unknown][], swap: (value: unknown) => Loose): void {
  const kind = kindIn(holder);
  const rekeyed = old.some(([key]) => swap(key) !== key);
  if (isList(kind) && holder.add) {
    holder.clear();
    for (const [, item] of old) holder.add(swap(item));
    return;
  }
  for (const [key, value] of old) {
    const [newKey, newValue] = [swap(key), swap(value)];
    if (isKeyed(kind)) {
      if (newKey !== key) holder.delete(key);
      if (newKey !== key || !Object.is(newValue, value)) holder.set(newKey, newValue);
    } else if (rekeyed && !holder[VALUES]) {
      delete holder[key];
      setField(holder, newKey, newValue);
    } else if (!Object.is(newValue, value)) setField(holder, key, newValue);
  }
  if (rekeyed && isKeyed(kind))
    reorder(
      holder,
      old.map(([key]) => swap(key)),
    );
}

/** In every key and text, also as a part, as in the key `${sessionId}:3`. */
export function replaceSessionId(scope: Scope, old: string, next: string): void {
  const swap = (value: unknown) => {
    if (value === old) return next;
    return typeof value === 'string' && old.length >= RANDOM_ID_LENGTH ? value.split(old).join(next) : value;
  };
  for (const [holder, children] of holdersIn(scope)) {
    if (
      children.some(
        ([key, value]) => swap(key) !== key || (typeof value === 'string' && swap(value) !== value),
      )
    )
      replaceChildren(holder, children, swap);
  }
}
