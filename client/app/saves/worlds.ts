import { signal } from '@preact/signals';
import { hasCode } from '../../../shared/protocol/errors.ts';
import type { WorldInfo } from '../../net/index.ts';
import { player, recognise } from '../player/identity.ts';
import { client } from '../server.ts';

/** The player's worlds as last heard of, the last saved first. */
export const worlds = signal<WorldInfo[]>([]);

async function fetchWorlds(): Promise<WorldInfo[]> {
  try {
    return player.value ? await client.listWorlds() : [];
  } catch (error) {
    if (!hasCode(error, 'unauthorized')) throw error;
    await recognise();
    return player.value ? await client.listWorlds() : [];
  }
}

/** Counts this page's own changes to the list. */
let changes = 0;

export async function refreshWorlds(): Promise<WorldInfo[]> {
  const before = changes;
  const fetched = await fetchWorlds();
  // An answer that was under way during a change could bring back a world that has just been deleted.
  if (changes !== before) return refreshWorlds();
  worlds.value = fetched;
  return fetched;
}

export function noteWorld(world: WorldInfo): WorldInfo {
  changes++;
  worlds.value = [world, ...worlds.value.filter(({ id }) => id !== world.id)].sort(
    (a, b) => b.savedAt - a.savedAt,
  );
  return world;
}

export const refreshWorld = async (id: string) => noteWorld(await client.getWorld(id));

export function dropWorld(id: string): void {
  changes++;
  worlds.value = worlds.value.filter((world) => world.id !== id);
}

/** The newest that is known of a world. A component that calls this follows it. */
export const latest = (world: WorldInfo) => worlds.value.find(({ id }) => id === world.id) ?? world;
