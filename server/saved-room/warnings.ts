// What a room would lose in a save, said once for each class of room.
import { logger } from '@colyseus/core';
import type { Loose } from './graph/graph.ts';
import { listsIn, type Scope } from './players/scope.ts';
import { absentFields, misspeltFields, type RoomFields, unlistedFields } from './room-fields.ts';

const said = new WeakMap<object, Set<string>>();

export const inDevelopment = (): boolean => process.env.NODE_ENV !== 'production';

export function warnOnce(room: object, message: string): void {
  const messages = said.get(room.constructor) ?? new Set();
  said.set(room.constructor, messages);
  if (!messages.has(message)) logger.warn(`${room.constructor.name}: ${message}`);
  messages.add(message);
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

export function warnOfLosses(fields: RoomFields): void {
  const { room } = fields;
  const misspelt = misspeltFields(fields);
  for (const { problem } of misspelt) warnOnce(room, problem);
  if (inDevelopment() && room.clock.delayed.some(({ active }: Loose) => active))
    warnOnce(room, 'a timer on this.clock is pending, and will not be saved. Set it on this.savedClock');
  // Beside a listed name that the room lacks, an unlisted field may be the one meant, so production hears of it too.
  const [absent] = absentFields(fields);
  if (!inDevelopment() && absent === undefined) return;
  const hint = absent === undefined ? '' : `. The room has no "${absent}", which is listed`;
  for (const key of unlistedFields(fields)) {
    if ((room[key] ?? undefined) === undefined || misspelt.some(({ meant }) => meant === key)) continue;
    warnOnce(
      room,
      `this.${key} will not be saved. List it in saving.fields, or else in saving.unsaved${hint}`,
    );
  }
}
