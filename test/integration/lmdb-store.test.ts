import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { launch, scratchFolder } from '../support/processes.ts';
import { serve, tidekeep } from '../support/serve.ts';
import {
  chunkBytes,
  openForTest,
  ownedWorld,
  ownerOf,
  revision,
  tickWrite,
  worldContents,
} from '../support/stored-worlds.ts';

const WRITER = fileURLToPath(new URL('../support/store-writer.mjs', import.meta.url));
const REFUSED = /Another server is running on/;

/** A folder with the world `w`, and a tool that has it open. */
async function folderWithWorld() {
  const folder = scratchFolder();
  const tool = await openForTest(folder);
  await tool.createWorld(worldContents('w'));
  return { folder, tool };
}

async function startWriter(folder, pace, wrapper = []) {
  const [command, ...args] = [...wrapper, process.execPath, WRITER, folder, pace];
  const writer = launch(command, args);
  await writer.printed(/ready/);
  return writer;
}

const lastStored = (writer) => Number([...writer.stdout.matchAll(/stored (\d+)\n/g)].at(-1)?.[1] ?? 0);

async function storesMore(writer, count = 5) {
  const until = lastStored(writer) + count;
  await expect.poll(() => lastStored(writer)).toBeGreaterThan(until);
}

test('a folder is made for its owner alone, but not for a tool, nor from a mistyped URL', async () => {
  const folder = join(scratchFolder(), 'new.data');
  await expect(openStore(folder, { mustExist: true })).rejects.toThrow(`There is no store in ${folder}`);
  expect(existsSync(folder)).toBe(false);
  const mistyped = [
    '',
    'redis:/:secret@127.0.0.1',
    'reddis://:secret@127.0.0.1',
    'postgres//me:secret@127.0.0.1/game',
    'me:secret@127.0.0.1/game',
    '127.0.0.1:6379',
  ];
  for (const location of mistyped) {
    await expect(openStore(location)).rejects.toThrow(
      /^A store is a folder, such as \.\/data, or a URL that starts with [a-z+:/, ]+$/,
    );
  }
  await Promise.all([openForTest(folder), openForTest(folder)]);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(readdirSync(folder)).toEqual(['layout-version', 'worlds.mdb']);
});

test('a newer layout is refused, naming both versions, and left as it is', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'layout-version'), '2\n');
  await expect(openStore(folder)).rejects.toThrow(/layout version 2, and this release knows version 1/);
  expect(readdirSync(folder)).toEqual(['layout-version']);
});

test('a second server is refused while the first lives, and let in once it is killed', async () => {
  const first = await serve();
  const second = await tidekeep('serve', '--store', first.store, '--port', '0');
  expect(second).toMatchObject({ status: 1, stderr: expect.stringMatching(REFUSED) });
  expect((await fetch(`${first.url}/readyz`)).status).toBe(200);
  await first.stop('SIGKILL');
  const third = await serve({ store: first.store });
  expect((await fetch(`${third.url}/readyz`)).status).toBe(200);
});

test('a server that is frozen in the middle of a write still keeps another out', async () => {
  const { folder } = await folderWithWorld();
  const writer = await startWriter(folder, 'busy');
  for (let round = 0; round < 10; round++) {
    await storesMore(writer);
    writer.signal('SIGSTOP');
    const rival = await openForTest(folder);
    await expect(rival.enlist({ id: 'two' })).rejects.toThrow(REFUSED);
    await rival.close();
    writer.signal('SIGCONT');
  }
});

test('SIGKILL loses no commit, and frees the world at once', async () => {
  const { folder, tool } = await folderWithWorld();
  for (let round = 0; round < 5; round++) {
    const writer = await startWriter(folder, 'busy');
    await storesMore(writer, 20);
    expect((await tool.getWorld('w')).owner.processId).toBe('one');
    await writer.stop('SIGKILL');
    const { position, chunks } = await tool.readJournal('w', 0);
    expect(position).toBeGreaterThanOrEqual(lastStored(writer));
    expect(chunks).toHaveLength(position);
    expect(chunks.every(({ to, bytes }, i) => to === i + 1 && bytes.equals(Buffer.alloc(3000, to)))).toBe(
      true,
    );
    expect(await tool.acquire('w', ownerOf('two'))).toEqual(ownerOf('two'));
  }
});

test('a tool writes beside a server that never rests, and its fence stops the server', async () => {
  const { folder, tool } = await folderWithWorld();
  const writer = await startWriter(folder, 'busy');
  await storesMore(writer);
  await tool.heartbeat({ id: 'tool' });
  expect((await tool.acquire('w', ownerOf('tool'))).processId).toBe('one');
  await tool.acquire('w', ownerOf('tool'), { force: true });
  const { position } = await tool.getWorld('w');
  const [, fencedAt] = await writer.printed(/fenced (\d+)\n/);
  expect(Number(fencedAt)).toBe(position);
  expect(await tool.putRevision('w', 'fence-tool', revision(2, position))).toBe('stored');
});

test('an idle server writes nothing', async () => {
  const { folder } = await folderWithWorld();
  const writer = await startWriter(folder, 'idle');
  const changedAt = () => statSync(join(folder, 'worlds.mdb'), { bigint: true }).mtimeNs;
  const before = changedAt();
  await writer.printed(/(duplicate 0\n){30}/);
  expect(changedAt()).toBe(before);
});

test('a full disk refuses ticks, lets a server start and take its world, and is forgotten once there is room', async () => {
  const { folder } = await folderWithWorld();
  const writer = await startWriter(folder, 'busy', ['prlimit', '--fsize=4000000:unlimited']);
  const [, stuckAt] = await writer.printed(/store_full (\d+)\n(store_full \1\n){3}/);
  await writer.stop('SIGKILL');
  const restarted = await startWriter(folder, 'busy', ['prlimit', '--fsize=4000000:unlimited']);
  await restarted.printed(/store_full/);
  execFileSync('prlimit', ['--pid', `${restarted.pid}`, '--fsize=unlimited']);
  await expect.poll(() => lastStored(restarted)).toBeGreaterThan(Number(stuckAt) + 100);
  expect(writer.stderr + restarted.stderr).toBe('');
});

test('a disk that fails between the two writes of a commit is forgotten once it works again', async () => {
  const { folder } = await folderWithWorld();
  const writer = await startWriter(folder, 'busy');
  const limitFileSize = (bytes) => execFileSync('prlimit', [`--pid=${writer.pid}`, `--fsize=${bytes}:`]);
  // A failure at any other moment is only `store_full`. A busy writer spends much of its time between the two.
  while (!writer.stdout.includes('store_unavailable')) {
    const from = writer.stdout.length;
    limitFileSize(0);
    await expect.poll(() => writer.stdout.slice(from)).toContain('store_full');
    limitFileSize('unlimited');
    await storesMore(writer);
  }
});

test('long play keeps the store bounded and every journal whole, also one that is never loaded again', async () => {
  const folder = scratchFolder();
  const store = await openForTest(folder);
  const watcher = await openForTest(folder);
  const worlds = ['busy', 'unsaved', 'silent', 'rare', 'abandoned'].map((id) => ({
    id,
    position: 0,
    trimmedTo: 0,
    chunks: [],
  }));
  const [busy, unsaved, silent, rare, abandoned] = worlds;
  for (const { id } of worlds) await ownedWorld(store, id);
  const step = (world, bytes) => {
    const write = { ...tickWrite(world.id, world.position++), bytes };
    if (bytes) world.chunks.push({ to: write.to, bytes });
    return write;
  };
  const expectJournals = async (reader) => {
    for (const { id, ...journal } of worlds) {
      const listed = ({ chunks, ...rest }) => ({
        ...rest,
        chunks: chunks.map(({ to, bytes }) => `${to} ${bytes.toString('hex')}`),
      });
      expect(listed(await reader.readJournal(id, 0))).toEqual(listed(journal));
    }
  };
  const sizes = [];
  for (const [tick, roll] of fc.sample(fc.nat(999), { seed: 7, numRuns: 6000, unbiased: true }).entries()) {
    const writes = [
      step(busy, Buffer.alloc(500, tick)),
      step(unsaved, roll < 50 ? chunkBytes(tick) : undefined),
    ];
    if (tick < 20) writes.push(step(abandoned, chunkBytes(tick)), step(silent));
    if (roll < 2) writes.push(step(rare, chunkBytes(tick)));
    expect(new Set(await store.commit(writes))).toEqual(new Set(['stored']));
    if (tick % 500 !== 499) continue;
    await store.putRevision('busy', 'fence-one', revision(tick, busy.position));
    busy.trimmedTo = busy.position - 500;
    busy.chunks = busy.chunks.slice(-500);
    await store.prune('busy', { revisions: [tick - 1000], journalTo: busy.trimmedTo });
    await expectJournals(store);
    // It falls behind by less than the shared log holds, and then by more.
    if ([499, 1999, 4999].includes(tick)) await expectJournals(watcher);
    sizes.push(statSync(join(folder, 'worlds.mdb')).size);
  }
  await expectJournals(await openForTest(folder));
  expect(await store.commit([step(abandoned), step(silent)])).toEqual(['stored', 'stored']);
  expect(sizes.at(-1)).toBeLessThan(sizes[3] * 1.15);
});

test('large chunks leave the log once they are trimmed, and a world that never trims keeps its own', async () => {
  const folder = scratchFolder();
  const store = await openForTest(folder);
  for (const id of ['busy', 'untrimmed']) await ownedWorld(store, id);
  const kept = [];
  for (let at = 0; at < 200; at++) {
    kept.push({ to: at + 1, bytes: Buffer.alloc(5000, at) });
    await store.commit([
      { ...tickWrite('busy', at), bytes: Buffer.alloc(500_000) },
      { ...tickWrite('untrimmed', at), ...kept[at] },
    ]);
    if (at % 10 === 9)
      await store.putRevision('busy', 'fence-one', revision(at, at), { revisions: [], journalTo: at });
  }
  expect(statSync(join(folder, 'worlds.mdb')).size).toBeLessThan(35e6);
  for (const reader of [store, await openForTest(folder)])
    expect(isDeepStrictEqual((await reader.readJournal('untrimmed', 0)).chunks, kept)).toBe(true);
});
