import { signal } from '@preact/signals';
import { hasCode } from '../../../shared/protocol/errors.ts';
import type { WorldInfo } from '../../net/index.ts';
import { player, recognise } from '../player/identity.ts';
import { client } from '../server.ts';

/** The player's worlds as last heard of, the last saved first. */
export const worlds = signal<WorldInfo[]>([]);

export async function refreshWorlds(): Promise<WorldInfo[]> {
  try {
    worlds.value = player.value ? await client.listWorlds() : [];
  } catch (error) {
    if (!hasCode(error, 'unauthorized')) throw error;
    await recognise();
    worlds.value = player.value ? await client.listWorlds() : [];
  }
  return worlds.value;
}

export function noteWorld(world: WorldInfo): WorldInfo {
  worlds.value = [world, ...worlds.value.filter(({ id }) => id !== world.id)].sort(
    (a, b) => b.savedAt - a.savedAt,
  );
  return world;
}

export const refreshWorld = async (id: string) => noteWorld(await client.getWorld(id));

export function dropWorld(id: string): void {
  worlds.value = worlds.value.filter((world) => world.id !== id);
}

/** The newest that is known of a world. A component that calls this follows it. */
export const latest = (world: WorldInfo) => worlds.value.find(({ id }) => id === world.id) ?? world;
