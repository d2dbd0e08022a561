import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { missingWorld } from '../storage/history.ts';
import type { Store, StoredWorld, WorldRecord } from '../storage/store.ts';

// Rules that hang or exhaust memory take the process with them and can record nothing. So a load is counted
// in the store before it begins, and the count starts again whenever the journal has moved on.

export function refuseParked({ parked }: WorldRecord): void {
  if (parked !== undefined) throw new TidekeepError('parked', parked);
}

const fruitlessLoads = ({ loads }: WorldRecord, position: number) =>
  loads?.position === position ? loads.count : 0;

let lastTry: Promise<void> = Promise.resolve();

/**
 * A world that hangs takes down those that load beside it, which would be parked with it. So a last try waits
 * for the one before. Call what this returns once the world has stored a frame, or has ended.
 */
export async function takeTurn({ record, position }: StoredWorld): Promise<() => void> {
  let endTurn = () => {};
  if (fruitlessLoads(record, position) !== limits.fruitlessLoads - 1) return endTurn;
  const before = lastTry;
  lastTry = new Promise((resolve) => {
    endTurn = resolve;
  });
  await before;
  return endTurn;
}

/** Counts a load, or parks a world whose last loads all stored nothing. */
export async function countLoad(store: Store, { record: { id }, position }: StoredWorld): Promise<void> {
  const record = await store.updateWorld(id, (current) => {
    const count = fruitlessLoads(current, position);
    if (count < limits.fruitlessLoads) return { ...current, loads: { position, count: count + 1 } };
    const parked = `The world is parked: it failed ${count} times in a row. Its owner can roll it back or try again`;
    return { ...current, parked };
  });
  if (!record) throw missingWorld();
  refuseParked(record);
}

/** For a load that ended through no fault of the rules. */
export async function forgiveLoads(store: Store, id: string): Promise<void> {
  await store.updateWorld(id, ({ loads, ...record }) => record).catch(() => {});
}
