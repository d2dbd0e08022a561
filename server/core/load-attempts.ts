import { isStoreError, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { missingWorld } from '../storage/history.ts';
import type { Store, StoredWorld, WorldRecord } from '../storage/store.ts';

// Rules that exhaust memory take the process with them and can record nothing. So a load is counted in the store
// before it begins, and the count starts again whenever the journal has moved on.

const WAY_OUT = 'Its owner or the operator can roll it back or try again';

export function refuseParked({ parked }: WorldRecord): void {
  if (parked !== undefined) throw new TidekeepError('parked', parked);
}

/** A world that is parked already keeps its reason. */
export const withFaultParking = (record: WorldRecord, reason: string): WorldRecord =>
  record.parked === undefined ? { ...record, parked: `${reason}. ${WAY_OUT}` } : record;

const fruitlessLoads = ({ id, loads }: WorldRecord, position: number) =>
  loads?.position === position && !uncleared.has(id) ? loads.count : 0;

const CLEAR_RETRY_MS = 250;

/** Worlds whose count this process could not clear, because the failure that ended their load was the store's. */
const uncleared = new Set<string>();

let lastTry: Promise<void> = Promise.resolve();

/**
 * A world that hangs takes down those that load beside it, which would be parked with it. So a last try waits
 * for the one before. Call what this returns once the world has stored a frame, or has ended.
 */
export async function queueLastTry({ record, position }: StoredWorld): Promise<() => void> {
  let endTry = () => {};
  if (fruitlessLoads(record, position) !== limits.fruitlessLoads - 1) return endTry;
  const before = lastTry;
  lastTry = new Promise((resolve) => {
    endTry = resolve;
  });
  await before;
  return endTry;
}

/** Counts a load, or parks a world whose last loads all stored nothing. */
export async function countLoad(store: Store, { record: known, position }: StoredWorld): Promise<void> {
  const { id } = known;
  const withLoad = (current: WorldRecord) => {
    const count = fruitlessLoads(current, position);
    if (count < limits.fruitlessLoads) return { ...current, loads: { position, count: count + 1 } };
    return withFaultParking(current, `The world is parked: it failed ${count} times in a row`);
  };
  const record = await store.updateWorld(id, withLoad, known);
  uncleared.delete(id);
  if (!record) throw missingWorld();
  refuseParked(record);
}

/** For a load that ended through no fault of the rules. If the store is away, this is done once it is back. */
export async function clearLoadCount(store: Store, id: string): Promise<void> {
  const attempt = async () => {
    try {
      // A later load may have been counted meanwhile, and that count must stay.
      await store.updateWorld(id, (record) => (uncleared.has(id) ? { ...record, loads: undefined } : record));
      uncleared.delete(id);
    } catch (error) {
      if (!isStoreError(error)) uncleared.delete(id);
      else if (uncleared.has(id)) setTimeout(attempt, CLEAR_RETRY_MS).unref();
    }
  };
  uncleared.add(id);
  await attempt();
}

/** Parks a world that would fail every load for this reason. Returns the error that its players get. */
export async function park(store: Store, id: string, reason: string): Promise<TidekeepError> {
  await store.updateWorld(id, (record) => ({ ...record, parked: reason })).catch(() => {});
  return new TidekeepError('parked', reason);
}
