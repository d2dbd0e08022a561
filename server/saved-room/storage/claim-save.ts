// Colyseus may create several rooms for one saveId, in any process. Each comes here first: one gets the save,
// and the others learn which, and send their players there.
import { setTimeout as sleep } from 'node:timers/promises';
import { type IRoomCache, matchMaker } from '@colyseus/core';
import { TidekeepError } from '../../../shared/protocol/errors.ts';
import { newId } from '../../storage/ids.ts';
import type { StoredWorld } from '../../storage/store.ts';
import type { Claim, RoomProcess, SharedStore } from './shared-store.ts';

/** What a room says to another that was made for its save. */
export type Vacancy = 'open' | 'full' | 'closing';
export const ASK_VACANCY = '_savedRoomVacancy';

/** Longer than a lease, a slow `onCreate` or a last save. */
const PATIENCE_MS = 15_000;
const ASK_MS = 400;
const POLL_MS = 50;

/** Ours, with what is stored if anything is; or held by another, whose room may not be known yet. */
type Attempt = { ours: true; stored?: StoredWorld } | { ours: false; roomId?: string };

async function acquire(shared: SharedStore, id: string, claim: Claim): Promise<Attempt> {
  const { store, processId } = shared;
  const stored = await store.getWorld(id);
  if (stored?.owner) {
    if (stored.owner.processId !== processId) return { ours: false, roomId: stored.owner.roomId };
    // Still ours if a release failed, and our heartbeat would keep it so for ever.
    await store.release(id, stored.owner.fence);
  }
  // Nothing is stored until a player is let in, so a new save is claimed by saying so and then listening.
  if (!stored) {
    shared.newSaves[id] = claim.roomId;
    await shared.announce();
  }
  const processes: RoomProcess[] = await store.listProcesses();
  const rival = processes.find((process) => process.id !== processId && process.newSaves?.[id]);
  if (rival) return { ours: false, roomId: rival.newSaves?.[id] };
  if (!stored) return { ours: !(await store.getWorld(id)) };
  const fence = newId();
  const owner = await store.acquire(id, { processId, fence, roomId: claim.roomId });
  if (owner?.fence !== fence) return { ours: false, roomId: owner?.roomId };
  claim.fence = fence;
  const current = await store.getWorld(id);
  return current ? { ours: true, stored: current } : { ours: false };
}

async function attempt(shared: SharedStore, id: string, claim: Claim): Promise<Attempt> {
  const local = shared.claims.get(id);
  if (local) return { ours: false, roomId: matchMaker.getLocalRoomById(local.roomId)?.roomId };
  shared.claims.set(id, claim);
  let outcome: Attempt | undefined;
  try {
    outcome = await acquire(shared, id, claim);
    return outcome;
  } finally {
    if (!outcome?.ours) await releaseSave(shared, id, claim);
  }
}

export async function releaseSave(shared: SharedStore, id: string, claim: Claim): Promise<void> {
  if (shared.claims.get(id) !== claim) return;
  const { fence } = claim;
  claim.fence = undefined;
  if (fence) await shared.store.release(id, fence).catch(() => {});
  if (id in shared.newSaves) {
    delete shared.newSaves[id];
    await shared.announce().catch(() => {});
  }
  shared.claims.delete(id);
}

/** Resolves once the save is this room's, or to the listing of the live room that has it. */
export async function claimSave(
  shared: SharedStore,
  id: string,
  claim: Claim,
): Promise<{ stored?: StoredWorld; elsewhere?: IRoomCache }> {
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    const outcome = await attempt(shared, id, claim);
    if (outcome.ours) return { stored: outcome.stored };
    const { roomId } = outcome;
    const asked = roomId && matchMaker.remoteRoomCall(roomId, ASK_VACANCY as never, [], ASK_MS);
    const vacancy = (asked && (await asked.catch(() => ''))) as Vacancy | '' | undefined;
    if (vacancy === 'full') throw new TidekeepError('world_full', 'The room is full');
    const elsewhere = vacancy === 'open' && (await matchMaker.getRoomById(roomId as string));
    if (elsewhere) return { elsewhere };
    // Uneven, so that two which claimed a new save at the same moment do not do so again.
    await sleep(POLL_MS * (0.5 + Math.random()));
  }
  throw new TidekeepError(
    'moving',
    'The save is held by a room that does not answer. Try again. Processes that share a store must also share a Colyseus presence and driver',
  );
}
