import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@colyseus/sdk';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { Placement } from '../../dist/server/core/placement.js';
import { limits } from '../../shared/protocol/limits.ts';
import { SILENCE_MS } from '../../shared/protocol/time.ts';
import { useServer } from '../support/in-process.ts';
import { enter, next, serveLedger, ticksPass } from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';

const here = useServer();

/** A world with its owner in it, and a friend who would reach it over a link of their own. */
async function withFriend(options) {
  const owner = await guest(here.url, 'Ada', { adminToken: ADMIN_TOKEN });
  const world = await owner.createWorld({ game: 'ledger', options });
  const link = await startLink(here.server.port);
  const friend = await guest(`http://127.0.0.1:${link.port}`, 'Ben');
  return { owner, world, link, friend, ada: await enter(owner, world) };
}

/** Joins with the stock SDK, which sends nothing by itself. */
async function enterStock(player, world) {
  const seat = await player.reserveSeat(world.id, world.invite);
  const room = await new Client(player.url).consumeSeatReservation(seat);
  room.reconnection.enabled = false;
  room.onMessage('*', () => {});
  onTestFinished(() => room.connection.close());
  return room;
}

function linksOf(session) {
  const links = [];
  session.on('link', (link) => links.push(link));
  return links;
}

describe('a silent link', () => {
  test("makes the game's leave run after about two seconds of play, and its player comes back", async () => {
    const { world, link, friend, ada } = await withFriend();
    const ben = await enter(friend, world);
    await ben.request('hold', 1);
    link.stall();
    const { x } = ben.view.players.get('p2');
    await expect.poll(() => ada.status.characters[1].present).toBe(false);
    // The character walked one step in each tick.
    expect(ada.view.players.get('p2').x - x).toBeLessThan(65);
    expect(ada.view.players.get('p2').held).toBe(0);
    await expect.poll(() => ben.link).toBe('rejoining');
    link.restore();
    await ticksPass(ben);
  });

  test('is not seen in a client that only listens, nor after the server itself has stalled', async () => {
    const server = await serveLedger();
    const owner = await guest(server.url);
    const room = await enterStock(owner, await owner.createWorld({ game: 'ledger' }));
    await expect.poll(() => room.state.tick).toBeGreaterThan(60);
    server.signal('SIGSTOP');
    await sleep(1.5 * SILENCE_MS);
    server.signal('SIGCONT');
    await expect.poll(() => room.state.tick).toBeGreaterThan(90);
  });

  test('does not put out the device that its player has moved to when it comes back', async () => {
    const { world, link, friend } = await withFriend();
    const laptop = await enter(friend, world);
    link.cut();
    const phone = await enter(new TidekeepClient({ url: here.url, token: friend.token }), world, {});
    const links = linksOf(phone);
    link.restore();
    await expect.poll(() => laptop.closedBy?.code).toBe('replaced');
    await ticksPass(phone);
    expect(links).toEqual([]);
  });
});

describe('a slow link', () => {
  test('carries a view that takes six seconds, and the play after it, to our client and the stock SDK', async () => {
    const { world, link, friend, ada } = await withFriend({ notes: 2400, noteLength: 1000 });
    link.throttle(400_000);
    const other = await guest(friend.url);
    const [ben, stock] = await Promise.all([enter(friend, world), enterStock(other, world)]);
    const links = linksOf(ben);
    const { tick } = ada.view;
    await expect.poll(() => Math.min(ben.view.tick, stock.state.tick)).toBeGreaterThan(tick + 20);
    for (const view of [ben.view, stock.state]) expect(view.notes.toJSON()).toEqual(ada.view.notes.toJSON());
    expect(links).toEqual([]);
  });

  test('carries one patch that takes longer than a silence may', async () => {
    const { world, link, friend, ada } = await withFriend({ notes: 150, noteLength: 1000 });
    const ben = await enter(friend, world);
    const links = linksOf(ben);
    link.throttle(50_000);
    await ada.request('rewrite', 'x');
    await expect.poll(() => ben.view.notes.get('149').text[0]).toBe('x');
    expect(links).toEqual([]);
  });

  test('that cannot keep up is brought up to date, though the server has nothing unsent', async () => {
    const { world, link, friend, ada } = await withFriend({ notes: 1, noteLength: 1000 });
    const ben = await enter(friend, world);
    link.throttle(8000);
    let turn = 0;
    ada.on('view', () => ada.send('rewrite', 'ab'[turn++ % 2]));
    let furthest = 0;
    ben.on('view', ({ tick }) => {
      furthest = Math.max(furthest, ada.view.tick - tick);
    });
    const { tick } = await next(ben, 'rejoined');
    expect(furthest).toBeGreaterThan(60);
    expect(furthest).toBeLessThan(300);
    expect(ada.view.tick - tick).toBeLessThan(40);
  });
});

test.each([
  ['bytes', 'x'.repeat(limits.messageBytes)],
  ['values', Array(limits.valuesPerMessage + 1).fill(0)],
  [
    'deep',
    Array(limits.nesting + 1)
      .fill()
      .reduce((inner) => [inner], 0),
  ],
])(
  'a command past the limit on %s is refused as too large, and its session plays on',
  async (limit, input) => {
    const { ada } = await withFriend();
    const links = linksOf(ada);
    const tooLarge = { code: 'too_large', message: expect.stringMatching(`too large.*${limit}`) };
    await expect(ada.request('mark', input)).rejects.toMatchObject(tooLarge);
    expect(() => ada.send('mark', input)).toThrow(expect.objectContaining(tooLarge));
    await expect(ada.request('mark', Array(limits.valuesPerMessage).fill(0))).rejects.toMatchObject({
      code: 'bad_request',
    });
    expect(links).toEqual([]);
  },
);

test("a player who waits for another's slow load is seated, and not told that the world is moving", async () => {
  const owner = await guest(here.url, 'Ada');
  const world = await owner.createWorld({ game: 'ledger' });
  const slowLoad = vi
    .spyOn(Placement.prototype, 'betterHomes')
    .mockImplementationOnce(() => sleep(SILENCE_MS, []));
  onTestFinished(() => slowLoad.mockRestore());
  const players = [owner, await guest(here.url, 'Ben')];
  const [first, second] = await Promise.all(players.map((each) => each.reserveSeat(world.id, world.invite)));
  expect(second.roomId).toBe(first.roomId);
});
