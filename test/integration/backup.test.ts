import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { checkBackup, writeBackup } from '../../server/storage/backup.ts';
import { encodeFrames } from '../../server/storage/backup-file.ts';
import { restoreBackup } from '../../server/storage/restore.ts';
import { findWorld, restoreWorld } from '../../server/storage/restore-world.ts';
import { enter, serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { launch, scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { CLI, EVERY_STORE, emptyStore, guest, tidekeep } from '../support/serve.ts';
import {
  openForTest,
  ownedWorld,
  ownerOf,
  playerRecord,
  revision,
  tickWrite,
  worldContents,
} from '../support/stored-worlds.ts';
import { contentsOf } from '../support/tamper.ts';

async function scratchFile() {
  const path = join(scratchFolder(), 'backup');
  const file = await open(path, 'w+');
  onTestFinished(() => file.close());
  return Object.assign(file, { path });
}

async function smallBackup() {
  const folder = scratchFolder();
  const store = await openForTest(folder);
  await ownedWorld(store, 'w');
  await store.commit([tickWrite('w', 0)]);
  await store.putPlayer(playerRecord('ann'));
  const file = await scratchFile();
  await writeBackup(store, file);
  return { folder, store, file, bytes: readFileSync(file.path) };
}

const failsWith = (pattern) => ({ status: 1, stdout: '', stderr: expect.stringMatching(pattern) });

test.each([
  ['lmdb', 'redis'],
  ['redis', 'postgres'],
  ['postgres', 'lmdb'],
])('a backup taken during play on %s goes on from %s, with old tokens and links', async (from, to) => {
  const source = await serveLedger({ store: await emptyStore(from) });
  const { owner, world, session } = await startPlaying(source.url);
  await session.request('buy', 'saved');
  await session.save('Named');
  await session.request('buy', 'only in the journal');
  const folder = scratchFolder();
  const path = join(folder, 'backup');
  const made = await tidekeep('backup', path, '--store', source.store);
  expect(made).toEqual({ status: 0, stdout: `Backed up 1 world and 1 player to ${path}\n`, stderr: '' });
  expect([readdirSync(folder), statSync(path).mode & 0o777]).toEqual([['backup'], 0o600]);
  await ticksPass(session);

  const store = await emptyStore(to);
  expect((await tidekeep('restore', path, '--store', store)).stdout).toBe('Restored 1 world and 1 player\n');
  const { url } = await serveLedger({ store });
  const returned = new TidekeepClient({ url, token: owner.token });
  expect((await returned.listWorlds()).map(({ id }) => id)).toEqual([world.id]);
  expect((await returned.history(world.id)).map(({ name }) => name)).toContain('Named');
  const resumed = await enter(returned, { id: world.id });
  expect(resumed.character).toBe(session.character);
  expect(await resumed.request('receipts')).toEqual(['saved', 'only in the journal']);
  await ticksPass(await enter(await guest(url), world));
});

test.each(EVERY_STORE)(
  'a world that is saved and pruned, or deleted, as it is copied from %s is whole or absent',
  async (kind) => {
    const store = await openForTest(await emptyStore(kind));
    await Promise.all([ownedWorld(store, 'w'), ownedWorld(store, 'gone')]);
    const readJournal = store.readJournal.bind(store);
    let saves = 0;
    store.readJournal = async (id, after) => {
      if (id === 'gone') await store.deleteWorld(id);
      else if (saves < 3) {
        await store.commit([tickWrite(id, saves++)]);
        await store.putRevision(id, 'fence-one', revision(saves + 1, saves));
        await store.prune(id, { revisions: [saves], journalTo: saves });
      }
      return readJournal(id, after);
    };
    const file = await scratchFile();
    expect(await writeBackup(store, file)).toEqual({ worlds: 1, players: 0 });
    const copy = await openForTest(scratchFolder());
    await restoreBackup(copy, file);
    expect(await copy.listRevisions('w')).toEqual([revision(4, 3).info]);
    expect(await copy.readRevision('w', 4)).toEqual(revision(4, 3).bytes);
    expect(await copy.readJournal('w', 0)).toEqual({ trimmedTo: 3, position: 3, chunks: [] });
  },
);

test('a cut at any byte, and a flipped bit in any byte, is found', async () => {
  const { file, bytes } = await smallBackup();
  const verdictOn = (content) => {
    writeFileSync(file.path, content);
    return checkBackup(file).catch((error) => error.code);
  };
  const magicBytes = bytes.indexOf('\x1a\n') + 2;
  for (let at = 0; at < bytes.length; at++) {
    expect(await verdictOn(bytes.subarray(0, at))).toBe(at === 0 ? 'save_empty' : 'save_cut');
    const flipped = bytes.with(at, bytes[at] ^ (1 << (at % 8)));
    expect(await verdictOn(flipped)).toBe(at < magicBytes ? 'save_foreign' : 'save_damaged');
  }
  expect(await verdictOn(Buffer.concat([bytes, bytes]))).toBe('save_damaged');
  expect(await verdictOn(bytes)).toEqual({ worlds: 1, players: 1 });
});

test('a bad backup is refused by name, before the store is even made', async () => {
  const { file, bytes } = await smallBackup();
  const headless = { world: { ...worldContents('w'), revisions: [] } };
  const store = join(scratchFolder(), 'new');
  for (const [content, cause] of [
    [bytes.subarray(0, -1), /is cut short/],
    ['{"worlds":[]}', /not a Tidekeep backup/],
    [await buffer(encodeFrames([{ version: 4 }])), /version 4, and this release reads up to version 3/],
    [
      await buffer(encodeFrames([{ version: 1 }, { players: [playerRecord('ann')] }, headless])),
      /is damaged/,
    ],
  ]) {
    writeFileSync(file.path, content);
    expect(await tidekeep('restore', file.path, '--store', store)).toEqual(failsWith(cause));
  }
  expect(existsSync(store)).toBe(false);
});

test('neither command replaces anything unasked, nor takes a mistyped folder for a store', async () => {
  const { folder, store, file, bytes } = await smallBackup();
  await store.deleteWorld('w');
  expect(await tidekeep('restore', file.path, '--store', folder)).toEqual(failsWith(/not empty/));
  expect(await store.listWorldIds()).toEqual([]);
  expect(await tidekeep('backup', file.path, '--store', folder)).toEqual(failsWith(/Add --force/));
  expect(await tidekeep('backup', file.path, '--force', '--store', `${folder}x`)).toEqual(
    failsWith(/no store/),
  );
  expect(readFileSync(file.path)).toEqual(bytes);
  await tidekeep('backup', file.path, '--force', '--store', folder);
  expect((await tidekeep('restore', file.path, '--dry-run')).stdout).toContain('0 worlds and 1 player');
});

/** A tagged world whose history and journal each take several batches, and a backup of it. */
async function largeBackup() {
  const filler = (fill) => Buffer.alloc(700_000, fill);
  const contents = {
    record: { ...worldContents('w').record, tags: ['a tag'] },
    revisions: [1, 2, 3, 4, 5].map((n) =>
      revision(n, 2 * n, { bytes: filler(n), kind: n < 3 ? 'kept' : 'named' }),
    ),
    journal: { trimmedTo: 2, position: 12, chunks: [3, 5, 6, 9].map((to) => ({ to, bytes: filler(to) })) },
  };
  const source = await openForTest(scratchFolder());
  await source.createWorld(contents);
  await source.putPlayer(playerRecord('ann'));
  const file = await scratchFile();
  await writeBackup(source, file);
  return { contents, file };
}

test.each(EVERY_STORE)(
  'a large world reaches %s in pieces, and a restore that stops at any of them is refused until it is run again',
  async (kind) => {
    const { contents, file } = await largeBackup();
    const store = await openForTest(await emptyStore(kind));
    let writesLeft;
    for (const method of ['createWorld', 'commit', 'putRevision', 'putPlayer']) {
      const write = store[method].bind(store);
      store[method] = (...args) => (writesLeft-- > 0 ? write(...args) : Promise.reject(new Error('stopped')));
    }
    let stops = 0;
    for (writesLeft = 0; await restoreBackup(store, file).catch((error) => error); writesLeft = ++stops) {
      await expect(store.enlist({ id: 'one' })).rejects.toThrow('has not finished');
      expect(stops).toBeLessThan(20);
    }
    expect(stops).toBeGreaterThan(5);
    await store.enlist({ id: 'one' });
    expect(isDeepStrictEqual(await contentsOf(store, 'w'), contents)).toBe(true);
    expect([await store.listWorldIds({ tag: 'a tag' }), await store.listPlayerIds()]).toEqual([
      ['w'],
      ['ann'],
    ]);
  },
);

test('a restore that is killed is refused by every command, and only its own backup finishes it', async () => {
  const { file } = await largeBackup();
  const redis = await startRedis();
  const link = await startLink(redis.port);
  link.delay(100);
  const restore = launch(process.execPath, [
    CLI,
    'restore',
    file.path,
    '--store',
    `redis://127.0.0.1:${link.port}`,
  ]);
  const store = await openForTest(redis.url);
  await expect.poll(() => store.listWorldIds()).toEqual(['w']);
  await restore.stop('SIGKILL');
  link.cut();
  const run = (...args) => tidekeep(...args, '--store', redis.url);
  for (const command of [['serve', '--port', '0'], ['verify'], ['backup', `${file.path}.2`]])
    expect(await run(...command)).toEqual(failsWith(/has not finished.*"tidekeep restore" again/));
  await expect(restoreBackup(store, (await smallBackup()).file)).rejects.toThrow(
    'holds part of the backup of',
  );
  expect((await run('restore', file.path)).stdout).toBe('Restored 1 world and 1 player\n');
  await store.enlist({ id: 'one' });
});

test('one world comes back into a store that is served, and nothing else there changes', async () => {
  const server = await serveLedger({ store: await emptyStore('postgres') });
  const run = (...args) => tidekeep(...args, '--store', server.store);
  const [lost, other] = [await startPlaying(server.url), await startPlaying(server.url)];
  await lost.session.request('buy', 'before');
  const { path } = await scratchFile();
  await run('backup', path);
  await Promise.all([lost, other].map(({ session }) => session.request('buy', 'after')));

  const restore = (...args) => run('restore', path, '--world', ...args);
  expect(await restore('nope')).toEqual(failsWith(/The backup has no world nope/));
  expect(await restore(lost.world.id)).toEqual(failsWith(/already. Add --force/));
  expect((await restore(lost.world.id, '--force')).stdout).toBe('Restored 1 world and 0 players\n');
  expect(await (await enter(lost.owner, lost.world)).request('receipts')).toEqual(['before']);
  expect(await other.session.request('receipts')).toEqual(['after']);
});

test('one world is parked until all of it is restored, though servers take it meanwhile', async () => {
  const { contents, file } = await largeBackup();
  const store = await openForTest(scratchFolder());
  const found = await findWorld(file, 'w');
  const putRevision = store.putRevision.bind(store);
  store.putRevision = () => Promise.reject(new Error('stopped'));
  await expect(restoreWorld(store, file, found)).rejects.toThrow('Run it again');
  expect((await store.getWorld('w')).record.parked).toContain('being restored');
  let tries = 0;
  store.putRevision = async (...args) => {
    if (tries++ % 2 === 0) await store.acquire('w', ownerOf('server'));
    return putRevision(...args);
  };
  await restoreWorld(store, file, found);
  expect(isDeepStrictEqual(await contentsOf(store, 'w'), contents)).toBe(true);
});

test('one world brings its alarm and missing players, and its effects only to another store', async () => {
  const [source, other] = [await openForTest(scratchFolder()), await openForTest(scratchFolder())];
  const wakeUp = { kind: 'wake', id: 'w', dueAt: 5, data: '0' };
  const effect = (worldId) => ({
    kind: 'effect',
    id: `of-${worldId}`,
    dueAt: 1,
    data: JSON.stringify({ worldId }),
  });
  await source.enlist({ id: 'one' });
  await source.createWorld({
    ...worldContents('w', ['ann', 'bob']),
    tasks: [wakeUp, effect('w'), effect('x')],
  });
  for (const id of ['ann', 'bob', 'cy']) await source.putPlayer(playerRecord(id));
  const file = await scratchFile();
  await writeBackup(source, file);
  const found = await findWorld(file, 'w');

  await other.putPlayer({ ...playerRecord('ann'), tokenHash: 'newer' });
  expect(await restoreWorld(other, file, found)).toBe(1);
  expect([await other.listPlayerIds(), (await other.getPlayer('ann')).tokenHash]).toEqual([
    ['ann', 'bob'],
    'newer',
  ]);
  expect([await other.readTasks('wake'), await other.readTasks('effect')]).toEqual([[wakeUp], [effect('w')]]);

  await source.changeTasks([{ kind: 'effect', id: 'of-w' }]);
  await restoreWorld(source, file, found, true);
  expect([await source.readTasks('wake'), await source.readTasks('effect')]).toEqual([
    [wakeUp],
    [effect('x')],
  ]);
});
