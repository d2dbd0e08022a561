// Finds what a room holds for a player, so that it can be kept while they are away and put back.
import { declaredFields } from '../graph/classes.ts';
import { ITEM_TYPE, isKeyed, isObject, type Loose, setField, VALUES } from '../graph/graph.ts';
import { childrenOf, holdersIn, isList, isRecord, kindIn, type Place, reorder, type Scope } from './scope.ts';

/** Something of a player's in the collection or object at a place: under their session id, equal to it, or naming it. */
export interface Entry extends Place {
  key: unknown;
  index: number;
  /** Named so that a load can tell it from a room's own fields, and give it the type of its place. */
  $value: unknown;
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
