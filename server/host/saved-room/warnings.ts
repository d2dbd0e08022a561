// What a room would lose in a save, said once for each class of room.
import { logger } from '@colyseus/core';
import { isObject, kindOf, type Loose, VALUES } from './graph.ts';
import type { Saving } from './saving-options.ts';
import { listsIn, type Scope } from './session-ids.ts';

const said = new WeakMap<object, Set<string>>();

/** Fields that a room gets after its base classes have been constructed. */
const LATE_FIELDS = [
  'saving',
  'messages',
  'plugins',
  'inputs',
  'presence',
  'state',
  '_listing',
  '_autoPlugins',
];

export const inDevelopment = (): boolean => process.env.NODE_ENV !== 'production';

export function warnOnce(room: object, message: string): void {
  const messages = said.get(room.constructor) ?? new Set();
  said.set(room.constructor, messages);
  if (!messages.has(message)) logger.warn(`${room.constructor.name}: ${message}`);
  messages.add(message);
}

function isData(value: unknown): boolean {
  if (!isObject(value)) return typeof value !== 'function' && (value ?? undefined) !== undefined;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || kindOf(prototype) !== 'record' || VALUES in value;
}

/** Call it before `onLeave`, and what it returns after, to notice a hand that went back to the deck and is also kept. */
export function watchForDoubles(scope: Scope): (kept: unknown[]) => void {
  if (!inDevelopment()) return () => {};
  const before = listsIn(scope);
  return (kept) => {
    const after = listsIn(scope);
    const gains = [...before].map(([list, items]) => {
      const had = new Set(items);
      const now = after.get(list) ?? [];
      return new Set(now.length > items.length ? now.filter((item) => !had.has(item)) : []);
    });
    const gained = gains.filter(({ size }) => size > 0);
    const held = [...listsIn({ ...scope, room: { kept }, keys: ['kept'] })].filter(
      ([list]) => list !== kept && !after.has(list),
    );
    if (
      held.some(
        ([, items]) => items.length > 0 && gained.some((gain) => items.every((item) => gain.has(item))),
      )
    )
      warnOnce(
        scope.room,
        "onLeave hands on a player's items but leaves them in their entry, so a return would double them. Empty it too",
      );
  };
}

/** `baseKeys` are the fields that the room had before its own class added any. */
export function warnOfLosses(room: Loose, saving: Saving, baseKeys: readonly string[]): void {
  if (!inDevelopment()) return;
  if (room.clock.delayed.some(({ active }: Loose) => active)) {
    warnOnce(room, 'a timer on this.clock is pending, and will not be saved. Set it on this.savedClock');
  }
  const known = [...baseKeys, ...LATE_FIELDS, ...saving.fields, ...saving.unsaved];
  for (const key of Object.keys(room)) {
    if (known.includes(key) || !isData(room[key]) || room[key] === room.inputs) continue;
    warnOnce(room, `this.${key} will not be saved. List it in saving.fields, or else in saving.unsaved`);
  }
}
