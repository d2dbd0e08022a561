import { describe, expect, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { useServer } from '../support/in-process.ts';
import { codeOf, kept, ownTable, stranger } from '../support/lounge.ts';
import { games } from '../support/lounge-games.mjs';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';

const server = useServer({ games, gameModules: [new URL('../support/lounge-games.mjs', import.meta.url)] });
const arrive = (options, game) => stranger(server.url, options, game);

async function friends(game) {
  const [owner, friend] = [await guest(server.url), await guest(server.url)];
  const world = await owner.createWorld({ game });
  owner.session = await kept(owner.join(world.id));
  friend.session = await kept(friend.join(world.id, world.invite));
  return { owner, friend, id: world.id };
}

function heardBy(session) {
  const events = [];
  session.on('events', (batch) => events.push(...batch));
  return events;
}

describe('permissions', () => {
  test('by default no player can stop, undo or copy an open world, not even the first', async () => {
    const options = ownTable();
    const [first, second] = [await arrive(options), await arrive(options)];
    const { session } = first;
    const id = session.worldId;
    const attempts = {
      pause: () => session.pause(),
      resume: () => session.resume(),
      save: () => session.save('Mine'),
      rollback: () => first.rollback(id, 1),
      retry: () => first.retry(id),
      deleteRevision: () => first.deleteRevision(id, 1),
      delete: () => first.deleteWorld(id),
      rename: () => first.changeWorld(id, { name: 'Mine' }),
      export: () => first.exportWorld(id),
      invite: () => first.replaceInvite(id),
      remove: () => first.removeMember(id, second.playerId),
      handOver: () => first.handOver(id, second.playerId),
    };
    for (const [name, attempt] of Object.entries(attempts))
      expect([name, await codeOf(attempt())]).toEqual([name, 'forbidden']);
    await expect(session.pause()).rejects.toThrow('No player may pause this world');
    expect((await first.history(id))[0]).not.toHaveProperty('bytes');
    await first.removeMember(id, first.playerId);
    expect(await second.session.request('say')).toBe(1);
    expect(second.session.status.paused).toBe(false);
  });

  test('a game can open them to members, and one who is removed stays out', async () => {
    const options = ownTable();
    const [first, second] = [await arrive(options, 'lenient'), await arrive(options, 'lenient')];
    const id = first.session.worldId;
    expect(first.session.may).toEqual(['pause', 'rollback', 'remove', 'watch']);
    await first.session.pause();
    await second.session.resume();
    await first.session.request('say');
    await first.session.request('setOpen', false);
    await second.rollback(id, 1);
    await expect.poll(() => first.session.view.said).toBe(0);
    await expect.poll(async () => (await first.getWorld(id)).closed).toBeUndefined();
    await first.removeMember(id, second.playerId);
    await expect(second.join(id)).rejects.toThrow('You were removed from this world');
  });

  test("a world among friends keeps its owner's powers, unless the game takes them", async () => {
    const usual = await friends('lounge');
    expect((await usual.friend.getWorld(usual.id)).may).toEqual([
      'pause',
      'save',
      'invite',
      'export',
      'watch',
    ]);
    expect(await codeOf(usual.owner.rollback(usual.id, 1))).toBe('allowed');
    expect(await codeOf((await guest(server.url)).join(usual.id))).toBe('forbidden');

    const { owner, friend, id } = await friends('lenient');
    expect(await codeOf(friend.session.pause())).toBe('forbidden');
    expect(await codeOf(owner.session.pause())).toBe('allowed');
    expect(await codeOf(owner.rollback(id, 1))).toBe('forbidden');
    expect(await codeOf(owner.deleteWorld(id))).toBe('forbidden');
    expect((await friend.listWorlds())[0].invite).toBe('');
    expect((await owner.listWorlds())[0].invite).not.toBe('');
  });
});

test("a rollback past a freed seat shows its earlier player's secret to nobody else", async () => {
  const [owner, earlier, later] = await Promise.all([1, 2, 3].map(() => guest(server.url)));
  const { id, invite } = await owner.createWorld({ game: 'private' });
  const own = await kept(owner.join(id));
  await (await kept(earlier.join(id, invite))).request('keep', 'earlier');
  const { revision } = await own.save('Before');
  await own.request('free', 'p2');
  await expect.poll(() => earlier.listWorlds()).toEqual([]);
  const second = await kept(later.join(id, invite));
  await second.request('keep', 'later');
  expect(second.character).toBe('p2');

  await owner.rollback(id, revision);
  await expect.poll(() => second.closedBy?.code).toMatch(/removed|forbidden/);
  expect(second.mine.secret).toBe('later');
  expect((await kept(later.join(id, invite))).character).toBe('p3');
  const back = await kept(earlier.join(id, invite));
  expect([back.character, back.mine.secret]).toEqual(['p2', 'earlier']);
});

test('a seat that is freed again after a rollback keeps the secret of the play that was undone', async () => {
  const [owner, first, second, third] = await Promise.all([1, 2, 3, 4].map(() => guest(server.url)));
  const { id, invite } = await owner.createWorld({ game: 'private' });
  const own = await kept(owner.join(id));
  const passSeat = async (from, to, secret) => {
    await own.request('free', 'p2');
    await expect.poll(() => from.listWorlds()).toEqual([]);
    const session = await kept(to.join(id, invite));
    await session.request('keep', secret);
    return session;
  };
  await kept(first.join(id, invite));
  const { revision } = await own.save('Before');
  await passSeat(first, second, 'second');
  const rejoined = new Promise((resolve) => own.on('rejoined', resolve));
  const { undo } = await owner.rollback(id, revision);
  await rejoined;
  const last = await passSeat(second, third, 'third');
  expect(last.character).toBe('p2');

  await owner.rollback(id, undo);
  await expect.poll(() => last.closedBy?.code ?? last.mine.secret).toMatch(/removed|forbidden|second/);
  expect(last.mine.secret).toBe('third');
});

test('a seat that was freed before an export is not freed again in the copy', async () => {
  const { owner, friend, id } = await friends('lounge');
  await owner.session.request('free', 'p2');
  await expect.poll(() => friend.listWorlds()).toEqual([]);
  await kept(friend.join(id, (await owner.getWorld(id)).invite));
  const importer = await guest(server.url, 'Importer', { adminToken: ADMIN_TOKEN });
  const copy = await importer.importWorld((await owner.exportWorld(id)).bytes);
  const session = await kept(importer.join(copy.id, { character: 'p2' }));
  expect([session.character, await session.request('say')]).toEqual(['p2', 1]);
  expect((await importer.getWorld(copy.id)).ownerId).toBe(importer.playerId);
});

describe('a spectator', () => {
  test('sees the public view, takes no seat and can send nothing', async () => {
    const player = await arrive(ownTable());
    const id = player.session.worldId;
    const watcher = await kept(new TidekeepClient({ url: server.url }).watch(id));
    expect([watcher.character, watcher.view.guests.size]).toEqual([undefined, 1]);
    await expect.poll(() => player.session.status.spectators).toBe(1);
    watcher.send('end');
    for (const attempt of [watcher.request('say'), watcher.pause(), watcher.save()].map(codeOf))
      expect(await attempt).toBe('forbidden');
    expect(await player.session.request('say')).toBe(1);
    await expect.poll(() => watcher.view.said).toBe(1);
    expect((await player.getWorld(id)).members).toHaveLength(1);
    watcher.leave();
    await expect.poll(() => player.session.status.spectators).toBeUndefined();
  });

  test('is let in only as the game says', async () => {
    const outsider = await guest(server.url);
    const { owner, friend, id } = await friends('lounge');
    expect(await codeOf(outsider.watch(id))).toBe('forbidden');
    expect(await codeOf(outsider.watch(id, { tick: 0 }))).toBe('forbidden');
    const watcher = await kept(friend.watch(id));
    expect(await friend.session.request('say')).toBe(1);
    await owner.removeMember(id, friend.playerId);
    await expect.poll(() => watcher.closedBy?.code).toBe('removed');
    expect(await codeOf(kept(outsider.watch((await friends('lenient')).id)))).toBe('allowed');
  });

  test('is refused past the limit, which keeps no player out', async () => {
    const options = ownTable();
    const { worldId } = (await arrive(options)).session;
    const admin = { adminToken: ADMIN_TOKEN };
    const crowd = await Promise.all([1, 2, 3, 4].map(() => guest(server.url, 'Fan', admin)));
    for (let count = 0; count < limits.spectatorsPerWorld; count++)
      await crowd[count % 4].reserveSpectatorSeat(worldId);
    await expect(crowd[0].watch(worldId)).rejects.toThrow('already has 100 spectators');
    expect((await arrive(options)).session.worldId).toBe(worldId);
  });
});

test('an event for one character reaches no other, and no spectator', async () => {
  const options = ownTable();
  const [first, second] = [await arrive(options), await arrive(options)];
  const watcher = await kept(second.watch(first.session.worldId));
  const heard = [first.session, second.session, watcher].map(heardBy);
  first.session.send('whisper', { to: 'p2', text: 'psst' });
  first.session.send('say');
  await expect.poll(() => heard).toEqual([['said'], ['psst', 'said'], ['said']]);
});

describe('what only one character sees', () => {
  test('reaches no other by socket or route', async () => {
    const options = ownTable();
    const [keeper, rival] = [await arrive(options), await arrive(options)];
    const id = keeper.session.worldId;
    const received = [];
    const record = (session) => {
      const { events } = session.room.connection;
      const deliver = events.onmessage;
      events.onmessage = (message) => {
        received.push(Buffer.from(message.data).toString('latin1'));
        deliver(message);
      };
      return session;
    };
    const watcher = record(await kept(rival.watch(id)));
    record(rival.session);
    await keeper.session.request('keep', 'the-ace-of-spades');
    await keeper.session.request('say');
    await expect.poll(() => [watcher.view.said, rival.session.view.said]).toEqual([1, 1]);
    expect(keeper.session.mine.secret).toBe('the-ace-of-spades');
    const late = await kept(rival.watch(id));
    expect([late.mine, watcher.mine, rival.session.mine.secret]).toEqual([undefined, undefined, '']);
    const answers = [
      rival.listWorlds(),
      rival.history(id),
      rival.invitation(id),
      rival.listOpenWorlds({ game: 'lounge' }),
    ];
    expect(received.join()).toContain('said');
    expect(JSON.stringify([received, await Promise.all(answers)])).not.toContain('the-ace');
  });

  test("cannot be read by an owner who takes over a rival's character", async () => {
    const { owner, friend, id } = await friends('lounge');
    await friend.session.request('keep', 'the-ace-of-spades');
    await expect(owner.handOver(id, friend.playerId)).rejects.toThrow("hand over another player's character");
    await owner.removeMember(id, friend.playerId);
    const { invite } = await owner.getWorld(id);
    await kept((await guest(server.url)).join(id, invite));
    const accomplice = await guest(server.url);
    expect(await codeOf(accomplice.join(id, { invite, character: 'p2' }))).toBe('conflict');
    expect(await codeOf(accomplice.join(id, invite))).toBe('world_full');
    expect(await codeOf(owner.handOver(id, owner.playerId))).toBe('allowed');
  });
});
