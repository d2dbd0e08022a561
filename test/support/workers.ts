import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { useCore } from '../../server/core/shared-core.ts';
import { enter } from './ledger.ts';
import { ADMIN_TOKEN, guest } from './serve.ts';

/** A process that has ended, but that nobody has waited for, is still listed. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The workers that have a lease in the store, as `{ id, number, pid }`. */
export const workersIn = async (store) =>
  (await store.listProcesses()).flatMap(({ id, worker }) => (worker ? { id, ...worker } : []));

/** The placement of a process that runs no world, and so can only tell others what to do, as the console does. */
export async function joinAsOperator(location) {
  const { core, done } = await useCore(location);
  onTestFinished(done);
  return core.placement;
}

/** Ledger worlds with one player each, who buys without a pause and notes every tick and answer. */
export async function playWorlds(url, count) {
  const owner = await guest(url, 'Owner', { adminToken: ADMIN_TOKEN });
  const play = async () => {
    const world = await owner.createWorld({ game: 'ledger' });
    const session = await enter(owner, world);
    const player = { world, session, answered: [], setbacks: [], rejoins: 0 };
    let seenTick = 0;
    let sent = 0;
    const see = ({ tick }) => {
      if (tick < seenTick) player.setbacks.push([seenTick, tick]);
      seenTick = tick;
    };
    session.on('rejoined', (view) => {
      player.rejoins++;
      see(view);
    });
    session.on('view', (view) => {
      see(view);
      if (view.tick % 4 !== 0) return;
      const receipt = String(sent++);
      session.request('buy', receipt).then(
        () => player.answered.push(receipt),
        () => {},
      );
    });
    return player;
  };
  return Promise.all(Array.from({ length: count }, play));
}

export const ownersOf = (store, players) =>
  Promise.all(players.map(async ({ world }) => (await store.getWorld(world.id)).owner?.processId));

/** How many of the worlds each process has, the fewest first. */
export async function sharesOf(store, players) {
  const owners = (await ownersOf(store, players)).filter(Boolean);
  return [...new Set(owners)].map((id) => owners.filter((each) => each === id).length).sort((a, b) => a - b);
}

/** Waits until all play again. No tick that they saw was taken back, and each answered purchase is there once. */
export async function expectNothingLost(players) {
  const check = async ({ session, answered, setbacks }) => {
    const before = answered.length;
    await expect.poll(() => answered.length, { timeout: 30_000 }).toBeGreaterThan(before);
    const known = [...answered];
    let receipts;
    await expect.poll(async () => (receipts = await session.request('receipts'))).toBeDefined();
    expect(receipts.filter((receipt) => known.includes(receipt))).toEqual(known);
    expect(setbacks).toEqual([]);
  };
  await Promise.all(players.map(check));
}
