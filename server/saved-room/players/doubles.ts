import { listsIn, type Scope } from './scope.ts';

/**
 * Notices a hand that `onLeave` put back in the deck and also left in the player's entry. Call it before `onLeave`,
 * and what it returns after, with what is kept for the player.
 */
export function watchForDoubles(scope: Scope): (kept: unknown[]) => boolean {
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
    return held.some(
      ([, items]) => items.length > 0 && gained.some((gain) => items.every((item) => gain.has(item))),
    );
  };
}
