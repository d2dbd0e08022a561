import { readFileSync, writeFileSync } from 'node:fs';
import { open as openFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { open } from 'lmdb';
import { describe, expect, test } from 'vitest';
import { writeBackup } from '../../server/storage/backup.ts';
import { restoreBackup } from '../../server/storage/restore.ts';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { runSql } from '../support/postgres.ts';
import { scratchFolder } from '../support/processes.ts';
import { EVERY_STORE, emptyStore, tidekeep } from '../support/serve.ts';
import {
  chunkBytes,
  openForTest,
  ownedWorld,
  ownerOf,
  playerRecord,
  revision,
  tickWrite,
  worldContents,
} from '../support/stored-worlds.ts';
import { contentsOf } from '../support/tamper.ts';

const damaged = (name) => ({ code: 'save_damaged', message: expect.stringContaining(`${name} is damaged`) });

/** Holds the worlds `bad` (the first, so in LMDB's slot 1) and `good`, and the players `ann` and `bob`. */
async function filledStore(kind) {
  const location = await emptyStore(kind);
  const store = await openStore(location);
  for (const id of ['bad', 'good']) {
    await store.createWorld({
      ...worldContents(id),
      revisions: [revision(1, 0), revision(2, 0)],
      journal: { trimmedTo: 0, position: 1, chunks: [{ to: 1, bytes: chunkBytes(1) }] },
    });
    await store.acquire(id, ownerOf('one'));
  }
  for (const id of ['ann', 'bob']) await store.putPlayer(playerRecord(id));
  await store.close();
  return location;
}

async function inLmdb(folder, change) {
  const root = open(join(folder, 'worlds.mdb'), {
    encoding: 'binary',
    useVersions: true,
    overlappingSync: false,
  });
  await change(root.openDB({ name: 'worlds', encoding: 'binary', useVersions: false }), root);
  await root.close();
}

const zeroed = (bytes) => Buffer.from(bytes).fill(0, 0, Math.min(16, bytes.length));
const zeroKey = (key) => (folder) => inLmdb(folder, (data) => data.put(key, zeroed(data.get(key))));
const inRedis =
  (...command) =>
  (url) => {
    const operator = new Redis(url);
    return operator.call(...command).finally(() => operator.disconnect());
  };

const inPostgres = (text) => (url) => runSql(url, text);

const HARMS = {
  lmdb: {
    record: zeroKey([1, 'record']),
    'newest info': zeroKey([1, 'revision', 2]),
    'older info': zeroKey([1, 'revision', 1]),
    journal: zeroKey([1, 'segment', 1]),
    player: zeroKey(['player', 'bob']),
    row: zeroKey([1, 'row']),
    slot: zeroKey(['world', 'bad']),
    "slot, which is now another's": (folder) =>
      inLmdb(folder, (data) => data.put(['world', 'bad'], Buffer.from('2'))),
  },
  redis: {
    record: inRedis('hset', 'tk:w:bad', 'record', '{"id":"bad"}'),
    'newest info': inRedis('hdel', 'tk:i:bad', '2'),
    'older info': inRedis('hset', 'tk:i:bad', '1', 'null'),
    journal: inRedis('set', 'tk:j:bad', 'text'),
    player: inRedis('hset', 'tk:players', 'bob', '{'),
    position: inRedis('hset', 'tk:ends', 'bad', 'x'),
    'key, which is gone': inRedis('del', 'tk:w:bad'),
  },
  postgres: {
    record: inPostgres(`update tidekeep.records set value = '{"id":"bad"}' where id = 'bad'`),
    'newest info': inPostgres(`delete from tidekeep.revisions where world = 'bad' and revision = 2`),
    'older info': inPostgres(
      `update tidekeep.revisions set info = 'null' where world = 'bad' and revision = 1`,
    ),
    journal: inPostgres(`update tidekeep.chunks set ends_at = 2 where world = 'bad'`),
    player: inPostgres(`update tidekeep.players set value = '{' where id = 'bob'`),
  },
};

async function copyOf(store) {
  const reported = [];
  const file = await openFile(join(scratchFolder(), 'backup'), 'w+');
  const copy = await openForTest(scratchFolder());
  await writeBackup(store, file, (error) => reported.push(error));
  await restoreBackup(copy, file).finally(() => file.close());
  return { copy, reported };
}

describe.each(EVERY_STORE)('on %s', (kind) => {
  async function harmed(...parts) {
    const location = await filledStore(kind);
    for (const part of parts) await HARMS[kind][part](location);
    return { location, store: await openForTest(location) };
  }

  test.each(Object.keys(HARMS[kind]).filter((part) => !['player', 'older info'].includes(part)))(
    'a world with a damaged %s is named, stops no other, and can be deleted but not overwritten',
    async (part) => {
      const { store } = await harmed(part);
      const { copy, reported } = await copyOf(store);
      expect(reported).toMatchObject([damaged('World bad')]);
      expect(await copy.listWorldIds()).toEqual(['good']);
      expect(await contentsOf(copy, 'good')).toEqual(await contentsOf(store, 'good'));
      expect(await store.createWorld(worldContents('bad'))).toBe(false);
      expect((await store.commit([tickWrite('good', 1), tickWrite('bad', 1)]))[0]).toBe('stored');
      expect(await store.deleteWorld('bad')).toBe(true);
      expect([await store.listWorldIds(), (await store.getWorld('good')).position]).toEqual([['good'], 2]);
    },
  );

  test('a damaged record is not updated, and its world leaves the index when it is deleted', async () => {
    const { store } = await harmed('record');
    await expect(store.updateWorld('bad', (record) => ({ ...record }))).rejects.toMatchObject(
      damaged('World bad'),
    );
    await store.deleteWorld('bad');
    expect(await store.listWorldIds('ann')).toEqual(['good']);
  });

  test("a damaged player, or an older revision's info, costs nothing else", async () => {
    const { store } = await harmed('player', 'older info');
    const { copy, reported } = await copyOf(store);
    expect(reported).toMatchObject([damaged('World bad'), damaged('Player bob')]);
    expect([await copy.listPlayerIds(), await copy.listRevisions('bad')]).toEqual([
      ['ann'],
      [revision(2, 0).info],
    ]);
    expect(await store.putRevision('bad', 'fence-one', revision(1, 1))).toBe('duplicate');
    expect(await store.putRevision('bad', 'fence-one', revision(3, 1))).toBe('stored');
  });
});

test('commands name what is damaged, go on for the rest, and exit with 1 until it is deleted', async () => {
  const folder = await filledStore('lmdb');
  const run = (...args) => tidekeep(...args, '--store', folder);
  const path = join(scratchFolder(), 'nightly');
  await run('backup', path);
  const good = readFileSync(path);
  await HARMS.lmdb.record(folder);
  await HARMS.lmdb.player(folder);
  await zeroKey([2, 'revision', 1])(folder);
  const failsNaming = (stdout, stderr) => ({
    status: 1,
    stdout: expect.stringMatching(stdout),
    stderr: expect.stringMatching(stderr),
  });
  expect(await run('verify')).toEqual(
    failsNaming(/World bad is damaged.*\ngood .*info of revision 1/, /Player bob/),
  );
  expect(await run('worlds', 'list')).toEqual(failsNaming(/good/, /World bad/));
  expect(await run('backup', path, '--force')).toEqual(
    failsNaming(/1 world and 1 player to .*\.new/, /World bad/),
  );
  expect(readFileSync(path)).toEqual(good);
  const saved = join(scratchFolder(), 'saved.tide');
  await run('worlds', 'export', 'bad', saved, '--revision', '2');
  expect(readFileSync(saved)).toEqual(chunkBytes(2));
  expect((await run('worlds', 'delete-revision', 'good', '1')).status).toBe(0);
  expect(await run('worlds', 'prune', '--idle-days', '1')).toEqual(
    failsNaming(/good/, /World bad.*Player bob/s),
  );
  expect((await run('worlds', 'delete', 'bad')).status).toBe(0);
  expect((await run('players', 'delete', 'bob')).status).toBe(0);
  expect((await run('verify')).status).toBe(0);
});

test("LMDB's damaged leases and slot counter stop nothing", async () => {
  const folder = await filledStore('lmdb');
  await inLmdb(folder, (data) => data.put(['all', 'leases'], Buffer.from('[1')));
  await zeroKey(['last', 'slot'])(folder);
  const store = await openForTest(folder);
  await store.enlist({ id: 'two' });
  await store.createWorld(worldContents('new'));
  for (const id of ['bad', 'good', 'new']) expect((await store.getWorld(id)).record.id).toBe(id);
});

test("a damaged record of LMDB's shared log fails only the journals that may have needed it", async () => {
  const folder = scratchFolder();
  const first = await openStore(folder);
  for (const id of ['playing', 'saved', 'resting']) await ownedWorld(first, id);
  await first.release('resting', 'fence-one');
  await first.commit([
    { ...tickWrite('playing', 0), bytes: Buffer.from('the chunk') },
    tickWrite('saved', 0),
  ]);
  await first.commit([tickWrite('playing', 1), tickWrite('saved', 1)]);
  await first.putRevision('saved', 'fence-one', revision(2, 2));
  await first.commit([tickWrite('saved', 2)]);
  await first.close();
  const file = readFileSync(join(folder, 'worlds.mdb'));
  for (let at = file.indexOf('the chunk'); at >= 0; at = file.indexOf('the chunk'))
    file.fill(0, at - 14, at + 2);
  writeFileSync(join(folder, 'worlds.mdb'), file);

  const store = await openForTest(folder);
  const expectJournals = async () => {
    await expect(store.readJournal('playing', 0)).rejects.toMatchObject(damaged('World playing'));
    expect(await store.readJournal('saved', 2)).toEqual({
      trimmedTo: 2,
      position: 3,
      chunks: [{ to: 3, bytes: chunkBytes(3) }],
    });
    expect(await store.readJournal('resting', 0)).toEqual({ trimmedTo: 0, position: 0, chunks: [] });
  };
  await expectJournals();
  await store.acquire('resting', ownerOf('one'));
  await ownedWorld(store, 'new');
  // Enough to push the damaged record out of the log.
  for (let at = 0; at < 12; at++) await store.commit([{ ...tickWrite('new', at), bytes: Buffer.alloc(2e6) }]);
  await store.putRevision('new', 'fence-one', revision(2, 12), { revisions: [], journalTo: 12 });
  for (let at = 12; at < 16; at++)
    await store.commit([{ ...tickWrite('new', at), bytes: Buffer.alloc(2e6) }]);
  await expectJournals();
  await store.putRevision('playing', 'fence-one', revision(2, 2, { kind: 'rollback' }));
  expect(await store.readJournal('playing', 2)).toEqual({ trimmedTo: 2, position: 2, chunks: [] });
});
