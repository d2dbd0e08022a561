import { describe, expect, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { island } from '../../dist/server/games/island/index.js';
import { useServer } from '../support/in-process.ts';
import { codeOf, kept, stranger } from '../support/lounge.ts';
import { games } from '../support/lounge-games.mjs';
import { guest } from '../support/serve.ts';

const modules = ['../../dist/server/games/island/index.js', '../support/lounge-games.mjs'];
const server = useServer({
  games: [island, ...games],
  gameModules: modules.map((path) => new URL(path, import.meta.url)),
});

let pools = 0;
/** Options that no other test has, so that tests can share a server. */
const ownPool = () => ({ dayMs: 3_000_000 + ++pools });
const arrive = (options) => stranger(server.url, options, 'island');
const isOffered = async (client, id) =>
  (await client.listOpenWorlds({ game: 'island', joinable: true })).some((world) => world.id === id);

async function hosted(game = 'island') {
  const owner = await guest(server.url, 'Owner');
  const world = await owner.createWorld({ game });
  owner.session = await kept(owner.join(world.id));
  return { owner, id: world.id, invite: world.invite };
}

async function visit(id) {
  const visitor = await guest(server.url, 'Visitor');
  return Object.assign(visitor, { session: await kept(visitor.join(id)) });
}

describe('on an island with no owner', () => {
  test('one who is voted out cannot come back, though a newcomer gets their seat', async () => {
    const options = ownPool();
    const [ada, bo, troll] = [await arrive(options), await arrive(options), await arrive(options)];
    const { worldId, character } = troll.session;
    for (const { session } of [ada, bo]) await session.request('voteOut', { character, vote: true });
    await expect.poll(() => troll.session.closedBy?.code).toBe('removed');
    await expect.poll(async () => (await ada.getWorld(worldId)).members).toHaveLength(2);
    expect(await codeOf(troll.join(worldId))).toBe('forbidden');
    expect((await arrive(options)).session).toMatchObject({ worldId, character });
    expect((await kept(troll.quickPlay({ game: 'island', options }))).worldId).not.toBe(worldId);
  });

  test('giving up the seat before the vote ends is no way round it', async () => {
    const options = ownPool();
    const [ada, bo, troll] = [await arrive(options), await arrive(options), await arrive(options)];
    const { worldId, character } = troll.session;
    await troll.removeMember(worldId, troll.playerId);
    for (const { session } of [ada, bo]) await session.request('voteOut', { character, vote: true });
    await expect
      .poll(
        async () => (await ada.listOpenWorlds({ game: 'island' })).find(({ id }) => id === worldId).players,
      )
      .toBe(2);
    await expect.poll(async () => (await server.store.getWorld(worldId)).record.vacated).toEqual([]);
    expect(await codeOf(troll.join(worldId))).toBe('forbidden');
  });
});

test('quick play takes a player to company before a world of their own that all have left', async () => {
  const first = await stranger(server.url, {}, 'fleeting');
  first.session.leave();
  await expect.poll(() => first.listOpenWorlds({ game: 'fleeting', joinable: true })).toEqual([]);
  const second = await stranger(server.url, {}, 'fleeting');
  expect(second.session.worldId).not.toBe(first.session.worldId);
  expect((await kept(first.quickPlay({ game: 'fleeting' }))).worldId).toBe(second.session.worldId);
});

describe("an owner's world", () => {
  test('takes visitors only while it is open, is being played and is not paused', async () => {
    const { owner, id } = await hosted();
    expect(await codeOf(visit(id))).toBe('forbidden');
    expect(await owner.setOpen(id, true)).toMatchObject({ open: true, ownerId: owner.playerId });
    const visitor = await arrive();
    expect(visitor.session.worldId).toBe(id);
    expect((await kept(owner.quickPlay({ game: 'island' }))).worldId).not.toBe(id);

    await owner.session.pause();
    await expect.poll(() => isOffered(owner, id)).toBe(false);
    await owner.session.resume();
    await expect.poll(() => isOffered(owner, id)).toBe(true);

    owner.session.leave();
    await expect.poll(() => visitor.session.status.paused).toBe(true);
    await expect.poll(() => isOffered(owner, id)).toBe(false);
    expect(await codeOf(visit(id))).toBe('closed');
    await kept(owner.join(id));
    await expect.poll(() => visitor.session.status.paused).toBe(false);

    expect(await owner.setOpen(id, false)).not.toHaveProperty('open');
    expect(await owner.listOpenWorlds({ game: 'island' })).not.toContainEqual(
      expect.objectContaining({ id }),
    );
    expect([await codeOf(visit(id)), visitor.session.link]).toEqual(['forbidden', 'connected']);
  });

  test('gives a visitor none of the powers of a friend, open or closed', async () => {
    const { owner, id, invite } = await hosted();
    await owner.setOpen(id, true);
    const [visitor, friend, outsider] = [await visit(id), await guest(server.url), await guest(server.url)];
    expect((await kept(friend.join(id, invite))).may).toEqual(['pause', 'save', 'invite', 'export', 'watch']);
    await owner.setWatchLink(id, true);
    for (const open of [true, false]) {
      await owner.setOpen(id, open);
      const tries = [
        visitor.session.pause(),
        visitor.session.resume(),
        visitor.session.save('Mine'),
        visitor.retry(id),
        visitor.changeWorld(id, { name: 'Mine' }),
        visitor.deleteWorld(id),
        visitor.exportWorld(id),
        visitor.replaceInvite(id),
        visitor.removeMember(id, friend.playerId),
        visitor.handOver(id, visitor.playerId),
        visitor.setOpen(id, !open),
        visitor.setWatchLink(id, false),
        friend.setOpen(id, !open),
        outsider.watch(id),
        outsider.join(id, 'an old invite'),
      ].map(codeOf);
      expect(new Set(await Promise.all(tries))).toEqual(new Set(['forbidden']));
      const seen = await visitor.getWorld(id);
      expect([seen.invite, seen.watchKey, seen.may]).toEqual(['', undefined, ['watch']]);
    }
  });

  test('keeps out a visitor who was removed, and keeps the invite, which they never had', async () => {
    const { owner, id, invite } = await hosted();
    await owner.setOpen(id, true);
    const visitor = await visit(id);
    await owner.removeMember(id, visitor.playerId);
    await expect.poll(() => visitor.session.closedBy?.code).toBe('removed');
    expect([await codeOf(visitor.join(id)), (await owner.getWorld(id)).invite]).toEqual([
      'forbidden',
      invite,
    ]);
    expect((await kept(visitor.join(id, invite))).may).toContain('pause');
    await owner.setOpen(id, false);
  });

  test('does not keep seats for visitors whose coming a rollback has undone', async () => {
    const { owner, id } = await hosted();
    await owner.setOpen(id, true);
    const { revision } = await owner.session.save('Before');
    const [gone, away, staying] = [await visit(id), await visit(id), await visit(id)];
    await gone.removeMember(id, gone.playerId);
    away.session.leave();
    const rejoined = [owner, staying].map(
      ({ session }) => new Promise((done) => session.on('rejoined', done)),
    );
    await owner.rollback(id, revision);
    await Promise.all(rejoined);
    const { members, vacated } = (await server.store.getWorld(id)).record;
    expect(members.map(({ character, heldUntil }) => [character, heldUntil > 0])).toEqual([
      ['p1', false],
      ['p3', true],
      ['p4', false],
    ]);
    expect([vacated, staying.session.may]).toEqual([[], ['watch']]);
    await owner.setOpen(id, false);
  });

  test('is not deleted for being open and empty, and cannot be opened in a game without quick play', async () => {
    const { owner, id } = await hosted('swept');
    await owner.setOpen(id, true);
    owner.session.leave();
    await expect.poll(async () => (await owner.getWorld(id)).live).toBe(false);
    const passer = await stranger(server.url, {}, 'swept');
    passer.session.leave();
    await expect.poll(() => codeOf(passer.getWorld(passer.session.worldId))).toBe('not_found');
    expect(await codeOf(owner.getWorld(id))).toBe('allowed');
    const other = await hosted('private');
    expect(await codeOf(other.owner.setOpen(other.id, true))).toBe('forbidden');
  });
});

describe('a watch link', () => {
  test('lets anyone watch until the owner ends it, which puts out only those who came by it', async () => {
    const { owner, id } = await hosted();
    const anyone = new TidekeepClient({ url: server.url });
    const { watchKey: key } = await owner.setWatchLink(id, true);
    expect((await owner.setWatchLink(id, true)).watchKey).toBe(key);
    for (const wrong of [undefined, '', `${key}x`])
      expect(await codeOf(anyone.watch(id, { key: wrong }))).toBe('forbidden');
    expect(await codeOf((await guest(server.url)).join(id, key))).toBe('forbidden');
    const [byLink, asMember] = [await kept(anyone.watch(id, { key })), await kept(owner.watch(id))];
    expect(byLink.view.players.get('p1').name).toBe('Owner');

    await owner.setWatchLink(id, false);
    await expect
      .poll(() => byLink.closedBy)
      .toEqual({ code: 'removed', message: 'You may no longer watch this world' });
    expect(asMember.link).toBe('connected');
    expect((await owner.setWatchLink(id, true)).watchKey).not.toBe(key);
    expect(await codeOf(anyone.watch(id, { key }))).toBe('forbidden');
  });

  test('cannot be made in a game that says who may watch', async () => {
    const { owner, id } = await hosted('lenient');
    expect(await codeOf(owner.setWatchLink(id, true))).toBe('forbidden');
  });
});
