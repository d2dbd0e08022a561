// Runs in the watchdog's thread, on a connection of its own, while the main thread is stuck.
import { openStore } from '../storage/stores/open-store.ts';
import { withFaultParking } from './load-attempts.ts';
import { HUNG, type WatchedWorld } from './watchdog.ts';

/** Parks the world that hangs. The loads of those beside it will have failed through no fault of theirs. */
export async function parkHung({ id, location }: WatchedWorld, all: WatchedWorld[]): Promise<void> {
  if (!location) throw Object.assign(new Error(), { code: 'the store cannot be opened a second time' });
  const store = await openStore(location, { mustExist: true });
  try {
    await store.updateWorld(id, (record) => withFaultParking(record, HUNG));
    const neighbours = all.filter((world) => world.location === location && world.id !== id);
    await Promise.allSettled(
      neighbours.map((world) => store.updateWorld(world.id, ({ loads, ...record }) => record)),
    );
  } finally {
    await store.close();
  }
}
