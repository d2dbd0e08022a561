import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { WATCHERS } from '../../dist/server/define-game/watching/replays.js';
import { counter, games } from '../support/counter-games.mjs';
import { useServer } from '../support/in-process.ts';
import { enter, lookInto, next, ticksPass, unloaded } from '../support/ledger.ts';
import { ledger } from '../support/ledger-game.mjs';
import { takeWorld } from '../support/past.ts';
import { scratchFolder } from '../support/processes.ts';
import { ADMIN_TOKEN, emptyStore, guest, serve, tidekeep } from '../support/serve.ts';
import { contentsOf, flipBit, tamper } from '../support/tamper.ts';

let payments = 0;
const here = useServer({
  games: [...Object.values(games), ledger],
  gameModules: ['counter-games', 'ledger-game'].map(
    (name) => new URL(`../support/${name}.mjs`, import.meta.url),
  ),
  effects: { pay: async () => void payments++ },
});

const codeOf = (promise) =>
  promise.then(
    () => 'allowed',
    ({ code }) => code,
  );
const add = (amount) => ['p1', 'add', amount];

async function watch(client, id, moment) {
  const replay = await client.watch(id, moment);
  onTestFinished(() => replay.leave());
  return replay;
}

/** A world whose owner has joined, at tick 1. `rules` are those under which it is played. */
async function begin(name, rules = games[name], options = {}) {
  const owner = await guest(here.url, 'Owner', { adminToken: ADMIN_TOKEN });
  const world = await owner.createWorld({ game: name });
  const run = await takeWorld(here.store, rules, world.id, options);
  await run.join('p1');
  return { owner: new TidekeepClient({ url: here.url, token: owner.token }), world, id: world.id, run };
}

async function played(name, frames, commandsAt) {
  const begun = await begin(name);
  await begun.run.play(frames, commandsAt);
  await begun.run.release();
  return begun;
}

/** Plays to the end, and returns every event and every view on the way. */
async function playOut(replay) {
  const seen = { events: [], ticks: [], cards: new Set() };
  const look = () => {
    seen.ticks.push(replay.view.tick);
    seen.cards.add(replay.mine?.card);
  };
  const stops = [
    replay.on('events', (events) => seen.events.push(...events)),
    replay.on('view', look),
    replay.on('rejoined', look),
  ];
  await replay.play(8);
  await expect.poll(() => replay.playback.speed, { timeout: 30_000 }).toBe(0);
  for (const stop of stops) stop();
  return seen;
}

describe('a replay', () => {
  test('shows each tick of a live game as its player saw it, while the game goes on', async () => {
    const owner = await guest(here.url);
    const world = await owner.createWorld({ game: 'ledger', options: { notes: 5 } });
    const session = await enter(owner, world);
    const seen = new Map();
    session.on('view', (view) => seen.set(view.tick, view.toJSON()));
    for (const [type, input] of [['hold', 1], ['shuffle'], ['buy', 'hat'], ['shuffle'], ['hold', -1]])
      await session.request(type, input);
    await session.save();
    await ticksPass(session);
    const ticks = [...seen.keys()].reverse();
    const replay = await watch(owner, world.id, { tick: ticks[0] });
    expect(replay.character).toBeUndefined();
    for (const tick of ticks) {
      await replay.seek({ tick });
      expect(replay.view.toJSON()).toEqual(seen.get(tick));
      expect(replay.playback).toMatchObject({ tick, speed: 0, character: 'p1' });
    }
    expect(session.status.spectators).toBeUndefined();
    await expect(replay.seek({ tick: 1e6 })).rejects.toThrow('has not reached tick 1000000');
    expect(replay.view.tick).toBe(ticks.at(-1));
    await ticksPass(session);
  });

  test('plays from one recording into the next, pauses, and changes nothing', async () => {
    const { owner, id } = await played('plain', 1230, (frame) =>
      frame === 1190 ? [['p1', 'pay'], add(1000)] : [],
    );
    const before = await contentsOf(here.store, id);
    const replay = await watch(owner, id, { tick: 1160 });
    await replay.play();
    await ticksPass(replay, 2);
    await replay.pause();
    expect(replay.playback).toMatchObject({ speed: 0, tick: replay.view.tick });
    await replay.seek({ tick: 1170 });
    const { view } = replay;
    const { ticks } = await playOut(replay);
    expect(replay.view).toBe(view);
    expect(ticks).toEqual(ticks.toSorted((a, b) => a - b));
    expect(view.toJSON()).toMatchObject({ tick: 1231, sum: 2231 });
    expect(await contentsOf(here.store, id)).toEqual(before);
    expect((await here.store.getWorld(id)).owner).toBeUndefined();
    expect([
      payments,
      await here.store.readTasks('effect'),
      await here.store.readTasks('wake', [id]),
    ]).toEqual([0, [], []]);
  });

  test('refuses bad input and commands by name, and stays where it was', async () => {
    const { owner, id } = await played('plain', 20);
    const replay = await watch(owner, id, { tick: 5 });
    const refused = [
      replay.play(9),
      replay.play(0),
      replay.seek({ tick: -1 }),
      replay.seek({ position: 0.5 }),
    ];
    refused.push(
      replay.request('add', 1),
      owner.watch(id, { tick: 'x' }),
      owner.rollback(id, {}),
      owner.copyWorld(id, {}),
    );
    expect(new Set(await Promise.all(refused.map(codeOf)))).toEqual(new Set(['bad_request']));
    expect(await codeOf(replay.seek({ revision: 99 }))).toBe('not_found');
    expect(replay.view.tick).toBe(5);
    await Promise.all([3, 19, 7, 11].map((tick) => replay.seek({ tick })));
    expect(replay.view.tick).toBe(11);
  });

  test('comes back to its moment when its room is lost', async () => {
    const { owner, id } = await played('plain', 20);
    const replay = await watch(owner, id, { tick: 5 });
    await replay.seek({ tick: 12 });
    await Promise.all([next(replay, 'rejoined'), here.colyseus.getRoomById(replay.room.roomId).disconnect()]);
    expect(replay.view.tick).toBe(12);
  });

  test('has only so many watchers, for one address and in all', async () => {
    const { id } = await played('shown', 5);
    const visitor = new TidekeepClient({ url: here.url });
    const admin = new TidekeepClient({ url: here.url, adminToken: ADMIN_TOKEN });
    const some = (client, length) =>
      Promise.all(Array.from({ length }, () => watch(client, id, { tick: 1 })));
    const [first] = await some(visitor, WATCHERS.perAddress);
    expect(await codeOf(visitor.watch(id, { tick: 1 }))).toBe('quota');
    await some(admin, WATCHERS.inAll - WATCHERS.perAddress);
    expect(await codeOf(admin.watch(id, { tick: 1 }))).toBe('server_full');
    first.leave();
    await expect.poll(() => codeOf(watch(admin, id, { tick: 1 }))).toBe('allowed');
  });
});

describe('a tick is found', () => {
  test('on the line of play that led to the present, and else in play that was taken back', async () => {
    const { owner, id, run } = await begin('plain');
    await run.play(99);
    const early = await run.save({ kind: 'named', name: 'Early' });
    await run.play(700, (frame) => (frame === 0 ? [add(1000)] : []));
    await run.release();
    const { undo } = await owner.rollback(id, early.revision);
    const second = await takeWorld(here.store, games.plain, id);
    await second.play(100, (frame) => (frame === 0 ? [add(5000)] : []));
    await second.release();
    const replay = await watch(owner, id, { tick: 150 });
    const sumAt = (tick) => replay.seek({ tick }).then(() => replay.view.sum);
    expect([await sumAt(50), await sumAt(150), await sumAt(700)]).toEqual([50, 5150, 1700]);
    await replay.seek({ tick: 790 });
    const { ticks } = await playOut(replay);
    expect([Math.max(...ticks), ticks.at(-1), replay.view.sum]).toEqual([800, 200, 5200]);
    await owner.rollback(id, undo);
    expect(await sumAt(150)).toBe(1150);
  });

  test('after the rules have set it back, in the latest round that reached it', async () => {
    const { owner, id } = await played('plain', 700, (frame) =>
      [299, 649].includes(frame) ? [['p1', 'again']] : [],
    );
    const replay = await watch(owner, id, { tick: 20 });
    expect(replay.view.sum).toBe(670);
    await replay.seek({ tick: 200 });
    expect(replay.view.sum).toBe(500);
    await replay.seek({ position: 200 });
    expect(replay.view.toJSON()).toMatchObject({ tick: 200, sum: 200 });
  });

  test('at 60 a second, and a move in a game of turns by its position', async () => {
    const fast = await played('fast', 4000);
    expect((await watch(fast.owner, fast.id, { tick: 2345 })).view.sum).toBe(2345);
    const { owner, id } = await played('turns', 64, () => [add(1)]);
    const replay = await watch(owner, id, { position: 41 });
    expect(replay.view.sum).toBe(40);
    await replay.seek({ position: 58 });
    await playOut(replay);
    expect(replay.view.sum).toBe(64);
  });
});

describe('a viewer', () => {
  async function table(game) {
    const [ann, bob] = [await guest(here.url, 'Ann'), await guest(here.url, 'Bob')];
    const world = await ann.createWorld({ game });
    const sessions = { ann: await enter(ann, world) };
    await sessions.ann.request('draw', 11);
    await ticksPass(sessions.ann);
    sessions.bob = await enter(bob, world);
    await sessions.bob.request('draw', 22);
    await ticksPass(sessions.ann);
    await sessions.ann.request('draw', 12);
    await sessions.ann.save('Our plan');
    const stop = async () => {
      for (const session of Object.values(sessions)) session.leave();
      await unloaded(here.store, world);
    };
    return { ann, bob, world, id: world.id, sessions, stop };
  }
  const cardsOf = ({ events, cards }) =>
    new Set([...cards, ...events.map(({ card }) => card)].filter(Boolean));

  test('gets their own hand and events, never those of another, and nothing from before they were a member', async () => {
    const { ann, bob, id, stop } = await table('secret');
    await stop();
    const owners = await playOut(await watch(ann, id, { position: 0 }));
    expect(cardsOf(owners)).toEqual(new Set([11, 12]));
    expect(owners.events).toContainEqual({ drew: 'p2' });

    const replay = await watch(bob, id, { position: 0 });
    const { stretches, marks } = await bob.timeline(id);
    expect(stretches[0].from).toBeGreaterThan(3);
    expect(replay.playback.position).toBe(stretches[0].from);
    expect(marks.map(({ name }) => name)).not.toContain('Start');
    for (const moment of [{ tick: 1 }, { revision: 1 }])
      await expect(replay.seek(moment)).rejects.toThrow('is not yours to watch');
    expect((await playOut(replay)).events).toEqual([{ card: 22 }, { drew: 'p2' }, { drew: 'p1' }]);
    await replay.seek(marks.find(({ kind }) => kind === 'named'));
    expect(replay.mine.card).toBe(22);
  });

  test('who is no member sees only what is public, and only if the game lets anyone watch', async () => {
    const outsider = await guest(here.url);
    const closed = await played('secret', 5);
    expect(await codeOf(outsider.watch(closed.id, { tick: 1 }))).toBe('forbidden');
    expect(await codeOf(outsider.timeline(closed.id))).toBe('forbidden');
    const { watchKey } = await closed.owner.setWatchLink(closed.id, true);
    await watch(outsider, closed.id, { key: watchKey });
    expect(await codeOf(outsider.watch(closed.id, { key: watchKey, tick: 1 }))).toBe('forbidden');
    const { id, stop } = await table('shown');
    await stop();
    const seen = await playOut(await watch(new TidekeepClient({ url: here.url }), id, { tick: 0 }));
    expect(seen.events).toEqual([{ drew: 'p1' }, { drew: 'p2' }, { drew: 'p1' }]);
    expect(cardsOf(seen)).toEqual(new Set());
    expect((await outsider.timeline(id)).marks).toContainEqual(
      expect.objectContaining({ kind: 'named', name: '' }),
    );
  });

  test('who takes a character over does not get what its last player held, even as the owner', async () => {
    const { ann, id, stop } = await table('secret');
    await stop();
    const heir = await guest(here.url, 'Heir');
    const { invite } = await ann.handOver(id, (await ann.me()).playerId);
    (await heir.join(id, invite)).leave();
    await unloaded(here.store, { id });
    const seen = await playOut(await watch(heir, id, { position: 0 }));
    expect(seen.events.filter(({ card }) => card)).toEqual([]);
    expect(seen.cards).not.toContain(11);
  });

  test('who is removed can seek no more, and is put out', async () => {
    const { ann, bob, id } = await table('secret');
    const replay = await watch(bob, id, { position: 0 });
    await ann.removeMember(id, (await bob.me()).playerId);
    expect(await codeOf(replay.seek({ position: 9 }))).toBe('forbidden');
    await expect.poll(() => replay.closedBy?.code, { timeout: 20_000 }).toBe('removed');
  });
});

describe('playing on from a moment', () => {
  test('as a rollback goes to that very tick, can be undone, and survives damage to its save', async () => {
    const { owner, world, id } = await played('plain', 700, (frame) => (frame === 400 ? [add(1000)] : []));
    const friend = await guest(here.url);
    await friend.reserveSeat(id, world.invite);
    expect(await codeOf(friend.rollback(id, { tick: 333 }))).toBe('forbidden');
    const made = await owner.rollback(id, (await watch(owner, id, { tick: 333 })).playback);
    expect(made).toMatchObject({ tick: 333, name: 'Back to 0:16 of play' });
    expect((await owner.history(id)).map(({ kind }) => kind)).not.toContain('kept');
    await tamper(here.store, id, ({ revisions }) => flipBit(revisions.at(-1)));
    const session = await enter(owner, world);
    expect(session.view.sum).toBe(session.view.tick);
    expect(session.view.tick).toBeLessThan(400);
    expect(await owner.rollback(id, made.undo)).toMatchObject({ tick: 701 });
  });

  test("as a copy makes a world of the caller's own, in which they have their character", async () => {
    const { owner, world, id, run } = await begin('plain');
    await run.release();
    const friend = await guest(here.url, 'Owner');
    const session = await enter(friend, world);
    await session.request('draw', 7);
    await ticksPass(session);
    const { tick } = session.view;
    const copy = await friend.copyWorld(id, { tick });
    expect(copy).toMatchObject({ tick, name: 'plain 2', ownerId: (await friend.me()).playerId });
    expect((await enter(friend, copy)).mine.card).toBe(7);
    expect(await codeOf(owner.getWorld(copy.id))).toBe('forbidden');
    expect(await codeOf(friend.copyWorld(id, { position: 0 }))).toBe('not_found');
  });

  test('as a copy is refused where an export would be', async () => {
    const { owner, id } = await played('secret', 10);
    await expect(owner.copyWorld(id, { tick: 5 })).rejects.toThrow('does not let players export');
    const shown = await played('shown', 10);
    expect(await codeOf(owner.copyWorld(shown.id, { tick: 5 }))).toBe('forbidden');
  });
});

describe('only saves are shown, with the reason,', () => {
  const expectSave = async ({ owner, id }, tick, savedTick, code) => {
    const replay = await watch(owner, id, { tick });
    expect(replay.playback).toMatchObject({
      tick: savedTick,
      notice: { code, message: expect.stringMatching('only its saves') },
    });
    return replay;
  };

  test('of play under other rules, and playing goes on into what came after', async () => {
    const old = await begin('plain', counter('plain', { rulesVersion: 0, stride: 2 }));
    await old.run.save();
    await old.run.play(1299);
    await old.run.save();
    await old.run.release();
    const session = await enter(old.owner, old.world);
    await ticksPass(session, 5);
    session.leave();
    await unloaded(here.store, old.world);
    const replay = await expectSave(old, 700, 601, 'rules_changed');
    expect(replay.view.sum).toBe(1202);
    expect((await old.owner.timeline(old.id)).stretches.at(-2).otherRules).toBe(true);
    expect(await codeOf(old.owner.rollback(old.id, { tick: 700 }))).toBe('not_found');
    await playOut(replay);
    expect(replay.playback.notice).toBeUndefined();
    expect(replay.view.sum).toBe(1300 + replay.view.tick);
  });

  test('of play that no longer runs as it went, though the rules kept their version', async () => {
    const old = await begin('plain', counter('plain', { stride: 2 }));
    await old.run.play(1300);
    await old.run.release();
    expect((await expectSave(old, 900, 600, 'diverged')).view.sum).toBe(1200);
  });

  test('of a damaged recording, which verify names', async () => {
    const old = await played('plain', 1900);
    await tamper(here.store, old.id, ({ revisions }) => {
      const { bytes } = revisions.filter(({ info }) => info.recording)[1];
      bytes[bytes.length - 1] ^= 1;
    });
    const replay = await watch(old.owner, old.id, { position: 900 });
    expect(replay.playback.notice.code).toBe('damaged');
    await replay.seek({ tick: 1500 });
    expect(replay.view.sum).toBe(1500);
    const { stdout } = await tidekeep('verify', old.id, '--store', here.folder, '--json');
    expect(JSON.parse(stdout)[0].problems).toEqual([expect.stringMatching(/^revision \d+: .*damaged/)]);
  });

  test('of a game that records nothing', async () => {
    const old = await played('none', 1300);
    await expectSave(old, 700, 600, 'not_recorded');
    expect((await here.store.listRevisions(old.id)).filter(({ recording }) => recording)).toEqual([]);
  });
});

describe('recordings', () => {
  test('hold the last play with its marks, stay out of the history, and come back from a backup', async () => {
    const { owner, id } = await played('brief', 6100, (frame) =>
      [99, 4999].includes(frame) ? [['p1', 'lose']] : [],
    );
    const { stretches, marks } = await owner.timeline(id);
    expect(stretches.map(({ from }) => from)).toEqual([4200, 4800, 5400, 6000]);
    expect(marks.filter(({ kind }) => kind === 'defeat')).toEqual([
      { position: 5001, tick: 5000, name: 'Lost', kind: 'defeat' },
    ]);
    expect((await owner.history(id)).map(({ kind }) => kind)).not.toContain('kept');
    expect((await contentsOf(here.store, id)).journal.trimmedTo).toBe(5400);

    const [file, folder] = [join(scratchFolder(), 'all.backup'), join(scratchFolder(), 'store')];
    await tidekeep('backup', file, '--store', here.folder);
    await tidekeep('restore', file, '--store', folder);
    expect((await contentsOf(await lookInto(folder), id)).revisions).toEqual(
      (await contentsOf(here.store, id)).revisions,
    );
  });

  test('give their space back to saves when the store is nearly full', async () => {
    let isFull = false;
    const { id, run } = await begin('plain', games.plain, { isNearlyFull: async () => isFull });
    const starts = async () =>
      (await here.store.listRevisions(id))
        .filter(({ recording }) => recording)
        .map(({ position }) => position);
    await run.play(1800);
    expect(await starts()).toEqual([0, 600, 1200]);
    isFull = true;
    await run.play(1200);
    expect(await starts()).toEqual([1200]);
    expect((await here.store.getWorld(id)).head.position).toBe(3000);
    await run.release();
  });
});

test.each(['lmdb', 'redis', 'postgres'])(
  'what live rooms record on %s is shown by each of two workers',
  async (kind) => {
    const env = { TIDEKEEP_GAMES: fileURLToPath(new URL('../support/counter-games.mjs', import.meta.url)) };
    const server = await serve({ store: await emptyStore(kind), args: ['--processes', '2'], env });
    const owner = await guest(server.url);
    const world = await owner.createWorld({ game: 'turns' });
    const session = await enter(owner, world);
    for (let move = 1; move <= 70; move++) {
      await session.request('add', 1);
      if (move % 10 === 0) await session.save();
    }
    expect((await owner.timeline(world.id)).stretches.map(({ to }) => to)).toEqual([31, 61, 71]);
    const processes = new Set();
    while (processes.size < 2) {
      const seats = await Promise.all([17, 45, 66].map((position) => owner.watch(world.id, { position })));
      expect(seats.map(({ view }) => view.sum)).toEqual([16, 44, 65]);
      for (const replay of seats) {
        processes.add(new URL(replay.room.connection.url).pathname.split('/')[1]);
        replay.leave();
      }
    }
  },
);

test("a fault's journal plays up to the frame that threw, for those who may export the world", async () => {
  const owner = await guest(here.url);
  const world = await owner.createWorld({ game: 'ledger' });
  const session = await enter(owner, world);
  await session.request('buy', 'hat');
  await ticksPass(session);
  await Promise.all([next(session, 'rejoined'), codeOf(session.request('explode'))]);
  const { revision } = (await owner.history(world.id)).find(({ kind }) => kind === 'kept');
  const replay = await watch(owner, world.id, { revision });
  expect((await playOut(replay)).events).toContainEqual({ bought: 'hat' });
  expect(replay.playback.notice).toEqual({
    code: 'rule_failed',
    message: expect.stringMatching('The command exploded'),
  });
  expect(replay.view.receipts).toBe(1);
  expect(replay.playback.position).toBe((await owner.timeline(world.id, revision)).stretches[0].to - 1);

  const hidden = await played('secret', 10);
  await tamper(here.store, hidden.id, ({ revisions }) => {
    revisions.push({ ...revisions[0], info: { ...revisions[0].info, revision: 2, kind: 'kept' } });
  });
  expect(await codeOf(hidden.owner.watch(hidden.id, { revision: 2 }))).toBe('forbidden');
  const admin = new TidekeepClient({ url: here.url, adminToken: ADMIN_TOKEN });
  expect((await watch(admin, hidden.id, { revision: 2 })).view.tick).toBe(0);
});
