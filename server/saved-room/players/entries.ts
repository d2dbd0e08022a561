// Finds what a room holds for a player, so that it can be kept while they are away and put back.
import { declaredFields, itemTypeOf, valuesOf } from '../../colyseus/schema.ts';
import { isKeyed, isList, isObject, isRecord, kindIn, type Loose, setField } from '../graph/graph.ts';
import { childrenOf, holdersIn, type Place, reorder, type Scope } from './scope.ts';

/** Something of a player's in the collection or object at a place: under an id of theirs, equal to it, or naming it. */
export interface Entry extends Place {
  key: unknown;
  index: number;
  /** Named so that a load can tell it from a room's own fields, and give it the type of its place. */
  $value: unknown;
}

/** What a room may know a player by. */
export interface Known {
  sessionId: string;
  id?: string;
}

/** Outermost first. */
export function findEntries<Player extends Known>(
  scope: Scope,
  players: readonly Player[],
): Map<Player, Entry[]> {
  const found = new Map(players.map((player): [Player, Entry[]] => [player, []]));
  const byName = new Map<unknown, Player>();
  for (const player of players) for (const name of [player.id, player.sessionId]) byName.set(name, player);
  byName.delete(undefined);
  // An account's id may be a number, but so is much else. Only a key, or a field that is called an id, counts.
  const asId = (value: unknown) => byName.get(typeof value === 'number' ? String(value) : value);
  const inField = ([key, value]: [unknown, unknown]) =>
    /id$/i.test(String(key)) ? asId(value) : byName.get(value);
  const asItself = (value: unknown) =>
    byName.get(isObject(value) && kindIn(value) === 'client' ? value.sessionId : value);
  const namedBy = (value: unknown) =>
    isObject(value) && scope.enters(value) && isRecord(kindIn(value))
      ? childrenOf(value, scope).map(inField).find(Boolean)
      : undefined;
  for (const [holder, children, place] of holdersIn(scope)) {
    const kind = kindIn(holder);
    children.forEach(([key, value], index) => {
      const byKey =
        isList(kind) || valuesOf(holder) || holder === scope.room ? undefined : (asId(key) ?? asItself(key));
      // A field such as `turn` that holds an id is the room's own, and its rules give it to another.
      const player = byKey ?? (isRecord(kind) ? undefined : asItself(value)) ?? namedBy(value);
      if (player && value !== scope.room.state)
        found.get(player)?.push({ ...place, key, index, $value: value });
    });
  }
  return found;
}

const childAt = (holder: Loose, key: Loose) => (isKeyed(kindIn(holder)) ? holder.get(key) : holder[key]);

function holderOf(room: object, { from, path }: Entry): Loose {
  const holder = path.reduce((step, key) => (isObject(step) ? childAt(step, key) : undefined), from ?? room);
  return isObject(holder) ? holder : undefined;
}

/** What the state's schema declares for an entry's place, if that is in the state. */
export function declaredTypeOf(room: object, entry: Entry): unknown {
  const holder = holderOf(room, entry);
  if (!holder || !valuesOf(holder)) return holder && itemTypeOf(holder);
  return declaredFields(holder.constructor).find(({ name }) => name === entry.key)?.type;
}

/** False also when something else has taken its key. */
export function isMissing(room: object, entry: Entry): boolean {
  const holder = holderOf(room, entry);
  if (!holder) return true;
  if (isList(kindIn(holder))) return ![...holder].includes(entry.$value);
  return (childAt(holder, entry.key) ?? undefined) === undefined;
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
