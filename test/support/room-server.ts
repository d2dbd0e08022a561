// A user's own Colyseus server, in the test's process, on which each test defines its rooms.
import { schema, t } from '@colyseus/schema';
import { defineServer, logger, matchMaker } from 'colyseus';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { openStore, SavedRoom } from '../../server/index.ts';
import { hostFor, stopHosts } from '../../server/saved-room/hosting/room-hosts.ts';
import { freePort, scratchFolder } from './processes.ts';
import { enter, sit } from './saved-rooms.ts';

export const Player = schema({ name: t.string(), gold: t.number().default(0) }, 'Player');
export const State = schema(
  { players: t.map(Player), order: t.array('string'), crabs: t.array('number'), turn: t.string() },
  'State',
);

/** Spawns in onCreate, deals from a private deck, and deletes players as they leave. */
export class Camp extends SavedRoom {
  state = new State();
  deck = [];
  hands = {};

  static async onAuth(token) {
    return token !== 'stranger' && { id: token };
  }

  onCreate() {
    this.state.crabs.push(1, 2, 3);
    this.deck = Array.from({ length: 30 }, (_, card) => card);
  }

  onJoin({ sessionId }, { name }) {
    this.state.players.set(sessionId, new Player({ name }));
    this.state.order.push(sessionId);
    this.state.turn ??= sessionId;
    this.hands[sessionId] = this.deck.splice(0, 2);
  }

  onLeave({ sessionId }) {
    this.state.players.delete(sessionId);
    this.state.order.splice(this.state.order.indexOf(sessionId), 1);
    delete this.hands[sessionId];
  }
}

/** The codes of the notices that a client gets from now on. */
export function noticesOf(room) {
  const codes = [];
  room.onMessage('tidekeep:notice', ({ code }) => codes.push(code));
  return codes;
}

/** Returns the function with which a test defines a room. */
export function roomServer() {
  const server = defineServer({ rooms: {}, greet: false, gracefullyShutdown: false });
  let url;
  let count = 0;
  beforeAll(async () => {
    const port = await freePort();
    await server.listen(port, '127.0.0.1');
    url = `http://127.0.0.1:${port}`;
  });
  afterAll(() => server.gracefullyShutdown(false));

  return async function define(Base = Camp, saving = {}, filters = ['saveId']) {
    const name = `room${++count}`;
    const store = await openStore(scratchFolder());
    const logs = { warn: vi.spyOn(logger, 'warn'), error: vi.spyOn(logger, 'error') };
    for (const log of Object.values(logs)) log.mockClear().mockImplementation(() => {});
    const camp = {
      name,
      url,
      store,
      said: (level) => logs[level].mock.calls.flat().join('\n'),
      /** As a new release would. */
      redefine(Room, changes) {
        class Defined extends Room {
          saving = { store, ...saving, ...changes };
        }
        camp.definition = server.define(name, Defined).filterBy(filters);
      },
      async sit(token, options) {
        const room = await sit(url, name, token, { saveId: 'one', ...options });
        return Object.assign(room, { server: matchMaker.getLocalRoomById(room.roomId) });
      },
      /** As a stock client does, with no saveId. It rides through a restart at once. */
      enter: (token, how = (client) => client.joinOrCreate(name, { name: token })) => enter(url, token, how),
      /** The room as it is in this process now. */
      serverOf: ({ roomId }) => matchMaker.getLocalRoomById(roomId),
      /** Ends the room as a crash would, once what has happened is stored, and waits for these clients to be back. */
      async restart(...clients) {
        const { rooms } = await hostFor({ store });
        const back = clients.map(
          (client) =>
            new Promise((resolve) => client.onReconnect.once(() => client.onStateChange.once(resolve))),
        );
        for (const live of [...rooms.values()]) await live.crash();
        await Promise.all(back);
      },
      liveRoom: async () => [...(await hostFor({ store })).rooms.values()][0],
      async world() {
        const [id] = await store.listWorldIds();
        return id && store.getWorld(id);
      },
      /** Each leaves in turn, and then the room has ended. */
      async leave(...rooms) {
        for (const room of rooms) await room.leave();
        await camp.ended();
      },
      ended: () => expect.poll(async () => (await hostFor({ store })).core.leases.size).toBe(0),
    };
    camp.redefine(Base);
    onTestFinished(async () => {
      await Promise.all(matchMaker.disconnectAll());
      await camp.ended();
      server.removeRoomType(name);
      await stopHosts(store);
      await store.close();
    });
    return camp;
  };
}
