import { describe, expect, test, vi } from 'vitest';
import { limits } from '../../shared/protocol/limits.ts';
import { useServer } from '../support/in-process.ts';
import { next } from '../support/ledger.ts';
import { codeOf, kept, ownTable, serveLounge, stranger } from '../support/lounge.ts';
import { games } from '../support/lounge-games.mjs';
import { emptyStore, guest } from '../support/serve.ts';

const server = useServer({ games, gameModules: undefined });
const arrive = (options, game) => stranger(server.url, options, game);
const listed = async (client, id, query) =>
  (await client.listOpenWorlds({ game: 'lounge', ...query })).find((world) => world.id === id);

describe('quick play', () => {
  test('seats together those whose options mean the same, and nobody else', async () => {
    const first = await arrive({ house: { a: '1', b: '2' } });
    const second = await arrive({ closeAt: 0, house: { b: '2', a: '1' } });
    const other = await arrive({ house: { a: '1' } });
    expect(second.session.worldId).toBe(first.session.worldId);
    expect(other.session.worldId).not.toBe(first.session.worldId);
    expect([first.session.character, second.session.character]).toEqual(['p1', 'p2']);
    expect(await second.listWorlds()).toMatchObject([
      { id: first.session.worldId, open: true, ownerId: '', invite: '', may: ['watch'] },
    ]);
    expect(await listed(other, first.session.worldId)).toMatchObject({
      options: { closeAt: 0, house: { a: '1', b: '2' } },
      players: 2,
      maxPlayers: 3,
      joinable: true,
      names: ['Guest', 'Guest'],
    });
  });

  test('gives a player who is still waiting the same seat, and one whose world is full another', async () => {
    const options = ownTable();
    const first = await arrive(options);
    const again = await kept(first.quickPlay({ game: 'lounge', options }));
    expect([again.worldId, again.character]).toEqual([first.session.worldId, 'p1']);
    await arrive(options);
    await arrive(options);
    expect((await kept(first.quickPlay({ game: 'lounge', options }))).worldId).not.toBe(again.worldId);
    expect(await listed(first, again.worldId, { joinable: true })).toBeUndefined();
  });

  test('gives one seat to a player whose request comes several times at once', async () => {
    const { quickPlay } = server.server.host;
    const options = ownTable();
    const ask = (id) =>
      quickPlay.findOrMake({ game: 'lounge', options, player: { id, name: id, unlimited: false } });
    const [first, ...others] = await Promise.all(['one', 'two', 'two', 'two'].map(ask));
    expect(others).toEqual([first, first, first]);
    expect((await server.store.getWorld(first)).record.members.map(({ name }) => name)).toEqual([
      'one',
      'two',
    ]);
  });

  test('lets a listed world be joined by its id, until it is full', async () => {
    const { worldId } = (await arrive(ownTable())).session;
    const comers = await Promise.all([1, 2, 3, 4].map(() => guest(server.url)));
    const outcomes = await Promise.all(comers.map((comer) => codeOf(kept(comer.join(worldId)))));
    expect(outcomes.sort()).toEqual(['allowed', 'allowed', 'world_full', 'world_full']);
  });

  test('gives away the seat of someone who never connected', async ({ onTestFinished }) => {
    const options = ownTable();
    const { worldId } = (await arrive(options)).session;
    const absent = await Promise.all([guest(server.url), guest(server.url)]);
    for (const client of absent) await client.reserveQuickSeat({ game: 'lounge', options });
    expect(await listed(absent[0], worldId)).toMatchObject({ players: 3, joinable: false });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + limits.seatHoldMs + 1000 });
    onTestFinished(() => vi.useRealTimers());
    expect((await arrive(options)).session).toMatchObject({ worldId, character: 'p2' });
    expect(await absent[0].listWorlds()).toEqual([]);
  });

  test('refuses clearly what it cannot do', async () => {
    const client = await guest(server.url);
    await expect(client.quickPlay({ game: 'private' })).rejects.toThrow('needs `open: true`');
    await expect(client.quickPlay({ game: 'lounge', options: { closeAt: 'x' } })).rejects.toThrow(
      'options.closeAt',
    );
    const options = { house: { a: 'x'.repeat(limits.openWorldOptionsBytes) } };
    await expect(client.quickPlay({ game: 'lounge', options })).rejects.toThrow('up to 1024 bytes');
    for (let count = 0; count < limits.openWorldsPerPlayer; count++)
      await server.server.host.quickPlay.findOrMake({
        game: 'brief',
        options: ownTable(),
        player: { id: client.playerId, name: 'Guest', unlimited: false },
      });
    await expect(client.quickPlay({ game: 'lounge' })).rejects.toThrow('You are in 50 open worlds');
  });

  test('lists many worlds a page at a time', async () => {
    const made = [];
    for (let count = 0; count <= limits.openWorldsPerList; count++) {
      const player = { id: 'maker', name: 'Maker', unlimited: true };
      made.push(server.server.host.quickPlay.findOrMake({ game: 'lenient', options: ownTable(), player }));
    }
    const ids = (await Promise.all(made)).sort();
    const client = await guest(server.url);
    const page = await client.listOpenWorlds({ game: 'lenient' });
    const rest = await client.listOpenWorlds({ game: 'lenient', after: page.at(-1).id });
    expect([page.length, [...page, ...rest].map(({ id }) => id)]).toEqual([limits.openWorldsPerList, ids]);
    // Only members may watch this game, so its list does not say who they are.
    expect(page[0]).toMatchObject({ watchable: false });
    expect(page[0]).not.toHaveProperty('names');
  });
});

describe('rules', () => {
  test('close a world to newcomers, also to those already on their way, and open it again', async () => {
    const options = ownTable({ closeAt: 2 });
    const comers = await Promise.all([1, 2, 3, 4, 5, 6].map(() => arrive(options)));
    for (const { session } of comers) await expect.poll(() => session.view.guests.size).toBe(2);
    const [first] = comers;
    const { worldId } = first.session;
    await expect.poll(() => first.getWorld(worldId)).toMatchObject({ closed: true, members: [{}, {}] });
    const late = await guest(server.url);
    await expect(late.join(worldId)).rejects.toMatchObject({ code: 'closed' });
    expect((await kept(first.join(worldId))).status.closed).toBe(true);

    await (await kept(first.join(worldId))).request('setOpen', true);
    await expect.poll(() => listed(late, worldId, { joinable: true })).toBeDefined();
    expect((await kept(late.quickPlay({ game: 'lounge', options }))).worldId).toBe(worldId);
  });

  test('free a seat, whose player is answered, told and put out, and which a newcomer gets', async () => {
    const options = ownTable();
    const [stayer, leaver] = [await arrive(options), await arrive(options), await arrive(options)];
    const told = next(leaver.session, 'events');
    expect(await leaver.session.request('free', 'p2')).toBe('freed');
    expect(await told).toEqual(['goodbye']);
    await expect.poll(() => leaver.session.closedBy?.code).toBe('removed');
    await expect.poll(() => leaver.listWorlds()).toEqual([]);
    expect((await arrive(options)).session).toMatchObject({
      worldId: stayer.session.worldId,
      character: 'p2',
    });
  });

  test('keep the character of a player who left from every newcomer', async () => {
    const options = ownTable();
    const [stayer, leaver] = [await arrive(options), await arrive(options), await arrive(options)];
    const { worldId } = stayer.session;
    await leaver.removeMember(worldId, leaver.playerId);
    expect(await stayer.session.request('say')).toBe(1);
    expect((await arrive(options)).session.worldId).not.toBe(worldId);
    expect(await codeOf((await guest(server.url)).join(worldId, { character: 'p2' }))).toBe('world_full');
    expect((await kept(leaver.join(worldId))).character).toBe('p2');
  });

  test('end a world, which a member who never came can look at, with no part of their own', async () => {
    const [early, late] = [await guest(server.url), await guest(server.url)];
    const accounts = [early, late].map(({ playerId }) => ({ id: playerId }));
    const { id } = await server.server.worlds.create({ game: 'lounge', accounts });
    await (await kept(early.join(id))).request('end');
    const session = await kept(late.join(id));
    expect([session.character, session.status.ended, session.view.guests.size]).toEqual(['p2', true, 1]);
    expect(await codeOf(session.request('say'))).toBe('ended');
    expect(session.mine).toBeUndefined();
  });

  test('end a world, which its players can still look at until it is deleted', async () => {
    const options = ownTable();
    const player = await arrive(options);
    const { worldId } = player.session;
    await player.session.request('end');
    expect(player.session.status.ended).toBe(true);
    expect((await kept(player.quickPlay({ game: 'lounge', options }))).worldId).not.toBe(worldId);
    expect(await codeOf(player.session.request('say'))).toBe('ended');
    expect(await player.getWorld(worldId)).toMatchObject({ ended: true });
    expect(await listed(player, worldId)).toBeUndefined();
    await expect((await guest(server.url)).join(worldId)).rejects.toThrow('The world has ended');

    const brief = await arrive(options, 'brief');
    await brief.session.request('end');
    await expect.poll(() => brief.session.closedBy?.code).toBe('not_found');
    expect(await brief.listWorlds()).toEqual([]);
  });
});

test('a crowd that comes at once through three processes fills whole worlds, and rides through a kill', async () => {
  const store = await emptyStore('redis');
  const processes = await Promise.all([1, 2, 3].map(() => serveLounge({ store })));
  const urls = processes.map(({ url }) => url);
  const from = (index) => urls.map((_, at) => urls[(index + at) % urls.length]);
  const clients = await Promise.all(Array.from({ length: 24 }, (_, index) => guest(from(index))));
  const playTogether = (players, options) =>
    Promise.all(players.map((client) => kept(client.quickPlay({ game: 'lounge', options }))));

  for (let round = 0; round < 5; round++) {
    const [one, other] = await playTogether(clients.slice(round, round + 2), ownTable());
    expect(one.worldId).toBe(other.worldId);
  }
  const sessions = await playTogether(clients, ownTable());
  expect(new Set(sessions.map(({ worldId }) => worldId)).size).toBe(8);
  expect(new Set(sessions.map(({ worldId, character }) => worldId + character)).size).toBe(24);

  const watcher = await kept(clients[0].watch(sessions[1].worldId));
  const seats = sessions.map(({ worldId, character }) => [worldId, character]);
  await processes[0].stop('SIGKILL');
  const say = (session) => session.request('say').catch(() => 0);
  await Promise.all(sessions.map((session) => expect.poll(() => say(session)).toBeGreaterThan(0)));
  expect(sessions.map(({ worldId, character }) => [worldId, character])).toEqual(seats);
  await expect.poll(() => watcher.view.said).toBeGreaterThanOrEqual(3);
});
