// A store that is restored from a backup, or fails over to a replica that lags, goes back in time. A process notices
// that by remembering how far each of its last worlds had been stored.
import type { Store, WorldRecord } from '../storage/store.ts';

const MOST_WORLDS = 10_000;

const positionsByStore = new WeakMap<Store, Map<string, number>>();

/** An id can be used again once its world is deleted. */
export type Identity = Pick<WorldRecord, 'id' | 'createdAt'>;

const keyOf = ({ id, createdAt }: Identity) => `${id} ${createdAt}`;

export function rememberPosition(store: Store, world: Identity, position: number): void {
  const positions = positionsByStore.get(store) ?? new Map<string, number>();
  positionsByStore.set(store, positions.set(keyOf(world), position));
  if (positions.size > MOST_WORLDS) positions.delete(positions.keys().next().value as string);
}

/** How many frames that this process had shown are no longer in the store. It says so only once. */
export function takeLostFrames(store: Store, world: Identity, position: number): number {
  const positions = positionsByStore.get(store);
  const seen = positions?.get(keyOf(world)) ?? 0;
  positions?.delete(keyOf(world));
  return Math.max(0, seen - position);
}
