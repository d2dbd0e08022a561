import {
  copyFileSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { open } from 'lmdb';
import { expect, test } from 'vitest';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { launch, scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { CLI, tidekeep } from '../support/serve.ts';
import { openForTest, playerRecord, revision, worldContents } from '../support/stored-worlds.ts';

const PAGE_BYTES = 4096;

async function stoppedFolder() {
  const folder = scratchFolder();
  const store = await openStore(folder);
  await store.enlist({ id: 'one' });
  const revisions = [revision(1, 0, { bytes: Buffer.alloc(9000, 1) })];
  await Promise.all(
    Array.from({ length: 20 }, (_, i) => store.createWorld({ ...worldContents(`w${i}`), revisions })),
  );
  await store.acquire('w0', { processId: 'one', fence: 'fence-one' });
  await store.close();
  return { folder, file: join(folder, 'worlds.mdb') };
}

/** Resolves to the number of worlds, once it has read all of each. */
async function readAll(folder) {
  const store = await openStore(folder);
  try {
    const ids = await store.listWorldIds();
    for (const id of ids) await Promise.allSettled([store.getWorld(id), store.readRevision(id, 1)]);
    return ids.length;
  } finally {
    await store.close();
  }
}

async function anotherProgramsDatabase(file) {
  rmSync(file);
  const database = open(file, { overlappingSync: false });
  await database.put('theirs', 1);
  await database.close();
}

test.each([
  ['is missing', (file) => rmSync(file)],
  ['is empty', (file) => truncateSync(file, 0)],
  ['is cut short', (file) => truncateSync(file, 100)],
  ['is overwritten', (file) => writeFileSync(file, 'text\n'.repeat(9000))],
  ["is overwritten, or is another program's", anotherProgramsDatabase],
])('a database that %s is refused by name, and left as it is', async (fault, harm) => {
  const { folder, file } = await stoppedFolder();
  await harm(file);
  const size = () => statSync(file, { throwIfNoEntry: false })?.size;
  const before = size();
  await expect(readAll(folder)).rejects.toThrow(`The database ${file} ${fault}`);
  expect(size()).toBe(before);
});

test('a cut at any page, and any page zeroed, is refused by name or loses no world', async () => {
  const { folder, file } = await stoppedFolder();
  const sound = readFileSync(file);
  const usedBytes = sound.findLastIndex((byte) => byte !== 0);
  const outcomes = new Set();
  for (let at = 0; at < usedBytes; at += PAGE_BYTES) {
    for (const bytes of [sound.subarray(0, at), Buffer.from(sound).fill(0, at, at + PAGE_BYTES)]) {
      writeFileSync(file, bytes);
      outcomes.add(await readAll(folder).catch(({ message }) => message.includes(file) && 'refused'));
    }
  }
  expect(outcomes).toEqual(new Set(['refused', 20]));
});

test('commands and serve refuse a database that is cut short', async () => {
  const { folder, file } = await stoppedFolder();
  truncateSync(file, 3 * PAGE_BYTES);
  for (const command of [['serve', '--port', '0'], ['verify']]) {
    expect(await tidekeep(...command, '--store', folder)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`${file} is cut short`),
    });
  }
});

test.each([rmSync, truncateSync])('an open store takes no write after its file is lost %#', async (harm) => {
  const { folder, file } = await stoppedFolder();
  const store = await openForTest(folder);
  await store.putPlayer(playerRecord('ann'));
  harm(file);
  await expect(store.putPlayer(playerRecord('bob'))).rejects.toThrow(file);
  await expect(store.listWorldIds()).rejects.toThrow(file);
});

test('a first start that was killed at any step starts the next time', async () => {
  const model = scratchFolder();
  await (await openStore(model)).close();
  const copy = (name) => (folder) => copyFileSync(join(model, name), join(folder, name));
  const steps = [
    (folder) => mkdirSync(join(folder, '.new-left')),
    (folder) => writeFileSync(join(folder, 'worlds.mdb'), ''),
    copy('worlds.mdb'),
    copy('layout-version'),
    async (folder) => {
      const database = open(join(folder, 'worlds.mdb'), { overlappingSync: false, useVersions: true });
      database.openDB({ name: 'worlds', useVersions: false });
      await database.close();
    },
  ];
  for (let done = 1; done <= steps.length; done++) {
    const folder = scratchFolder();
    for (const step of steps.slice(0, done)) await step(folder);
    const store = await openForTest(folder);
    await store.enlist({ id: 'one' });
    expect(await store.createWorld(worldContents('w'))).toBe(true);
  }
});

test('the backup of an emptied Redis does not replace a good one, also once new players have come', async () => {
  const { url } = await startRedis();
  const path = join(scratchFolder(), 'nightly');
  const backUp = () => tidekeep('backup', path, '--force', '--store', url);
  const store = await openForTest(url);
  await store.enlist({ id: 'one' });
  await store.createWorld(worldContents('yesterday'));
  await backUp();
  // Worlds that are deleted on purpose are no loss.
  await store.deleteWorld('yesterday');
  await store.createWorld(worldContents('today'));
  expect((await backUp()).status).toBe(0);
  const good = readFileSync(path);

  const operator = new Redis(url);
  await operator.flushall().finally(() => operator.disconnect());
  expect(await backUp()).toMatchObject({ status: 1, stderr: expect.stringContaining('There is no store') });
  await store.enlist({ id: 'two' });
  await store.putPlayer(playerRecord('newcomer'));
  expect(await backUp()).toEqual({
    status: 1,
    stdout: `Backed up 0 worlds and 1 player to ${path}.new\n`,
    stderr: expect.stringContaining(`${path} was not replaced`),
  });
  expect(readFileSync(path)).toEqual(good);
});

/** Runs a command that sees the folder on a read-only mount. */
async function onReadOnlyDisk(folder, ...args) {
  const script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"';
  const command = [process.execPath, CLI, ...args, '--store', folder];
  const program = launch('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, folder, ...command]);
  return { status: await program.exited, stdout: program.stdout, stderr: program.stderr };
}

test('a read-only disk can be backed up, and says why it cannot be changed', async () => {
  const { folder } = await stoppedFolder();
  expect(await onReadOnlyDisk(folder, 'backup', join(scratchFolder(), 'backup'))).toEqual({
    status: 0,
    stdout: expect.stringContaining('20 worlds'),
    stderr: '',
  });
  expect(await onReadOnlyDisk(folder, 'worlds', 'delete', 'w1')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('is read-only'),
  });
});
