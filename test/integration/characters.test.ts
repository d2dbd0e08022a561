import { describe, expect, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { useServer } from '../support/in-process.ts';
import { enter } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';

const here = useServer();
const player = (name) => guest(here.url, name, { adminToken: ADMIN_TOKEN });
const characterOf = async (client, world, options = world.invite) =>
  (await enter(client, world, options)).character;
const leave = (client, world) => client.removeMember(world.id, client.playerId);
const choicesFor = async (client, world) => (await client.invitation(world.id, world.invite)).choices;

/** A world of at most four, in which each of these has played. The first owns it. */
async function worldOf(...names) {
  const players = await Promise.all(names.map(player));
  const world = await players[0].createWorld({ game: 'ledger', name: 'Harbour' });
  for (const each of players) await enter(each, world);
  return [world, ...players];
}

describe('the character of a member who has gone', () => {
  test('goes to no newcomer, and waits for their return', async () => {
    const [world, ada, ben, cy] = await worldOf('Ada', 'Ben', 'Cy');
    await leave(cy, world);
    await ada.removeMember(world.id, ben.playerId);
    const now = await ada.getWorld(world.id);
    expect(await characterOf(await player('Ben'), now)).toBe('p4');
    expect([await choicesFor(cy, now), await characterOf(cy, now)]).toEqual([[], 'p3']);
    expect(await characterOf(ben, now)).toBe('p2');
  });

  test('is taken over only by choice, once the world has no new one', async () => {
    const [world, , ben] = await worldOf('Ada', 'Ben', 'Cy', 'Di');
    await leave(ben, world);
    const eve = await player('Eve');
    await expect(enter(eve, world)).rejects.toMatchObject({
      code: 'world_full',
      message: expect.stringContaining('"p2" (Ben)'),
    });
    expect(await choicesFor(eve, world)).toEqual([{ id: 'p2', name: 'Ben', kind: 'vacated' }]);
    for (const character of ['p1', 'p5', 'new'])
      await expect(enter(eve, world, { invite: world.invite, character })).rejects.toMatchObject({
        code: 'conflict',
      });
    expect(await characterOf(eve, world, { invite: world.invite, character: 'p2' })).toBe('p2');
    await expect(enter(ben, world)).rejects.toThrow('it has 4 players');
  });

  test('is also known in a record that version 0.1 wrote', async () => {
    const [world] = await worldOf('Ada', 'Ben');
    await here.store.updateWorld(world.id, ({ vacated, members, ...record }) => ({
      ...record,
      members: members.slice(0, 1),
    }));
    expect(await characterOf(await player('Cy'), world)).toBe('p3');
  });
});

describe('a handover link', () => {
  test('names its character, is refused to another member, and can be shown again', async () => {
    const [world, ada, ben, cy] = await worldOf('Ada', 'Ben', 'Cy');
    const { invite } = await ada.handOver(world.id, ben.playerId);
    const { members } = await ada.getWorld(world.id);
    for (const other of [ada, cy]) {
      const refusal = { code: 'conflict', message: expect.stringContaining('Ben') };
      await expect(other.invitation(world.id, invite)).rejects.toMatchObject(refusal);
      await expect(enter(other, world, invite)).rejects.toMatchObject(refusal);
    }
    expect((await ada.getWorld(world.id)).members).toEqual(members);
    expect(await ada.handOver(world.id, ben.playerId, { reuse: true })).toEqual({ invite });
    expect(JSON.stringify(await here.store.getWorld(world.id))).not.toContain(invite);
    const stranger = new TidekeepClient({ url: here.url });
    expect(await stranger.invitation(world.id, invite)).toMatchObject({
      name: 'Harbour',
      owner: 'Ada',
      handover: 'Ben',
    });

    await ada.handOver(world.id, ben.playerId);
    await expect(stranger.invitation(world.id, invite)).rejects.toMatchObject({ code: 'forbidden' });
  });
});

describe('an imported world of several characters', () => {
  async function importAs(name) {
    const [world, ada] = await worldOf('Ada', 'Ben', 'Cy');
    const importer = await player(name);
    return [await importer.importWorld((await ada.exportWorld(world.id)).bytes), importer];
  }
  const namesFor = async (client, world) =>
    (await choicesFor(client, world)).map(({ name, kind }) => name ?? kind);

  test('lets its importer and each newcomer choose, once', async () => {
    const [world, zed] = await importAs('Zed');
    expect(world.notes).toEqual([expect.stringContaining('You play as Ada, unless you choose')]);
    expect(await namesFor(zed, world)).toEqual(['Ada', 'Ben', 'Cy', 'new']);
    expect(await characterOf(zed, world, { character: 'p3' })).toBe('p3');
    expect(await namesFor(zed, world)).toEqual([]);
    await expect(enter(zed, world, { character: 'p1' })).rejects.toMatchObject({ code: 'conflict' });

    const [yan, xi] = [await player('Yan'), await player('Xi')];
    expect(await namesFor(yan, world)).toEqual(['Ada', 'Ben', 'new']);
    expect(await characterOf(yan, world)).toBe('p4');
    expect(await characterOf(xi, world, { invite: world.invite, character: 'p2' })).toBe('p2');
  });

  test('keeps the character of its importer for them, if they have its name', async () => {
    const [world, ben] = await importAs('Ben');
    expect([world.notes, await namesFor(await player('Yan'), world)]).toEqual([[], ['Ada', 'Cy', 'new']]);
    expect(await characterOf(ben, world)).toBe('p2');
  });

  test('gives a friend who comes first their own, although the importer had it for the time being', async () => {
    const [world, zed] = await importAs('Zed');
    expect(await characterOf(await player('ADA'), world)).toBe('p1');
    expect(await characterOf(zed, world, { character: 'new' })).toBe('p4');
  });
});

test('an automatic rejoin neither puts out a later session nor brings back a member who left', async () => {
  const [world, , ben] = await worldOf('Ada', 'Ben');
  const seat = (session, rejoin) => ben.reserveSeat(world.id, { invite: world.invite, session, rejoin });
  await seat('phone');
  await seat('laptop');
  await expect(seat('phone', true)).rejects.toMatchObject({ code: 'replaced' });
  await seat('laptop', true);
  await leave(ben, world);
  await expect(seat('laptop', true)).rejects.toMatchObject({ code: 'forbidden' });
});
