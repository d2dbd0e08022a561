import type { MapSchema } from '@colyseus/schema';

/**
 * Makes a view's map mirror a list of the world. Colyseus sends only the fields that `update` changes.
 * This visits every item, so a game with thousands does better to track what changed.
 */
export function syncMap<Item extends { id: string | number }, Shown>(
  map: MapSchema<Shown>,
  items: readonly Item[],
  Entry: new () => Shown,
  update: (shown: Shown, item: Item) => void,
): void {
  for (const item of items) {
    const key = String(item.id);
    const known = map.get(key);
    const shown = known ?? new Entry();
    update(shown, item);
    if (!known) map.set(key, shown);
  }
  if (map.size === items.length) return;
  const live = new Set(items.map((item) => String(item.id)));
  for (const key of [...map.keys()]) if (!live.has(key)) map.delete(key);
}
