import { ANNOUNCEMENT_MESSAGE } from '../../../shared/protocol/console.ts';
import { closeCodes } from '../../../shared/protocol/room.ts';
import { outsidePlayer, playerIdOfAccount } from '../../accounts/players.ts';
import { admitAccount } from '../../accounts/standing.ts';
import type { RoomClient } from '../../colyseus/client.ts';
import { clientsOf } from '../../colyseus/room.ts';
import type { Core } from '../../core/core.ts';
import type { Loose } from '../../saved-room/graph/graph.ts';
import { PlainGraph } from '../../saved-room/graph/plain-graph.ts';
import { hostOn } from '../../saved-room/hosting/room-hosts.ts';
import type { LiveRoom } from '../../saved-room/live-room.ts';
import { admissions } from '../../saved-room/players/admission.ts';
import type { Roster } from '../../saved-room/players/roster.ts';
import { roomRollback } from '../../saved-room/rollback-kind.ts';
import { forgetSessions, isRoomSave, loadRoomSave, nameOf } from '../../saved-room/room-save.ts';
import type { StoredWorld } from '../../storage/store.ts';
import type { ConsoleRoom, Person, WorldKind } from '../world-kind.ts';

/** What to call a player, from what the room's `onAuth` returned. */
function nameIn(auth: Loose, otherwise: string): string {
  const name = auth?.name ?? auth?.username ?? auth?.displayName;
  return nameOf(typeof name === 'string' && name ? name : otherwise);
}

function personOf(
  account: string | undefined,
  { sessionId, auth }: Pick<RoomClient, 'sessionId' | 'auth'>,
): Person {
  const name = nameIn(auth, account ?? sessionId);
  if (account === undefined) return { playerId: sessionId, name, isAnonymous: true };
  return { playerId: playerIdOfAccount(account), name, account };
}

const membersOf = ({ seats, absent }: Pick<Roster, 'seats' | 'absent'>): Person[] => [
  ...seats.filter(({ id }) => id !== undefined).map(({ id, client }) => personOf(id, client)),
  ...[...absent.values()].map(({ id, sessionId }) => personOf(id, { sessionId })),
];

function consoleRoom(live: LiveRoom): ConsoleRoom {
  const { room, world, roster, saveFacts } = live;
  const personAt = (client: RoomClient) => personOf(live.players.admission.idOf(client), client);
  return {
    world,
    roomId: room.roomId,
    game: saveFacts.game,
    name: nameOf(saveFacts.saveId ?? room.roomId),
    connected: () =>
      clientsOf(room)
        .filter((client) => roster.seatOf(client))
        .map(personAt),
    members: () => membersOf(roster),
    kick(playerId) {
      // A seat can be without a socket, while the room waits for a reconnection.
      const clients = new Set([...clientsOf(room), ...roster.seats.map(({ client }) => client)]);
      const theirs = [...clients].filter((client) => personAt(client).playerId === playerId);
      for (const client of theirs) live.players.departures.expel(client, closeCodes.kicked);
      return theirs.length;
    },
    announce(message) {
      room.broadcast(ANNOUNCEMENT_MESSAGE, { message });
      return room.clients.length;
    },
    async close() {
      await room.disconnect(closeCodes.kicked);
      await world.ended;
    },
  };
}

function makeKind(core: Core): WorldKind {
  /** The journal holds every change, so this is the room as its clients last saw it. */
  const graphOf = async (stored: StoredWorld) => (await loadRoomSave(core.store, stored)).save.graph;
  /** An open page asks again and again, and a save can be large. */
  let lastRead: { version: string; members: Person[] } | undefined;
  return {
    has: isRoomSave,
    canMove: false,
    rooms: () => [...(hostOn(core)?.rooms.values() ?? [])].filter(({ isOpen }) => isOpen).map(consoleRoom),
    rollback: () => roomRollback,
    async members(stored) {
      const version = `${stored.record.id} ${stored.head.revision} ${stored.position}`;
      if (lastRead?.version !== version) {
        const plain = new PlainGraph(await graphOf(stored));
        lastRead = {
          version,
          members: membersOf({ seats: plain.read('seats'), absent: plain.read('players') }),
        };
      }
      return lastRead.members;
    },
    memberCount: ({ head }) => Number(head.summary.players),
    async storedState(stored) {
      const graph = await graphOf(stored);
      // As in an export, since a client's `auth` may hold its token.
      forgetSessions(graph);
      return { state: new PlainGraph(graph).read('room') };
    },
    endsWhenClosed: ({ head }) => head.summary.saveId === undefined,
    // If this process cannot resume it, its room's own process does when a client asks.
    unparked: async (stored) =>
      hostOn(core)
        ?.resumeIfFree(stored)
        .catch(() => {}),
  };
}

const kinds = new WeakMap<Core, WorldKind>();

/** The SavedRooms on a core. From the first call on, they also turn away whoever is banned or has a revoked token. */
export function savedRoomKind(core: Core): WorldKind {
  admissions.set(core, (account, auth, token) =>
    admitAccount(core, outsidePlayer({ id: account, name: nameIn(auth, account) }), token),
  );
  const kind = kinds.get(core) ?? makeKind(core);
  kinds.set(core, kind);
  return kind;
}
