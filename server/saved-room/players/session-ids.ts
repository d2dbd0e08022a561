// Colyseus rooms know a player by a session id, which is new on every visit. This hands one on to the next.
import { valuesOf } from '../../colyseus/schema.ts';
import { isKeyed, isList, isObject, kindIn, type Loose, setField } from '../graph/graph.ts';
import { holdersIn, reorder, type Scope } from './scope.ts';

/** As long as the ids that Colyseus makes. A shorter one could be part of any text by chance. */
const RANDOM_ID_LENGTH = 9;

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
    } else if (rekeyed && !valuesOf(holder)) {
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

interface Session {
  sessionId: string;
}

/**
 * Its id in every key and text, also as a part, as in the key `${sessionId}:3`, and its client wherever that is
 * kept. Returns whether there was any.
 */
export function replaceSession(scope: Scope, before: Session, after: Session): boolean {
  const [old, next] = [before.sessionId, after.sessionId];
  const swap = (value: unknown) => {
    if (value === old) return next;
    if (isObject(value) && kindIn(value) === 'client' && value.sessionId === old) return after;
    return typeof value === 'string' && old.length >= RANDOM_ID_LENGTH ? value.split(old).join(next) : value;
  };
  let isReplaced = false;
  for (const [holder, children] of holdersIn(scope)) {
    if (children.every(([key, value]) => Object.is(swap(key), key) && Object.is(swap(value), value)))
      continue;
    replaceChildren(holder, children, swap);
    isReplaced = true;
  }
  return isReplaced;
}
