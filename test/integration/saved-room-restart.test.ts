import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { StateView, schema, t } from '@colyseus/schema';
import { Client } from '@colyseus/sdk';
import { definePlugins, LobbyRoom, matchMaker, RoomPlugin } from 'colyseus';
import { Box, World } from 'planck';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { deleteSave, listSaves } from '../../server/index.ts';
import { exportRoomSave, loadRoomSave } from '../../server/saved-room/room-save.ts';
import { readTide } from '../../server/storage/tide-file.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { Camp, Player, roomServer, State } from '../support/room-server.ts';
import { namesIn, seesNames } from '../support/saved-rooms.ts';

const defineWith = roomServer();
const define = (Room, saving) => defineWith(Room, saving, []);
const DROP = 4010;

/** Notes its hooks in a saved field, so that one which ran twice, or whose running was lost, shows. */
class Noting extends Camp {
  ran = [];
  messages = { earn: (client) => ++this.state.players.get(client.sessionId).gold };
  onJoin(client, options) {
    this.ran.push(`join ${client.auth.id}`);
    super.onJoin(client, options);
  }
  onLeave(client) {
    this.ran.push(`leave ${client.auth.id}`);
    super.onLeave(client);
  }
}

function dropLink(client) {
  client.reconnection.enabled = false;
  client.connection.close(DROP);
}

const storedText = async (camp) => JSON.stringify((await loadRoomSave(camp.store, await camp.world())).save);

function inProduction() {
  vi.stubEnv('NODE_ENV', 'production');
  onTestFinished(() => vi.unstubAllEnvs());
}

describe('a client rides through a restart', () => {
  test('with its ids, its objects and all that the room knew of it, and no hook runs', async () => {
    const Hand = schema({ cards: t.array('uint8').view(), secret: t.string().view(2) }, 'Hand');
    const Table = schema({ players: t.map(Hand) }, 'Table');
    const hooks = vi.fn();
    const camp = await define(
      class extends Camp {
        state = new Table();
        onCreate() {
          this.roomId = 'CODE';
          this.everyone = new StateView(true);
          this.setMetadata({ stakes: 1 });
        }
        onJoin(client) {
          hooks();
          const hand = new Hand({ cards: [this.clients.length], secret: client.auth.id });
          this.state.players.set(client.sessionId, hand);
          this.host ??= client;
          Object.assign(client, { userData: { hand }, team: 'red', view: new StateView() });
          client.view.add(hand, this.host === client ? 2 : undefined);
          this.everyone.add(hand);
        }
        onDrop = hooks;
        onReconnect = hooks;
        onLeave = hooks;
        onDispose = hooks;
      },
    );
    const ann = await camp.enter('ann');
    const bob = await camp.enter('bob', (client) => client.joinById('CODE'));
    await expect.poll(() => ann.state.players.size).toBe(2);
    const old = camp.serverOf(ann);
    await old.setMatchmaking({ metadata: { stakes: 5 }, maxClients: 3 });
    await old.lock();
    const [mine, seen] = [ann.me(), [ann.state.toJSON(), bob.state.toJSON()]];
    const tokens = [ann.reconnectionToken, bob.reconnectionToken];
    await camp.restart(ann, bob);
    await camp.restart(ann, bob);

    const server = camp.serverOf(ann);
    const [host] = server.clients;
    expect([server === old, server.host === host, ann.me() === mine]).toEqual([false, true, true]);
    expect([ann.state.toJSON(), bob.state.toJSON()]).toEqual(seen);
    expect([...server.clients].map(({ sessionId }) => sessionId)).toEqual([ann.sessionId, bob.sessionId]);
    expect([host.auth, host.team]).toEqual([{ id: 'ann' }, 'red']);
    expect(host.userData.hand).toBe(server.state.players.get(ann.sessionId));
    expect(server.everyone.items).toEqual([...server.state.players.values()]);
    expect(await matchMaker.query({ roomId: 'CODE' })).toMatchObject([
      { clients: 2, locked: true, maxClients: 3, metadata: { stakes: 5 } },
    ]);
    expect(hooks).toHaveBeenCalledTimes(2);

    for (const hand of server.state.players.values()) hand.assign({ secret: 'new' }).cards[0] = 9;
    await expect.poll(() => ann.me().toJSON()).toEqual({ cards: [9], secret: 'new' });
    await expect.poll(() => bob.me().toJSON()).toEqual({ cards: [9] });
    expect(bob.state.players.get(ann.sessionId).toJSON()).toEqual({});
    const text = await storedText(camp);
    for (const token of [...tokens, ann.reconnectionToken]) expect(text).not.toContain(token.split(':')[1]);
    await expect(new Client(camp.url).reconnect(tokens[0])).rejects.toThrow('invalid or expired');
  });

  test('and is not misled by the numbers that it knew the entries of a map by', async () => {
    const camp = await define(Camp);
    const ann = await camp.enter('ann');
    const change = (work) => work(camp.serverOf(ann).state.players);
    const add = (players, name) => players.set(name, new Player({ name }));
    change((players) => ['gone', 'stays'].map((name) => add(players, name)));
    await seesNames(ann, ['ann', 'gone', 'stays']);
    change((players) => players.delete('gone'));
    await seesNames(ann, ['ann', 'stays']);
    await camp.restart(ann);
    change((players) => [add(players, 'brief').delete('brief'), add(players, 'last')]);
    await expect.poll(() => ann.state.players.has('last')).toBe(true);
    expect(namesIn(ann)).toEqual(['ann', 'stays', 'last']);
  });

  test('with its old token, if the process died before it heard of the new one', async () => {
    const camp = await define(Noting);
    const ann = await camp.enter('ann');
    const { reconnectionToken } = ann;
    ann.reconnection.enabled = false;
    await camp.restart();
    const seat = await matchMaker.controller.invokeMethod('reconnect', ann.roomId, {
      reconnectionToken: reconnectionToken.split(':')[1],
    });
    const url = `${camp.url.replace('http', 'ws')}/p/${ann.roomId}?sessionId=${seat.sessionId}`;
    const unanswering = new WebSocket(`${url}&reconnectionToken=${reconnectionToken.split(':')[1]}`);
    await new Promise((resolve) => unanswering.addEventListener('message', resolve));
    await camp.restart();
    const back = await camp.enter('ann', (client) => client.reconnect(reconnectionToken));
    expect([await back.request('earn'), camp.serverOf(ann).ran]).toEqual([1, ['join ann']]);
  });

  test('gets what it was sent while away, and onLeave runs once for one who is not back in time', async () => {
    const camp = await define(Noting, { returnSeconds: 2 });
    const [ann, bob, cy] = [await camp.enter('ann'), await camp.enter('bob'), await camp.enter('cy')];
    for (const client of [bob, cy]) client.reconnection.enabled = false;
    await camp.restart(ann);
    camp.serverOf(ann).broadcast('news', 'dealt');
    const heard = [];
    await camp.enter('bob', async (client) => {
      const room = await client.reconnect(bob.reconnectionToken);
      room.onMessage('news', (news) => heard.push(news));
      return room;
    });
    await seesNames(ann, ['ann', 'bob']);
    await camp.restart(ann);
    expect([heard, camp.serverOf(ann).ran.slice(3)]).toEqual([['dealt'], ['leave cy']]);
  });

  test('unless the release has changed the schema in a way that it would misread', async () => {
    const stateOf = (fields) =>
      schema(
        {
          players: t.map(schema(fields, 'Player')),
          order: t.array('string'),
          crabs: t.array('number'),
          turn: t.string(),
        },
        'State',
      );
    const roomWith = (Next) =>
      class extends Camp {
        state = new Next();
      };
    const camp = await define(Camp);
    const ann = await camp.enter('ann');
    camp.redefine(roomWith(stateOf({ name: t.string(), gold: t.number(), luck: t.number().optional() })));
    await camp.restart(ann);
    camp.redefine(roomWith(stateOf({ gold: t.number(), name: t.string(), luck: t.number().optional() })));
    await camp.restart();
    expect(await ann.closed).toBe(4003);
    const again = await camp.enter('ann', (client) => client.joinById(ann.roomId));
    expect(again.me().toJSON()).toEqual({ gold: 0, name: 'ann' });
  });
});

describe('output', () => {
  test('waits for the store, in its order, and play pauses meanwhile', async () => {
    const camp = await define(
      class extends Noting {
        steps = 0;
        onCreate() {
          this.setTimestep(() => this.steps++, 5);
        }
      },
    );
    const ann = await camp.enter('ann');
    const server = camp.serverOf(ann);
    const { commit } = camp.store;
    const refused = vi.fn(() => Promise.reject(new Error('away')));
    camp.store.commit = refused;
    const heard = [];
    ann.onMessage('news', (news) => heard.push(news));
    const answered = ann.request('earn').then((gold) => heard.push(gold));
    await expect.poll(() => server.state.players.get(ann.sessionId).gold).toBe(1);
    server.broadcast('news', 'paid');
    server.clients[0].leave(4444);
    await expect.poll(() => refused.mock.calls.length).toBeGreaterThan(1);
    const { steps } = server;
    await expect.poll(() => refused.mock.calls.length).toBeGreaterThan(4);
    expect([heard, ann.me().gold, server.steps]).toEqual([[], 0, steps]);
    camp.store.commit = commit;
    await answered;
    expect([await ann.closed, heard.sort()]).toEqual([4444, [1, 'paid']]);
  });

  test('of a room in which nothing changes writes nothing', async () => {
    const camp = await define(
      class extends Camp {
        messages = { echo: (_client, text) => text };
        onCreate() {
          this.setFixedTimestep(() => {}, 60);
        }
      },
      { autosaveSeconds: 0.1 },
    );
    const ann = await camp.enter('ann');
    await camp.serverOf(ann).save();
    const before = await camp.world();
    for (const until = Date.now() + 1500; Date.now() < until; await sleep(50))
      await ann.request('echo', 'hi');
    expect(await camp.world()).toEqual(before);
  });
});

test('an effect runs once it is stored, until it succeeds, with one key, also after its room has ended', async () => {
  const calls = [];
  const effects = {
    pay(payload, { key }) {
      calls.push({ payload, key });
      if (calls.length === 1) throw new Error('The bank is shut');
    },
  };
  const camp = await define(
    class extends Camp {
      messages = { slip: () => this.effect('pai') };
      onLeave({ auth }) {
        this.effect('pay', auth);
      }
    },
    { effects },
  );
  const ann = await camp.enter('ann');
  await expect(ann.request('slip')).rejects.toThrow('There is no effect "pai"');
  await camp.restart(ann);
  const { commit } = camp.store;
  camp.store.commit = vi.fn(() => Promise.reject(new Error('away')));
  const left = ann.leave();
  await expect.poll(() => camp.store.commit.mock.calls.length).toBeGreaterThan(2);
  expect(calls).toEqual([]);
  camp.store.commit = commit;
  await left;
  await expect.poll(() => calls.length).toBe(2);
  expect([calls[0].payload, calls[1], await camp.store.listWorldIds()]).toEqual([
    { id: 'ann' },
    calls[0],
    [],
  ]);
});

describe('a room with no saveId', () => {
  test('is matched as a stock room is, and its save goes when it ends', async () => {
    const camp = await define(
      class extends Noting {
        maxClients = 2;
      },
    );
    const [ann, twin, bob] = [await camp.enter('ann'), await camp.enter('ann'), await camp.enter('bob')];
    expect([twin.roomId === ann.roomId, bob.roomId === ann.roomId]).toEqual([true, false]);
    await expect(camp.enter('cy', (client) => client.joinById(ann.roomId))).rejects.toThrow('is locked');
    await twin.leave();
    const again = await camp.enter('ann', (client) => client.joinById(ann.roomId, { name: 'ann' }));
    expect(camp.serverOf(ann).ran).toEqual(['join ann', 'join ann', 'leave ann', 'join ann']);
    await camp.leave(ann, again, bob);
    expect(await camp.store.listWorldIds()).toEqual([]);
  });

  test('is resumed unasked and listed in the lobby, and ends though nobody comes back', async () => {
    const ended = vi.fn();
    const Room = class extends Noting {
      onDispose() {
        ended(this.ran);
      }
    };
    const camp = await define(Room, { returnSeconds: 1 });
    matchMaker.defineRoomType('lobby', LobbyRoom);
    const lobby = await new Client(camp.url).joinOrCreate('lobby');
    const listed = [];
    lobby.onMessage('*', (type, message) => type === '+' && listed.push(message[1]));
    const ann = await camp.enter('ann');
    ann.reconnection.enabled = false;
    await camp.restart();
    camp.redefine(Room);
    camp.definition.enableRealtimeListing();
    await expect.poll(() => listed[0]).toMatchObject({ roomId: ann.roomId, clients: 1 });
    await expect.poll(() => camp.store.listWorldIds()).toEqual([]);
    expect(ended.mock.calls).toEqual([[['join ann', 'leave ann']]]);
  });

  test('lets its own player back by its id while it is locked, and no stranger', async () => {
    const camp = await define(Noting);
    const [ann, bob] = [await camp.enter('ann'), await camp.enter('bob')];
    await bob.request('earn');
    await camp.serverOf(ann).lock();
    bob.reconnection.enabled = false;
    await camp.restart(ann);
    const byId = (client) => client.joinById(ann.roomId);
    await expect(camp.enter('cy', byId)).rejects.toThrow('is locked');
    expect((await camp.enter('bob', byId)).me().gold).toBe(1);
    expect(camp.serverOf(ann).ran).toEqual(['join ann', 'join bob']);
    expect(await matchMaker.query({ roomId: ann.roomId })).toMatchObject([{ clients: 2, locked: true }]);
  });
});

describe('a wait for a reconnection', () => {
  const waits = {
    'awaited in onLeave': {
      reruns: 1,
      async onLeave(client) {
        this.began++;
        const { sessionId } = client;
        try {
          await this.allowReconnection(client, this.seconds);
          this.state.players.get(sessionId).gold += 10;
        } catch {
          this.forfeits++;
          this.state.players.delete(sessionId);
        }
      },
    },
    'followed in onDrop': {
      reruns: 1,
      onDrop(client) {
        this.began++;
        this.allowReconnection(client, this.seconds).then(
          () => (this.state.players.get(client.sessionId).gold += 10),
          () => this.forfeits++,
        );
      },
    },
    'left alone in onDrop': {
      reruns: 0,
      onDrop(client) {
        this.began++;
        this.allowReconnection(client, this.seconds).catch(() => {});
      },
      onReconnect(client) {
        this.state.players.get(client.sessionId).gold += 10;
      },
      onLeave(client) {
        this.forfeits++;
        this.state.players.delete(client.sessionId);
      },
    },
  };
  const cases = Object.keys(waits).flatMap((how) =>
    ['its token', 'a new join', 'running out'].map((end) => [how, end]),
  );

  test.each(cases)('that is %s lasts through a restart, and is ended once by %s', async (how, end) => {
    const { reruns, ...hooks } = waits[how];
    class Waiting extends Camp {
      seconds = end === 'running out' ? 2 : 600;
      began = 0;
      forfeits = 0;
    }
    Object.assign(Waiting.prototype, hooks);
    const camp = await define(Waiting);
    const [ann, bob] = [await camp.enter('ann'), await camp.enter('bob')];
    dropLink(bob);
    await expect.poll(() => camp.serverOf(ann).began).toBe(1);
    await camp.restart(ann);
    const server = camp.serverOf(ann);
    if (end === 'running out') await seesNames(ann, ['ann']);
    else {
      const ways = { 'its token': 'reconnect', 'a new join': 'joinById' };
      const key = end === 'its token' ? bob.reconnectionToken : bob.roomId;
      const back = await camp.enter('bob', (client) => client[ways[end]](key));
      await expect.poll(() => back.me()?.gold).toBe(10);
      await camp.restart(ann, back);
    }
    const isGone = end === 'running out';
    expect([server.began, server.forfeits]).toEqual([1 + reruns, Number(isGone)]);
    await expect
      .poll(() => matchMaker.query({ roomId: ann.roomId }))
      .toMatchObject([{ clients: isGone ? 1 : 2 }]);
  });
});

describe('a player who returns to a save', () => {
  test('is told apart from one who never left, and onReturn may call onJoin', async () => {
    const returns = [];
    const camp = await defineWith(
      class extends Camp {
        online = 0;
        onJoin({ auth }) {
          this.online++;
          this.state.players.getOrInsert(auth.anonymousId, new Player({ name: 'ann' }));
        }
        onReturn(client, options, auth, last) {
          returns.push(last);
          if (last.hasLeft) this.onJoin(client, options, auth);
        }
        onLeave({ auth }) {
          this.online--;
          this.state.players.delete(auth.anonymousId);
        }
        static onAuth = async (token) => ({ anonymousId: token });
      },
    );
    const first = await camp.sit('ann');
    first.server.state.players.get('ann').gold = 50;
    const second = await camp.sit('ann');
    await camp.leave(second);
    const { server } = await camp.sit('ann');
    expect([server.online, server.state.players.get('ann').gold]).toEqual([1, 50]);
    expect(returns).toEqual([
      { sessionId: first.sessionId, hasLeft: false },
      { sessionId: second.sessionId, hasLeft: true },
    ]);
  });

  test('finds what the last onLeave and onDispose did done once', async () => {
    const camp = await defineWith(
      class extends Camp {
        chips = 100;
        paid = 0;
        visits = 0;
        async onLeave() {
          await sleep(20);
          this.paid += this.chips;
          this.chips = 0;
        }
        onDispose() {
          this.visits++;
        }
      },
    );
    for (const _visit of [1, 2, 3]) await camp.leave(await camp.sit('ann'));
    expect((await camp.sit('ann')).server).toMatchObject({ chips: 0, paid: 100, visits: 3 });
  });

  test('can be one of more than 2,000, in a room of more than 30,000 objects', async () => {
    const camp = await defineWith(
      class extends Camp {
        onCreate() {}
      },
    );
    const ann = await camp.sit('ann');
    for (let at = 0; at < 60_000; at++) ann.server.deck.push({ at, a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 });
    const { roster } = await camp.liveRoom();
    for (let at = 0; at < 3000; at++)
      roster.absent.set(`${at}`, { id: `${at}`, sessionId: `s${at}`, entries: [] });
    await camp.leave(ann);
    const { server } = await camp.sit('newcomer');
    expect([server.deck.length, server.savedPlayers.size]).toEqual([60_000 - 2, 3002]);
    expect(camp.said('error')).toBe('');
  });

  test('is not let in by an export, which holds no token, nor after a delete by code', async () => {
    const camp = await defineWith(
      class extends Camp {
        static onAuth = async (token) => ({ id: 'ann', token });
      },
    );
    const ann = await camp.sit('a-login-token');
    ann.server.host = ann.server.clients[0];
    ann.server.state.players.get(ann.sessionId).name = 'ann';
    await ann.server.save();
    const hash = createHash('sha256').update(ann.reconnectionToken.split(':')[1]).digest('base64url');
    const { save } = await loadRoomSave(camp.store, await camp.world());
    const holds = (saved) => [hash, 'a-login-token'].map((secret) => JSON.stringify(saved).includes(secret));
    expect(holds(save)).toEqual([true, true]);
    expect(holds(await readTide(await exportRoomSave(save)))).toEqual([false, false]);

    expect(await listSaves(camp.name)).toMatchObject([{ saveId: 'one', roomId: ann.roomId, players: 1 }]);
    expect([await deleteSave(camp.name, 'one'), await deleteSave(camp.name, 'one')]).toEqual([true, false]);
    expect([await ann.closed, await listSaves(camp.name)]).toEqual([closeCodes.moved, []]);
  });
});

describe('what onCreate sets up', () => {
  test.each([
    ['that Colyseus gave it', () => {}],
    ['that it draws', (room) => Object.assign(room, { roomId: `code${performance.now().toFixed()}` })],
  ])('goes by the room id %s', async (_, choose) => {
    const camp = await define(
      class extends Camp {
        async onCreate() {
          choose(this);
          await this.presence.subscribe(`news:${this.roomId}`, (turn) => Object.assign(this.state, { turn }));
        }
      },
    );
    const ann = await camp.enter('ann');
    await camp.restart(ann);
    await matchMaker.presence.publish(`news:${ann.roomId}`, 'heard');
    await expect.poll(() => ann.state.turn).toBe('heard');
  });

  test('goes on with the saved helpers, and no constant is written to', async () => {
    class Level {
      constructor(name) {
        this.name = name;
      }
    }
    class Counter {
      count = 0;
      isNew = true;
      constructor(room, type, owner) {
        this.owner = owner;
        room.onMessage(type, () => delete this.isNew && ++this.count);
      }
    }
    class Referee extends Counter {
      constructor(room) {
        super(room, 'foul', room);
        this.aides = [new Counter(room, 'offside', this)];
      }
    }
    const levels = [new Level('cave'), new Level('beach')];
    let created = 0;
    const camp = await define(
      class extends Camp {
        onCreate() {
          this.referee = new Referee(this);
          this.counters = new Map([['goal', new Counter(this, 'goal', this.state.players)]]);
          this.level = levels[created++];
        }
      },
    );
    const ann = await camp.enter('ann');
    const count = () => Promise.all(['foul', 'offside', 'goal'].map((type) => ann.request(type)));
    await count();
    await camp.restart(ann);
    const { referee, level } = camp.serverOf(ann);
    expect(referee).not.toHaveProperty('isNew');
    expect(await count()).toEqual([2, 2, 2]);
    expect([referee.count, level.name, levels[1].name]).toEqual([2, 'cave', 'beach']);
  });

  class Bank {
    paid = [];
  }
  const bank = new Bank();
  const START = [1, 2, 3];
  const uses = {
    'a list that a handler holds': [
      (room) => {
        const { deck } = Object.assign(room, { deck: [1, 2, 3] });
        return () => deck.pop();
      },
      /replaced what onCreate put in this\.deck/,
    ],
    'an entry of the state that a handler holds': [
      (room) => {
        const dealer = new Player();
        room.state.players.set('dealer', dealer);
        return () => dealer.gold++;
      },
      /replaced what onCreate put in this\.state/,
    ],
    'a service that all rooms share': [
      (room) => {
        room.bank = bank;
        return () => room.bank.paid.push(1);
      },
      /this\.bank is shared with other rooms .* List 'bank' in saving\.unsaved/,
    ],
    'a constant that a field only starts from': [
      (room) => {
        room.deck = START;
        return () => room.deck.pop();
      },
    ],
  };

  test.each(Object.keys(uses))('%s is named if a load would part it from the room', async (what) => {
    const [setUp, problem] = uses[what];
    const camp = await define(
      class extends Camp {
        onJoin() {}
        onCreate() {
          this.onMessage('use', setUp(this));
        }
      },
    );
    const ann = await camp.enter('ann');
    ann.onError(() => {});
    await camp.restart(ann);
    await ann.request('use').catch(() => {});
    await camp
      .serverOf(ann)
      ?.save()
      .catch(() => {});
    if (problem) await expect.poll(() => camp.said('error')).toMatch(problem);
    else expect([camp.said('error'), camp.serverOf(ann).deck, START]).toEqual(['', [1, 2], [1, 2, 3]]);
  });
});

describe('fields', () => {
  class Board {
    cells = [0, 0];
    mark(at) {
      return ++this.cells[at];
    }
  }

  test('are all saved, with their classes, but for functions and what every room shares', async () => {
    const shared = { rooms: 0 };
    class Counter extends RoomPlugin {
      count = 0;
    }
    const camp = await define(
      class extends Camp {
        board = new Board();
        registry = shared;
        owner = { room: this, clock: this.clock };
        double = (count) => 2 * count;
        plugins = definePlugins({ counter: new Counter() });
      },
    );
    const ann = await camp.enter('ann');
    const old = camp.serverOf(ann);
    old.board.mark(1);
    old.winner = new Map([['ann', new Date(5)]]);
    old.plugins.counter.count = 3;
    await camp.restart(ann);
    const server = camp.serverOf(ann);
    expect([server.board.mark(1), server.winner, server.plugins.counter.count]).toEqual([2, old.winner, 3]);
    expect([server.registry === shared, server.owner.room === server, server.double(2)]).toEqual([
      true,
      true,
      4,
    ]);
  });

  test('a state of another class is loaded as that class', async () => {
    const Racing = schema({ lap: t.number() }, 'Racing');
    const camp = await defineWith(
      class extends Camp {
        onJoin() {}
        onLeave() {}
      },
      { classes: [Racing] },
    );
    const ann = await camp.sit('ann');
    ann.server.state = new Racing({ lap: 3 });
    await ann.server.save();
    ann.server.state.lap++;
    await camp.leave(ann);
    expect((await camp.sit('ann')).state.toJSON()).toEqual({ lap: 4 });
  });

  test('an option that is named like a secret is not stored, and opens nothing afterwards', async () => {
    const hashOf = (text) => createHash('sha256').update(text).digest('hex');
    const camp = await define(
      class extends Camp {
        onCreate({ password, login, tokenCount }) {
          Object.assign(this, { hash: hashOf(password), name: login.accessToken.length > 0 });
          this.isPassword = (text) => text === password;
          this.tokenCount = () => tokenCount;
        }
      },
    );
    const options = { password: 'hunter2', login: { accessToken: 'abcdef' }, tokenCount: 3 };
    const ann = await camp.enter('ann', (client) => client.create(camp.name, options));
    await camp.restart(ann);
    const server = camp.serverOf(ann);
    expect(await storedText(camp)).not.toMatch(/hunter2|abcdef/);
    expect([server.hash, server.tokenCount(), server.isPassword(undefined)]).toEqual([
      hashOf('hunter2'),
      3,
      false,
    ]);
  });

  const faults = {
    'a physics engine': [
      (room) => {
        room.world = new World();
        room.world.createBody().createFixture(new Box(1, 1));
      },
      /this\.world\S* is a .* list 'world' in saving\.unsaved, and rebuild it in onLoad/,
    ],
    'a class that onCreate does not make': [
      (room) => room.deck.push(new Board()),
      /this\.deck\[…\] is a Board, .* List Board in saving\.classes/,
    ],
    'a closure on the clock': [
      (room) => room.clock.setTimeout(() => {}, 60_000),
      /a timer on this\.clock cannot be saved \(.*saved-room-restart\.test\.ts:\d+:\d+\)\. Name a method/,
    ],
    'a global timer': [
      () => setTimeout(() => {}, 60_000).unref(),
      /a global timer cannot be saved \(.*saved-room-restart\.test\.ts:\d+:\d+\)/,
    ],
    'a global timer after an await': [
      async () => {
        await sleep(1);
        setInterval(() => {}, 60_000).unref();
      },
      /a global timer cannot be saved/,
    ],
    'a timestep that starts late': [
      (room) => room.setTimestep(() => {}),
      /The timestep is set up after onCreate/,
    ],
  };
  const defineFaulty = (what) =>
    define(
      class extends Noting {
        onCreate() {
          this.onMessage('spoil', async () => void (await faults[what][0](this)));
        }
      },
    );

  test.each(Object.keys(faults))('%s stops the room in development, by name', async (what) => {
    const camp = await defineFaulty(what);
    const ann = await camp.enter('ann');
    ann.onError(() => {});
    ann.send('spoil');
    expect(await ann.closed).toBe(4002);
    expect(camp.said('error')).toMatch(faults[what][1]);
  });

  test.each(Object.keys(faults))('%s is logged in production, and the rest is saved', async (what) => {
    inProduction();
    const camp = await defineFaulty(what);
    const ann = await camp.enter('ann');
    await ann.request('spoil');
    await ann.request('earn');
    expect(camp.said('error')).toMatch(faults[what][1]);
    await camp.restart(ann);
    expect(await ann.request('earn')).toBe(2);
  });

  test.each([
    ['a global timer', {}, () => setTimeout(() => {}, 60_000), 'a global timer cannot be saved'],
    [
      'a field that is not listed',
      { fields: ['dekc', 'hands'] },
      () => {},
      'this.deck is not saved. List it',
    ],
    [
      'a secret in an unsaved field',
      { unsaved: ['key'] },
      (room, { password }) => (room.key = password),
      'this.key holds an option that is secret',
    ],
  ])('%s refuses the room when it is created', async (_what, saving, onCreate, reason) => {
    const camp = await define(
      class extends Camp {
        onCreate(options) {
          onCreate(this, options);
        }
      },
      saving,
    );
    await expect(camp.enter('ann', (client) => client.create(camp.name, { password: 'x' }))).rejects.toThrow(
      reason,
    );
    expect(await camp.world()).toBeUndefined();
  });

  test('a #private field is named', async () => {
    const camp = await define(
      class extends Camp {
        #round = 1;
        next = () => this.#round++;
      },
    );
    await expect(camp.enter('ann')).rejects.toThrow('this.#round cannot be read');
  });
});

describe('time', () => {
  class Timed extends Camp {
    state = new State();
    rung = [];
    onCreate() {
      this.clock.setTimeout(() => this.rung.push('soon'), 1_000_000);
      this.late = this.clock.setTimeout(() => this.rung.push('late'), 6_000_000);
      this.clock.setInterval(() => this.rung.push('often'), 5_000_000);
      this.turn = this.savedClock.setTimeout('ring', 7_000_000, 'turn');
      this.setFixedTimestep(({ tick }) => Object.assign(this, { tick }), 60);
    }
    ring(what) {
      this.rung.push(what);
    }
    skip(ms) {
      this.clock.currentTime -= ms;
      this.clock.tick();
    }
  }

  test("onCreate's timers keep their phase and fire once, and the fields that hold timers still stop them", async () => {
    const camp = await define(Timed);
    const ann = await camp.enter('ann');
    camp.serverOf(ann).skip(4_000_000);
    await expect.poll(() => camp.serverOf(ann).tick).toBeGreaterThan(20);
    const old = camp.serverOf(ann);
    await camp.restart(ann);
    const server = camp.serverOf(ann);
    expect(server.turn.elapsedTime / 1e6).toBeCloseTo(4, 1);
    server.skip(1_100_000);
    expect(server.rung).toEqual(['soon', 'often']);
    server.late.clear();
    server.turn.clear();
    await camp.restart(ann);
    camp.serverOf(ann).skip(4_000_000);
    expect(camp.serverOf(ann).rung).toEqual(['soon', 'often']);
    expect(camp.serverOf(ann).tick).toBeGreaterThanOrEqual(old.tick);
  });

  test.each([1, -1])('does not follow the date when that is set by %i day', async (days) => {
    const camp = await define(Timed);
    const server = camp.serverOf(await camp.enter('ann'));
    const { now } = Date;
    const moved = vi.spyOn(Date, 'now').mockImplementation(() => now() + days * 86_400_000);
    onTestFinished(() => moved.mockRestore());
    const { tick } = server;
    await vi.waitUntil(() => server.tick > (tick ?? 0) + 5, 30_000);
    expect([server.rung, Math.round(server.clock.elapsedTime / 1e6)]).toEqual([[], 0]);
  });
});
