// What each process answers when the console, in whichever process, asks about its rooms.
import {
  type LiveWorld,
  type LiveWorldQuery,
  PAGE_ROWS,
  type StateLevel,
  type StateQuery,
  type WorldOrder,
} from '../../shared/protocol/console.ts';
import type { Core } from '../core/core.ts';
import { matcher } from './search.ts';
import { stateLevel } from './state-level.ts';
import type { Audience, ConsoleRoom, Person, WorldKind } from './world-kind.ts';

/** As long as a lease. A process that is silent for longer loses its worlds. */
export const ASK_MS = 2000;

export const MOST_PEOPLE = 500;

export interface Connection extends Person {
  worldId: string;
}

const orderedBy = { cost: 'costMs', size: 'bytes', players: 'players' } as const;

export function firstWorlds(worlds: LiveWorld[], sort: WorldOrder = 'cost', limit = PAGE_ROWS): LiveWorld[] {
  const field = orderedBy[sort];
  return worlds.sort((a, b) => b[field] - a[field] || (a.id < b.id ? -1 : 1)).slice(0, limit);
}

export function localRooms(core: Core, kinds: readonly WorldKind[]) {
  const rooms = () => kinds.flatMap((kind) => kind.rooms());
  const roomOf = (id: string) => rooms().find(({ world }) => world.lease.id === id);
  const describe = ({ world, roomId, game, name, connected }: ConsoleRoom): LiveWorld => ({
    id: world.lease.id,
    game,
    name,
    roomId,
    processId: core.processId,
    bytes: world.head?.bytes ?? 0,
    players: connected().length,
    costMs: Math.round(world.cost.msPerSecond * 100) / 100,
    isSlowed: world.cost.isSlowed,
  });
  const connections = (): Connection[] =>
    rooms().flatMap((room) =>
      room.connected().map((person) => ({ ...person, worldId: room.world.lease.id })),
    );
  const reach = (act: (audience: Audience) => number) =>
    [...rooms(), ...kinds.flatMap(({ others }) => others ?? [])].reduce(
      (count, audience) => count + act(audience),
      0,
    );

  return {
    list({ search, sort, limit }: LiveWorldQuery) {
      const matches = matcher(search);
      // A room that nobody has entered yet is not in the store, so there is nothing to open.
      const worlds = rooms()
        .filter(({ world }) => world.head)
        .map(describe)
        .filter(({ id, name, game, roomId, processId }) => matches(id, name, game, roomId, processId));
      return { total: worlds.length, worlds: firstWorlds(worlds, sort, limit) };
    },

    world(id: string) {
      const room = roomOf(id);
      return (
        room && {
          live: describe(room),
          connected: room.connected(),
          members: room.members?.().slice(0, MOST_PEOPLE),
        }
      );
    },

    state(id: string, query: StateQuery): StateLevel | undefined {
      const state = roomOf(id)?.state?.();
      return state === undefined ? undefined : stateLevel(state, query);
    },

    /** Saves and releases a world. Its clients try to join again. */
    async unload(id: string) {
      await core.leases.get(id)?.handOver();
      return true;
    },

    async close(id: string) {
      const room = roomOf(id);
      await room?.close();
      return !!room;
    },

    /** An idle room would take long to notice that its world has been taken from it. */
    checkLease: (id: string) => roomOf(id)?.world.hurry({ check: true }),

    connectionsOf(playerIds: string[]) {
      const wanted = new Set(playerIds);
      return connections().filter(({ playerId }) => wanted.has(playerId));
    },

    kick: (playerId: string) => reach((audience) => audience.kick(playerId)),

    announce: (message: string) => reach((audience) => audience.announce(message)),
  };
}
