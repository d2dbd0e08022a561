import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { quotaAddress } from '../../server/http/addresses.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { useServer } from '../support/in-process.ts';
import { enter, next, ticksPass, unloaded } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest, tidekeep } from '../support/serve.ts';

const here = useServer({ trustProxy: true, maxStoreMb: 100 });

/** Until the test ends, every request seems to have been forwarded for what `address` returns. */
function callFrom(address) {
  const send = fetch;
  vi.stubGlobal('fetch', (url, options) =>
    send(url, { ...options, headers: { ...options.headers, 'X-Forwarded-For': address() } }),
  );
  onTestFinished(() => void vi.unstubAllGlobals());
}

test.each([
  ['192.0.2.7', ['::ffff:192.0.2.7', '::ffff:c000:207', '192.0.2.7:4711']],
  ['2001:db8:0:1::/64', ['2001:db8:0:1::1', '2001:DB8::1:a:b:c:d', '[2001:db8:0:1::2]:4711']],
  ['fe80:0:0:0::/64', ['fe80::1%eth0']],
  ['unknown', [undefined, '', 'one', 'another']],
])('%s is one address, however it is written', (counted, forms) => {
  expect(forms.map(quotaAddress)).toEqual(forms.map(() => counted));
});

describe('behind the proxy', () => {
  test('a large world uses up the loads, saves and exports of its /64 sooner, whoever asks, and no other', async () => {
    let [network, host] = [1, 0];
    callFrom(() => `2001:db8:0:${network}::${(++host).toString(16)}`);
    const [owner, friend] = [await guest(here.url), await guest(here.url)];
    const large = { game: 'ledger', options: { notes: 450, noteLength: 1000 } };
    const [world, other] = [await owner.createWorld(large), await owner.createWorld(large)];
    await enter(owner, world);
    const session = await enter(friend, world);
    const refused = { code: 'rate_limited' };
    // It counts as 14, so a minute's 240 are its load and 16 more.
    for (let count = 0; count < 8; count++) await Promise.all([session.save(), owner.exportWorld(world.id)]);
    await expect(session.save()).rejects.toMatchObject(refused);
    await expect(owner.exportWorld(world.id)).rejects.toMatchObject(refused);
    await expect(owner.rollback(world.id, 1)).rejects.toMatchObject(refused);
    await expect(owner.reserveSeat(other.id)).rejects.toMatchObject(refused);
    await ticksPass(await enter(friend, world));
    network = 2;
    await owner.exportWorld(world.id);
  });

  test('eight friends on one address can each do everything at once', async () => {
    callFrom(() => '192.0.2.8');
    const friends = await Promise.all(Array.from({ length: 8 }, (_, n) => guest(here.url, `Friend ${n}`)));
    const evening = async (friend) => {
      const world = await friend.createWorld({ game: 'ledger' });
      const session = await enter(friend, world);
      for (let round = 0; round < 3; round++) {
        await session.save();
        await session.save(`Round ${round}`);
        await friend.importWorld((await friend.exportWorld(world.id)).bytes);
        await Promise.all([next(session, 'rejoined'), friend.rollback(world.id, 1)]);
      }
      return friend.listWorlds();
    };
    for (const worlds of await Promise.all(friends.map(evening))) expect(worlds).toHaveLength(4);
  });
});

describe('a store does not fill up', () => {
  test('at twice its limit it takes no guest or named save and histories hold their size, but play is saved', async () => {
    const owner = await guest(here.url, 'Ada', { adminToken: ADMIN_TOKEN });
    const world = await owner.createWorld({ game: 'ledger' });
    const session = await enter(owner, world);
    const named = await session.save('Kept');
    for (const _ of [1, 2]) await session.save();
    const usage = vi.spyOn(here.store, 'usage').mockResolvedValue({ usedBytes: 200 * 2 ** 20 });
    onTestFinished(() => usage.mockRestore());
    await expect(guest(here.url)).rejects.toMatchObject({ code: 'store_full' });
    await expect(session.save('One more')).rejects.toMatchObject({ code: 'store_full' });
    const saves = [];
    while (saves.length < limits.manualSavesPerWorld) saves.unshift((await session.save()).revision);
    const history = (await owner.history(world.id)).map(({ revision }) => revision);
    expect(history).toEqual([...saves.slice(0, 2), named.revision, 1]);
    session.leave();
    await unloaded(here.store, world);
    await ticksPass(await enter(owner, world));
  });

  test('pruning deletes old guests who are in no world, and no others', async () => {
    const [idle, member, recent] = await Promise.all([1, 2, 3].map(() => guest(here.url)));
    await member.createWorld({ game: 'ledger' });
    for (const { playerId } of [idle, member])
      await here.store.putPlayer({ ...(await here.store.getPlayer(playerId)), createdAt: 0 });
    const { stderr } = await tidekeep('worlds', 'prune', '--idle-days', '30', '--store', here.folder);
    expect(stderr).toMatch(/no world: 1\n/);
    await expect(idle.me()).rejects.toMatchObject({ code: 'unauthorized' });
    await Promise.all([member.me(), recent.me()]);
  });
});
