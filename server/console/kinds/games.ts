import { closeCodes, type Notice } from '../../../shared/protocol/room.ts';
import { memberOf } from '../../accounts/members.ts';
import type { Host } from '../../define-game/host.ts';
import { rollbackKindOf } from '../../define-game/rollback-kind.ts';
import { ReplayRoom } from '../../define-game/watching/replay-room.ts';
import type { WorldRoom } from '../../define-game/world-room.ts';
import { isRoomSave } from '../../saved-room/room-save.ts';
import { openNewest } from '../../storage/history.ts';
import { readStoredTide } from '../../storage/tide-file.ts';
import type { Audience, ConsoleRoom, Person, WorldKind } from '../world-kind.ts';

type Occupant = WorldRoom['occupants'][number];

const idOf = ({ playerId, client }: Occupant) => playerId ?? client.sessionId;

const noticeOf = (message: string): Notice => ({ code: 'announcement', message });

const replayViewers: Audience = {
  kick(playerId) {
    const theirs = [...ReplayRoom.watched].filter((room) => room.playerId === playerId);
    for (const room of theirs) void room.disconnect(closeCodes.kicked);
    return theirs.length;
  },
  announce(message) {
    for (const room of ReplayRoom.watched) room.broadcast('notice', noticeOf(message));
    return ReplayRoom.watched.size;
  },
};

function consoleRoom(room: WorldRoom): ConsoleRoom {
  const { record, roomId, world } = room;
  const personOf = (occupant: Occupant): Person => {
    const { name = 'Spectator', account } = memberOf(record, occupant.playerId) ?? {};
    const { character, playerId } = occupant;
    return { playerId: idOf(occupant), name, account, character, isAnonymous: playerId === undefined };
  };
  const kick = (occupants: Occupant[]) => {
    for (const { client } of occupants) room.kickClient(client.sessionId, closeCodes.kicked);
    return occupants.length;
  };
  return {
    world: world.owned,
    roomId,
    game: record.game,
    name: record.name,
    connected: () => room.occupants.map(personOf),
    state: () => world.simulation.state.world,
    kick: (playerId) => kick(room.occupants.filter((occupant) => idOf(occupant) === playerId)),
    announce: (message) => room.tellOccupants(noticeOf(message)),
    close() {
      kick(room.occupants);
      return world.owned.lease.handOver();
    },
  };
}

/** The worlds of `defineGame`. */
export const gameKind = (host: Host): WorldKind => ({
  has: (record) => !isRoomSave(record),
  canMove: true,
  rooms: () => host.rooms.map(consoleRoom),
  others: replayViewers,
  rollback: (record) => rollbackKindOf(host.findGame(record)),
  members: async ({ record }) => record.members,
  memberCount: ({ record }) => record.members.length,
  async storedState(stored) {
    const { snapshot, base } = await openNewest(host.store, stored, readStoredTide);
    return { state: (snapshot.body as { world: unknown }).world, savedAt: base.savedAt };
  },
});
