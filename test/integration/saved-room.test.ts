import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { StateView, schema, t } from '@colyseus/schema';
import { Client } from '@colyseus/sdk';
import { WebSocketClient } from '@colyseus/ws-transport';
import { definePlugins, matchMaker, RoomPlugin } from 'colyseus';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { gateClient } from '../../server/saved-room/client-gate.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { bareSocket, dataFrame, doublingError } from '../support/frames.ts';
import { Camp, Player, roomServer } from '../support/room-server.ts';
import { namesIn, seesNames } from '../support/saved-rooms.ts';

const define = roomServer();
const entryOf = (room) => room.server.state.players.get(room.sessionId);

describe('players', () => {
  test('resuming an emptied room doubles nothing, and each player gets their own entry back', async () => {
    const camp = await define();
    const [ann, bob, cy] = [await camp.sit('ann'), await camp.sit('bob'), await camp.sit('cy')];
    for (const [at, room] of [ann, bob, cy].entries()) entryOf(room).gold = 10 + at;
    await camp.leave(cy, bob, ann);

    const again = [await camp.sit('ann'), await camp.sit('bob'), await camp.sit('cy')];
    const { server } = again[0];
    const ids = again.map(({ sessionId }) => sessionId);
    expect(server).not.toBe(ann.server);
    expect(again.map((room) => room.me().gold)).toEqual([10, 11, 12]);
    expect(ids.map((id) => server.hands[id])).toEqual([
      [0, 1],
      [2, 3],
      [4, 5],
    ]);
    expect([server.deck.length, Object.keys(server.hands).length]).toEqual([24, 3]);
    expect(server.state.toJSON()).toMatchObject({ crabs: [1, 2, 3], order: ids, turn: ids[0] });
    await expect
      .poll(() => again.map(({ state }) => state.toJSON()))
      .toEqual(ids.map(() => server.state.toJSON()));
    expect(camp.said('warn') + camp.said('error')).toBe('');
  });

  test('one who returns in mid-game takes their old place, and every mention of them follows', async () => {
    const camp = await define(
      class extends Camp {
        nudge() {}
      },
    );
    const [ann, bob, cy] = [await camp.sit('ann'), await camp.sit('bob'), await camp.sit('cy')];
    const { server, sessionId: old } = bob;
    server.notes = { shots: new Map([[`${old}:1`, { owner: old }]]), ready: new Set([old]) };
    server.state.turn = old;
    server.savedClock.setTimeout('nudge', 60_000, old);
    await bob.leave();
    await seesNames(ann, ['ann', 'cy']);

    const back = await camp.sit('bob');
    const id = back.sessionId;
    expect(namesIn(server)).toEqual(['ann', 'bob', 'cy']);
    expect(server.notes).toEqual({ shots: new Map([[`${id}:1`, { owner: id }]]), ready: new Set([id]) });
    expect(server.savedClock.timeLeft('nudge', id)).toBeGreaterThan(0);
    entryOf(back).gold = 5;
    const expected = { order: [ann.sessionId, id, cy.sessionId], turn: id, players: { [id]: { gold: 5 } } };
    for (const room of [ann, back]) await expect.poll(() => room.state.toJSON()).toMatchObject(expected);
    expect(namesIn(ann).sort()).toEqual(['ann', 'bob', 'cy']);
  });

  test('those who were in the room when it stopped keep their places for a time, and their entries for good', async () => {
    const camp = await define(Camp, { returnSeconds: 3600 });
    const [ann, bob] = [await camp.sit('ann'), await camp.sit('bob')];
    entryOf(bob).gold = 7;
    await camp.restart();
    const first = await camp.sit('ann');
    expect([namesIn(first.server), first.roomId]).toEqual([['ann', 'bob'], ann.roomId]);

    camp.redefine(Camp, { returnSeconds: 0 });
    // A slow store, so that the wait would be over before the room is listed.
    const updateWorld = camp.store.updateWorld.bind(camp.store);
    camp.store.updateWorld = (...args) => sleep(20).then(() => updateWorld(...args));
    await camp.restart();
    await seesNames(await camp.sit('ann'), ['ann']);
    expect((await camp.sit('bob')).me().gold).toBe(7);
  });

  test('a newcomer cannot take the seat of a saved player, nor enter a room that was locked', async () => {
    const camp = await define(
      class extends Camp {
        maxClients = 2;
      },
    );
    await camp.sit('ann');
    await camp.sit('bob');
    await expect(camp.sit('cy')).rejects.toThrow('The room is full');
    await camp.restart();
    const back = await camp.sit('ann');
    await expect(camp.sit('cy')).rejects.toThrow('The room is full');
    await back.server.lock();
    await back.server.disconnect();

    camp.redefine(Camp);
    await expect(camp.sit('cy')).rejects.toThrow('The room is locked');
    const both = await Promise.all([camp.sit('ann'), camp.sit('bob')]);
    expect(both[0].roomId).toBe(both[1].roomId);
    expect(both[0].server.locked).toBe(true);
  });

  test.each([
    ['slice', true],
    ['splice', false],
  ])('an onLeave that gives a hand back by %s gets a warning: %s', async (take, warned) => {
    const camp = await define(
      class extends Camp {
        onLeave(client) {
          this.deck.push(...this.hands[client.sessionId][take](0));
          super.onLeave(client);
        }
      },
    );
    await camp.leave(await camp.sit('ann'));
    expect(camp.said('warn').includes('a return would double them')).toBe(warned);
  });

  test('a second tab takes over, and the player stays, once', async () => {
    const camp = await define();
    const first = await camp.sit('ann');
    entryOf(first).gold = 3;
    const second = await camp.sit('ann');
    expect(await first.closed).toBe(closeCodes.replaced);
    expect(second.server.state.toJSON().players).toEqual({ [second.sessionId]: { name: 'ann', gold: 3 } });
  });

  test.each(['open', 'dropped'])('a player whose old link is %s gets back into a full room', async (link) => {
    const camp = await define(
      class extends Camp {
        maxClients = 2;
        onDrop(client) {
          this.allowReconnection(client, 600);
        }
      },
    );
    const [ann, bob] = [await camp.sit('ann'), await camp.sit('bob')];
    const { server } = ann;
    const listing = async () => (await matchMaker.query({ roomId: server.roomId }))[0];
    entryOf(ann).gold = 3;
    if (link === 'dropped') {
      ann.connection.close(4010);
      await expect.poll(() => server.clients.length).toBe(1);
    }
    expect((await camp.sit('ann')).me().gold).toBe(3);
    await expect(camp.sit('cy')).rejects.toThrow('The room is full');
    await expect.poll(listing).toMatchObject({ clients: 2, locked: true });

    await bob.leave();
    await expect.poll(listing).toMatchObject({ clients: 1, locked: false });
    await seesNames(await camp.sit('cy'), ['ann', 'cy']);
  });

  test('a seat that is reserved is not lost to one who asks later and arrives sooner', async () => {
    const camp = await define(
      class extends Camp {
        maxClients = 2;
      },
    );
    const { server } = await camp.sit('ann');
    const seat = await matchMaker.reserveSeatFor(
      server._listing,
      { saveId: 'one', name: 'bob' },
      { id: 'bob' },
    );
    await expect(camp.sit('cy')).rejects.toThrow('The room is full');
    const bob = await new Client(camp.url).consumeSeatReservation(seat);
    expect(namesIn(server)).toEqual(['ann', 'bob']);
    await bob.leave();
  });

  test.each(['onDrop', 'onLeave'])(
    'a seat held in %s is taken up when its player joins afresh',
    async (hook) => {
      class Holding extends Camp {}
      Holding.prototype[hook] = async function (client, code) {
        if (hook === 'onDrop') return void this.allowReconnection(client, 600);
        if (code !== 4000) await this.allowReconnection(client, 600).catch(() => {});
        this.state.players.delete(client.sessionId);
      };
      const camp = await define(Holding);
      const ann = await camp.sit('ann');
      entryOf(ann).gold = 3;
      ann.connection.close();
      await expect.poll(() => ann.server.clients.length).toBe(0);
      const back = await camp.sit('ann');
      expect([back.roomId, namesIn(back), back.me().gold]).toEqual([ann.roomId, ['ann'], 3]);
      await camp.leave(back);
      expect((await camp.sit('ann')).me().gold).toBe(3);
    },
  );

  test('a forgotten player starts afresh, and one with no id leaves no ghost', async () => {
    const camp = await define(
      class extends Camp {
        static onAuth = async (token) => token === 'guest' || { id: token };
      },
    );
    const [ann, bob] = [await camp.sit('ann'), await camp.sit('bob'), await camp.sit('guest')];
    entryOf(bob).gold = 9;
    ann.server.forgetPlayer(bob.sessionId);
    await bob.leave();
    await ann.server.disconnect();
    const back = await camp.sit('bob');
    expect([namesIn(back), back.me().gold]).toEqual([['bob'], 0]);
    expect([...back.server.savedPlayers.keys()]).toEqual(['ann', 'bob']);
    expect(camp.said('warn')).toContain('until onAuth returns an object with an id');
  });
});

describe('timers', () => {
  class Timed extends Camp {
    rung = [];
    onCreate() {
      super.onCreate();
      this.savedClock.setTimeout('ring', 0, 'at once');
      this.savedClock.setTimeout('ring', 6_000_000, 'late');
      this.savedClock.setInterval('ring', 5_000_000, 'often');
    }
    ring(what) {
      this.rung.push(what);
    }
    skip(ms) {
      this.clock.currentTime -= ms;
      this.clock.tick();
    }
  }

  test('each keeps its time left, and fires once', async () => {
    const camp = await define(Timed);
    const ann = await camp.sit('ann');
    ann.server.skip(4_000_000);
    await camp.leave(ann);
    const { server } = await camp.sit('ann');
    expect(server.clock.elapsedTime / 1e6).toBeCloseTo(4, 1);
    expect(server.savedClock.timeLeft('ring', 'late') / 1e6).toBeCloseTo(2, 1);
    server.skip(500_000);
    expect(server.rung).toEqual(['at once']);
    server.skip(1_600_000);
    server.skip(4_000_000);
    expect(server.rung).toEqual(['at once', 'often', 'late', 'often']);
  });

  test('one must name a method', async () => {
    const { server } = await (await define()).sit('ann');
    expect(() => server.savedClock.setTimeout(() => {}, 1)).toThrow("Pass a method's name");
  });

  test('autosaves go on by themselves', async () => {
    const camp = await define(Camp, { autosaveSeconds: 0.05 });
    const ann = await camp.sit('ann');
    const changeAndLook = async () => ++entryOf(ann).gold && (await camp.world()).head.revision;
    await expect.poll(changeAndLook).toBeGreaterThan(3);
  });
});

describe('access', () => {
  class Guarded extends Camp {
    steps = 0;
    static onAuth = async () => true;
    onCreate({ password }) {
      super.onCreate();
      this.password = password;
      this.setTimestep(() => this.steps++, 5);
    }
    async onAuth(_client, { password, name }) {
      await sleep(50);
      expect(this.clients.length > 0 || this.savedPlayers.size > 0 || this.steps === 0).toBe(true);
      return name !== 'stranger' && password === this.password && { id: name };
    }
  }

  test('a stranger whom onAuth refuses makes no save, and changes none', async () => {
    const camp = await define(Guarded);
    await expect(camp.sit('stranger', { password: 'mine' })).rejects.toThrow('onAuth failed');
    await camp.ended();
    expect(await camp.world()).toBeUndefined();

    await camp.leave(await camp.sit('ann', { password: 'right', token: 'a-secret-token' }));
    const before = await camp.world();
    let steps;
    camp.redefine(
      class extends Guarded {
        onLoad() {
          steps = this.steps;
        }
        onDispose() {
          steps = this.steps - steps;
        }
      },
    );
    await expect(camp.sit('bob', { password: 'mine' })).rejects.toThrow('onAuth failed');
    await camp.ended();
    expect([await camp.world(), steps]).toEqual([before, 0]);
    expect(namesIn(await camp.sit('bob', { password: 'right' }))).toEqual(['bob']);
  });

  test('a save keeps only the options that onCreate read', async () => {
    const seen = [];
    const camp = await define(
      class extends Camp {
        onCreate(options) {
          seen.push(options.size === 3 && options);
        }
      },
    );
    await camp.leave(await camp.sit('ann', { size: 3, token: 'a-secret-token' }));
    await camp.sit('ann', { size: 9 });
    expect(seen[1]).toEqual({ size: 3, saveId: 'one' });
  });

  test('a room is reached only with its own saveId', async () => {
    const camp = await define();
    const ann = await camp.sit('ann');
    const client = new Client(camp.url);
    client.auth.token = 'bob';
    await expect(client.joinOrCreate(camp.name)).rejects.toThrow("this room's saveId");
    await expect(client.joinById(ann.roomId, { saveId: 'other' })).rejects.toThrow("this room's saveId");
    await expect(client.create(camp.name, { saveId: 'x'.repeat(257) })).rejects.toThrow(
      '1 to 256 characters',
    );
    await expect(client.create(camp.name, { saveId: { a: 1 } })).rejects.toThrow('1 to 256 characters');
    expect([namesIn(ann.server), [...ann.server.state.order]]).toEqual([['ann'], [ann.sessionId]]);
  });

  test('any text is a saveId of its own', async () => {
    const camp = await define();
    const saveIds = [
      '../../x',
      'a',
      'A',
      'a ',
      '__proto__',
      '*{x}:\n\0',
      '島😀',
      '\ud83d',
      '\ud83e',
      'x'.repeat(256),
    ];
    const rooms = await Promise.all(saveIds.map((saveId) => camp.sit('ann', { saveId })));
    for (const [at, room] of rooms.entries()) entryOf(room).gold = at;
    await camp.leave(...rooms);
    const again = await Promise.all(saveIds.map((saveId) => camp.sit('ann', { saveId })));
    expect(again.map((room) => room.me().gold)).toEqual(saveIds.map((_, at) => at));
  });
});

describe('one room for a save', () => {
  test('joins that outwait the matchmaker all end in it, new or resumed', async () => {
    const created = vi.fn();
    const camp = await define(
      class extends Camp {
        async onCreate() {
          created();
          await sleep(1500);
          super.onCreate();
        }
      },
    );
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    for (const round of [1, 2]) {
      const rooms = await Promise.all(names.map((name) => camp.sit(name)));
      expect(new Set(rooms.map(({ roomId }) => roomId)).size).toBe(1);
      await seesNames(rooms[0], names);
      expect([created.mock.calls.length, (await matchMaker.query({ name: camp.name })).length]).toEqual([
        round,
        1,
      ]);
      await camp.leave(...rooms);
    }
  });

  test('a join finds it though its listing is gone, and waits for its last save when it is closing', async () => {
    const camp = await define();
    const ann = await camp.sit('ann');
    await matchMaker.driver.remove(ann.roomId);
    expect((await camp.sit('bob')).roomId).toBe(ann.roomId);

    const put = camp.store.putRevision.bind(camp.store);
    camp.store.putRevision = (...args) => sleep(300).then(() => put(...args));
    entryOf(ann).gold = 8;
    void ann.server.disconnect();
    expect((await camp.sit('ann')).me().gold).toBe(8);
  });

  test('deleteSave ends the game for good', async () => {
    const camp = await define();
    const ann = await camp.sit('ann');
    await ann.server.deleteSave();
    await ann.closed;
    await camp.ended();
    expect(await camp.world()).toBeUndefined();
  });
});

describe('versions', () => {
  const Rich = schema({ name: t.string(), silver: t.number() }, 'Player');
  const RichState = schema({
    players: t.map(Rich),
    order: t.array('string'),
    crabs: t.array('number'),
    turn: t.string(),
  });
  class RichCamp extends Camp {
    state = new RichState();
  }
  const toSilver = ({ state }) => {
    state.players = new Map(
      [...state.players].map(([id, { name, gold }]) => [id, { name, silver: gold * 10 }]),
    );
  };

  test('a migration reaches absent players too, and a load that fails leaves the save as it was', async () => {
    const camp = await define();
    const [ann, bob] = [await camp.sit('ann'), await camp.sit('bob')];
    entryOf(bob).gold = 4;
    await camp.leave(bob, ann);
    const refused = async (Room, saving, reason) => {
      const before = await camp.world();
      camp.redefine(Room, saving);
      await expect(camp.sit('ann')).rejects.toThrow(reason);
      await camp.ended();
      expect(await camp.world()).toEqual(before);
    };
    await refused(RichCamp, {}, 'Player no longer has the field "gold"');
    await refused(Camp, { fields: ['deck'], unsaved: [] }, 'The save has the field "hands"');
    await refused(Camp, { migrations: [(old) => old.no.such] }, 'Migrating from version 1 to 2 failed');
    await refused(
      class extends Camp {
        onLoad() {
          throw new Error('no good');
        }
      },
      {},
      'no good',
    );
    await refused(
      class extends Camp {
        onCreate() {
          return this.save();
        }
      },
      {},
      'cannot be called in onCreate',
    );

    camp.redefine(RichCamp, { migrations: [toSilver] });
    const first = await camp.sit('ann');
    expect([namesIn(first), [...first.state.order]]).toEqual([['ann'], [first.sessionId]]);
    const second = await camp.sit('bob');
    expect([second.me().silver, second.server.hands[second.sessionId]]).toEqual([40, [2, 3]]);
    await camp.leave(first, second);
    await refused(Camp, {}, /from version 2 .* runs version 1/);
  });

  test('a damaged save is rebuilt from the one before and the journal, and says so', async () => {
    const onLoad = vi.fn();
    const camp = await define(
      class extends Camp {
        onLoad = onLoad;
      },
    );
    const ann = await camp.sit('ann');
    entryOf(ann).gold = 1;
    await ann.server.save('first');
    entryOf(ann).gold = 2;
    await camp.leave(ann);
    const acquire = camp.store.acquireAndRead.bind(camp.store);
    camp.store.acquireAndRead = async (...args) => {
      const { owner, world } = await acquire(...args);
      return { owner, world: { ...world, headBytes: world.headBytes.subarray(0, 50) } };
    };
    expect((await camp.sit('ann')).me().gold).toBe(2);
    expect(onLoad).toHaveBeenCalledWith({ fellBack: true });
    expect(camp.said('warn')).toContain('is rebuilt from the save before its last');
  });
});

test('mistakes in setting a room up say what to change', async () => {
  const camp = await define(Camp, { feilds: [] });
  await expect(camp.sit('ann')).rejects.toThrow('saving: Unrecognized key: "feilds"');
  const other = await define(Camp, {}, []);
  await expect(other.sit('ann')).rejects.toThrow(".filterBy(['saveId'])");
});

test("plugins' hooks still run, from the first room on", async () => {
  const joined = vi.fn();
  class Greeter extends RoomPlugin {
    onJoin() {
      joined();
    }
  }
  const camp = await define(
    class extends Camp {
      plugins = definePlugins({ greeter: new Greeter() });
    },
  );
  await camp.sit('ann');
  expect([joined.mock.calls.length, camp.said('warn')]).toEqual([1, '']);
});

describe("Colyseus's dangerous defaults", () => {
  const fail = () => {
    throw new Error('planted');
  };
  class Faulty extends Camp {
    messages = { fail, failLater: async () => fail(), echo: (_client, text) => text };
    fail = fail;
    onDrop(client) {
      this.allowReconnection(client, 600);
    }
  }

  test('a long unknown type and a malformed frame each cost only their sender', async () => {
    const camp = await define(
      class extends Camp {
        messages = { echo() {} };
      },
    );
    const ann = await camp.sit('ann');
    const attacks = [
      (room) => room.send('x'.repeat(300)),
      (room) => room.connection.send(dataFrame('echo', doublingError(12))),
      (room) => room.connection.send(Uint8Array.of(13, 0xdb, 0xff)),
    ];
    for (const attack of attacks) {
      const bob = await camp.sit('bob');
      attack(bob);
      expect(await bob.closed).toBe(4002);
    }
    await seesNames(ann, ['ann']);
  });

  test.each([false, true])(
    'what a room throws is reported, and a failed request rejects (own handler: %s)',
    async (own) => {
      const heard = vi.fn();
      const camp = await define(
        own
          ? class extends Faulty {
              onUncaughtException(error) {
                heard(error);
              }
            }
          : Faulty,
      );
      const ann = await camp.sit('ann');
      ann.send('fail');
      ann.send('failLater');
      ann.server.savedClock.ignore(ann.server.clock.setTimeout(fail, 0));
      ann.server.savedClock.setTimeout('fail', 0);
      await expect
        .poll(() => (own ? heard.mock.calls.length : camp.said('error').match(/planted/g)?.length))
        .toBe(4);
      await expect(ann.request('fail')).rejects.toThrow();
      await expect(ann.request('failLater')).rejects.toThrow();
      expect(await ann.request('echo', 'still here')).toBe('still here');
      await ann.server.disconnect();
    },
  );

  test('a client that stops reading gets every patch right, or is dropped', async () => {
    const camp = await define(
      class extends Camp {
        patchRate = null;
      },
    );
    const ann = await camp.sit('ann');
    const { server } = ann;
    const [{ ref }] = server.clients;
    const patch = (turn) => {
      server.state.turn = turn;
      server.broadcastPatch();
    };
    const seen = [];
    ann.onStateChange(({ turn }) => seen.push(turn));
    const turns = Array.from({ length: 50 }, (_, at) => `turn ${at}`);
    ref._socket.cork();
    for (const turn of turns) patch(turn);
    ref._socket.uncork();
    await expect.poll(() => seen).toEqual(turns);

    ref._socket.cork();
    const flood = () => {
      for (let count = 0; count < 50; count++) server.broadcast('news', 'n'.repeat(100_000));
      return ref.readyState;
    };
    await expect.poll(flood).not.toBe(ref.OPEN);
    await ann.closed;
  });

  test('a socket that never answers its admission is not queued for without end', async () => {
    const camp = await define();
    const seat = await matchMaker.joinOrCreate(camp.name, { saveId: 'one' });
    const { admitted, closed } = bareSocket(camp.url, seat);
    await admitted;
    const room = matchMaker.getLocalRoomById(seat.roomId);
    const [client] = room.clients;
    for (let count = 0; count < 100; count++) room.broadcast('news', 'n'.repeat(1_000_000));
    expect(client._enqueuedMessages.length).toBeLessThan(70);
    await closed;
  });

  test.each([600, 12_000])('a joiner with a view sees all of a state of %i players', async (count) => {
    const Big = schema({ players: t.map(Player), own: t.map(Player).view() });
    const camp = await define(
      class extends Camp {
        state = new Big();
        onCreate() {
          for (let at = 0; at < count; at++)
            this.state.players.set(`${at}`, new Player({ name: 'n'.repeat(50) }));
          this.state.own.set('mine', new Player({ name: 'mine' }));
        }
        onJoin(client) {
          client.view = new StateView();
          client.view.add(this.state.own.get('mine'));
        }
        onLeave() {}
      },
    );
    const { state } = await camp.sit('ann');
    expect([namesIn({ state }).filter(Boolean).length, state.own.get('mine').name]).toEqual([count, 'mine']);
    expect(camp.said('warn')).toContain('Set client.view and client.userData in onReturn');
  });
});

test.each([false, true])(
  'held messages of any size arrive as they were sent, with compression %s',
  async (on) => {
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0, perMessageDeflate: on });
    await once(server, 'listening');
    const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
    const arrived = [];
    socket.on('message', (bytes) => arrived.push(bytes));
    const [ref, { socket: stream }] = await once(server, 'connection');
    onTestFinished(() => server.close(ref.terminate()));
    const [client, held] = [new WebSocketClient('ann', ref), []];
    gateClient(client, (release) => held.push(release));
    const sent = [1, 125, 126, 65_535, 65_536].flatMap((length) => {
      const bytes = Buffer.alloc(length);
      return [100, 101].map((fill) => {
        client.raw(bytes.fill(fill));
        return Buffer.from(bytes);
      });
    });
    for (const release of held) release();
    await expect.poll(() => arrived.length).toBe(sent.length);
    expect(arrived.map((bytes, at) => bytes.equals(sent[at]))).not.toContain(false);
    expect(stream.bytesWritten < 65_536).toBe(on);
  },
);
