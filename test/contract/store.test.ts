import { describe, expect, test } from 'vitest';
import { emptyStore, STORE_KINDS } from '../support/serve.ts';
import {
  chunkBytes,
  member,
  openForTest,
  ownedWorld,
  ownerOf,
  playerRecord,
  revision,
  tickWrite,
  worldContents,
} from '../support/stored-worlds.ts';

const chunks = (...positions) => positions.map((to) => ({ to, bytes: chunkBytes(to) }));
const numbers = async (store, id) => (await store.listRevisions(id)).map((info) => info.revision);

describe.each(STORE_KINDS)('a store on %s', (kind) => {
  const open = async () => openForTest(await emptyStore(kind));

  /** Holds the world `w`, owned by the live process `one`. */
  async function openOwned() {
    const store = await open();
    await store.enlist({ id: 'one' });
    await ownedWorld(store, 'w');
    return store;
  }

  test('keeps, replaces and lists players', async () => {
    const store = await open();
    expect(await store.listPlayerIds()).toEqual([]);
    const ids = ['a', '_', '-', '1', 'z'.repeat(64), ...Array.from({ length: 2500 }, (_, i) => `p${i}`)];
    await Promise.all(ids.map((id) => store.putPlayer(playerRecord(id))));
    await store.putPlayer({ ...playerRecord('a'), name: '新' });
    expect(await store.getPlayer('a')).toEqual({ ...playerRecord('a'), name: '新' });
    expect(await store.getPlayer('b')).toBeUndefined();
    expect((await store.listPlayerIds()).sort()).toEqual(ids.sort());
  });

  test('deletes a player, but only one who is in no world', async () => {
    const store = await open();
    for (const id of ['a', 'ab']) await store.putPlayer(playerRecord(id));
    await store.createWorld(worldContents('w'));
    const members = [{ playerId: 'ab', name: 'Ab', character: 'p1' }];
    await store.updateWorld('w', (record) => ({ ...record, members }));
    expect([await store.deletePlayer('a'), await store.deletePlayer('ab')]).toEqual([true, false]);
    expect(await store.listPlayerIds()).toEqual(['ab']);
    await store.deleteWorld('w');
    expect([await store.deletePlayer('ab'), await store.listPlayerIds()]).toEqual([true, []]);
  });

  test('creates a world with its history and journal, once', async () => {
    const store = await open();
    const contents = {
      ...worldContents('w'),
      revisions: [
        revision(2, 3),
        revision(10, 5, { bytes: new Uint8Array([1, 200]) }),
        revision(11, 5, { kind: 'kept' }),
      ],
      journal: { trimmedTo: 3, position: 9, chunks: chunks(4, 8) },
    };
    expect(await store.createWorld(contents)).toBe(true);
    expect(await store.createWorld(worldContents('w', ['bob']))).toBe(false);
    const head = contents.revisions[1].info;
    expect(await store.getWorld('w')).toStrictEqual({ record: contents.record, head, position: 9 });
    expect(await store.listRevisions('w')).toEqual(contents.revisions.map(({ info }) => info));
    expect([...(await store.readRevision('w', 10))]).toEqual([1, 200]);
    expect(await store.readJournal('w', 0)).toEqual(contents.journal);
    expect(await store.listWorldIds('bob')).toEqual([]);
  });

  test.each(['nope', '', 'w\0', 'x'.repeat(5000)])(
    'makes no world by writing to a missing one %#',
    async (id) => {
      const store = await openOwned();
      expect(await store.acquire(id, ownerOf('one'), { force: true })).toBeUndefined();
      expect(await store.commit([tickWrite(id, 0)])).toEqual(['fenced']);
      expect(await store.putRevision(id, 'fence-one', revision(2, 0))).toBe('fenced');
      expect(await store.updateWorld(id, (record) => ({ ...record }))).toBeUndefined();
      await store.prune(id, { revisions: [1], journalTo: 5 });
      await store.release(id, 'fence-one');
      await store.deleteWorld(id);
      const reads = [
        store.getWorld(id),
        store.readJournal(id, 0),
        store.readRevision(id, 1),
        store.getPlayer(id),
      ];
      expect(await Promise.all(reads)).toEqual([undefined, undefined, undefined, undefined]);
      expect([await store.listRevisions(id), await store.listWorldIds(id)]).toEqual([[], []]);
      expect(await store.listWorldIds()).toEqual(['w']);
    },
  );

  test('lists a world for whoever is a member now', async () => {
    const store = await open();
    await store.createWorld(worldContents('w1', ['ann', 'bob']));
    await store.createWorld(worldContents('w2', ['anna', 'bob']));
    expect(await store.listWorldIds('ann')).toEqual(['w1']);
    await store.updateWorld('w1', (record) => ({ ...record, members: ['bob', 'cy'].map(member) }));
    const lists = await Promise.all(['ann', 'bob', 'cy', undefined].map((id) => store.listWorldIds(id)));
    expect(lists.map((ids) => ids.sort())).toEqual([[], ['w1', 'w2'], ['w1'], ['w1', 'w2']]);
  });

  test('lists a world under the tags that it has now, which are any text and never a player', async () => {
    const store = await open();
    const tags = ['ann', '', 'a b', 'a', 'a/b', '\0', '\ud800', '\ud801', '🦀'.repeat(5000)];
    const tagged = (id, ...own) => ({
      ...worldContents(id),
      record: { ...worldContents(id, ['bob']).record, tags: own },
    });
    await Promise.all(tags.map((tag, i) => store.createWorld(tagged(`w${i}`, tag, 'all', 'all'))));
    await store.createWorld(worldContents('plain', ['ann', 'all']));
    const under = async (tag) => (await store.listWorldIds({ tag })).sort();
    expect(await Promise.all(tags.map(under))).toEqual(tags.map((_, i) => [`w${i}`]));
    expect([await store.listWorldIds('ann'), await store.listWorldIds('all')]).toEqual([
      ['plain'],
      ['plain'],
    ]);
    await store.updateWorld('w0', (record) => ({ ...record, tags: ['a'] }));
    await store.updateWorld('w1', ({ tags, ...record }) => record);
    await store.deleteWorld('w2');
    expect(await Promise.all(['ann', '', 'a b', 'a'].map(under))).toEqual([[], [], [], ['w0', 'w3']]);
    expect(await under('all')).toEqual(['w3', 'w4', 'w5', 'w6', 'w7', 'w8']);
  });

  test('deletes with a fence only while that fence holds the world', async () => {
    const store = await openOwned();
    await store.acquire('w', ownerOf('two'), { force: true });
    expect([await store.deleteWorld('w', 'fence-one'), await store.deleteWorld('w', '')]).toEqual([
      false,
      false,
    ]);
    await store.release('w', 'fence-two');
    expect(await store.deleteWorld('w', 'fence-two')).toBe(false);
    expect(await store.listWorldIds('ann')).toEqual(['w']);
    await store.acquire('w', ownerOf('one'));
    expect([await store.deleteWorld('w', 'fence-one'), await store.deleteWorld('w')]).toEqual([true, false]);
    await ownedWorld(store, 'w');
    expect([await store.deleteWorld('w'), await store.listWorldIds()]).toEqual([true, []]);
  });

  test('loses none of many updates that race through two connections', async () => {
    const location = await emptyStore(kind);
    const stores = [await openForTest(location), await openForTest(location)];
    await stores[0].createWorld(worldContents('w'));
    const join = (i) => (record) => ({ ...record, members: [...record.members, member(`p${i}`)] });
    const records = await Promise.all(
      Array.from({ length: 20 }, (_, i) => stores[i % 2].updateWorld('w', join(i))),
    );
    expect(new Set(records.map(({ members }) => members.length)).size).toBe(20);
    expect((await stores[1].getWorld('w')).record.members).toHaveLength(21);
  });

  test('writes nothing when a change throws or returns its argument', async () => {
    const store = await openOwned();
    const refusal = new Error('refused');
    const refused = store.updateWorld('w', (record) => {
      record.name = 'changed';
      throw refusal;
    });
    const beside = store.putPlayer(playerRecord('a'));
    await expect(refused).rejects.toBe(refusal);
    await beside;
    await store.updateWorld('w', (record) => Object.assign(record, { name: 'changed' }));
    expect((await store.getWorld('w')).record).toEqual(worldContents('w').record);
  });

  test('deletes all of a world, so that a new one of its id starts clean', async () => {
    const store = await openOwned();
    await store.commit([tickWrite('w', 0, 5)]);
    await store.putRevision('w', 'fence-one', revision(2, 5));
    await store.deleteWorld('w');
    expect([await store.listWorldIds(), await store.listWorldIds('ann')]).toEqual([[], []]);
    expect(await store.commit([tickWrite('w', 5)])).toEqual(['fenced']);
    await store.createWorld(worldContents('w'));
    expect(await store.commit([tickWrite('w', 0)])).toEqual(['fenced']);
    expect(await store.readJournal('w', 0)).toEqual({ trimmedTo: 0, position: 0, chunks: [] });
    expect(await numbers(store, 'w')).toEqual([1]);
  });

  test('lists live processes with their latest reports', async () => {
    const store = await open();
    await store.enlist({ id: 'one', report: { rooms: 0 } });
    await Promise.all([
      store.heartbeat({ id: 'one', report: { rooms: 3 } }),
      store.heartbeat({ id: 'tool' }),
    ]);
    expect(new Set(await store.listProcesses())).toEqual(
      new Set([{ id: 'one', report: { rooms: 3 } }, { id: 'tool' }]),
    );
    await store.retire('one');
    await store.retire('tool');
    expect(await store.listProcesses()).toEqual([]);
  });

  test('gives a world to one of many who race, and to the same one again', async () => {
    const store = await open();
    await store.createWorld(worldContents('w'));
    await store.enlist({ id: 'one' });
    const owners = await Promise.all(
      ['a', 'b', 'c'].map((fence) => store.acquire('w', ownerOf('one', fence))),
    );
    expect(owners).toEqual([owners[0], owners[0], owners[0]]);
    expect(await store.acquire('w', owners[0])).toEqual(owners[0]);
    expect((await store.getWorld('w')).owner).toEqual(owners[0]);
  });

  test('fences an owner out when a tool takes the world by force', async () => {
    const store = await openOwned();
    await store.commit([tickWrite('w', 0)]);
    const tool = { processId: 'tool', fence: 'fence-tool' };
    expect(await store.acquire('w', tool, { force: true })).toEqual(tool);
    expect(await store.commit([tickWrite('w', 1), tickWrite('w', 0), tickWrite('w', 1, 1)])).toEqual(
      Array(3).fill('fenced'),
    );
    expect(await store.putRevision('w', 'fence-one', revision(1, 0))).toBe('fenced');
    await store.release('w', 'fence-one');
    expect(await store.putRevision('w', 'fence-tool', revision(2, 1))).toBe('stored');
  });

  test('frees a world on release, and every world on retirement', async () => {
    const store = await openOwned();
    await ownedWorld(store, 'other');
    await store.release('w', 'fence-one');
    expect((await store.getWorld('w')).owner).toBeUndefined();
    expect(await store.commit([tickWrite('w', 0), tickWrite('other', 0)])).toEqual(['fenced', 'stored']);
    await store.retire('one');
    expect(await store.acquire('other', ownerOf('two'))).toEqual(ownerOf('two'));
  });

  test('lets a lease lapse, and revives it where nobody took the world', async () => {
    const store = await open();
    await store.heartbeat({ id: 'one' });
    await Promise.all([ownedWorld(store, 'taken'), ownedWorld(store, 'left')]);
    await expect.poll(() => store.listProcesses()).toEqual([]);
    expect((await store.getWorld('left')).owner).toBeUndefined();
    await store.heartbeat({ id: 'two' });
    expect(await store.acquire('taken', ownerOf('two'))).toEqual(ownerOf('two'));
    expect(await store.commit([tickWrite('taken', 0), tickWrite('left', 0)])).toEqual(['fenced', 'stored']);
    await store.heartbeat({ id: 'one' });
    expect(await store.acquire('left', ownerOf('two'))).toEqual(ownerOf('one'));
  });

  test('gives each write of a commit its own verdict', async () => {
    const store = await openOwned();
    await Promise.all(['again', 'ahead', 'idle'].map((id) => ownedWorld(store, id)));
    await store.commit([tickWrite('again', 0, 2)]);
    const writes = [
      tickWrite('again', 0, 2),
      tickWrite('ahead', 1),
      tickWrite('w', 0, 1, 'stale'),
      tickWrite('w', 0, 3),
    ];
    expect(await store.commit([...writes, tickWrite('idle', 0, 0)])).toEqual([
      'duplicate',
      'gap',
      'fenced',
      'stored',
      'duplicate',
    ]);
    expect(await store.commit([tickWrite('w', 3, 2), tickWrite('w', 2, 2)])).toEqual(['gap', 'gap']);
    expect(await store.commit([])).toEqual([]);
    const journals = await Promise.all(['again', 'ahead', 'w', 'idle'].map((id) => store.readJournal(id, 0)));
    expect(journals.map((journal) => journal.chunks)).toEqual([chunks(2), [], chunks(3), []]);
  });

  test('reads a journal in order from a position, with no chunk for a tick without bytes', async () => {
    const store = await openOwned();
    const far = 2 ** 40;
    await store.commit([tickWrite('w', 0, 9), tickWrite('w', 9, 10)]);
    await store.commit([{ worldId: 'w', fence: 'fence-one', from: 10, to: 11 }]);
    await store.commit([tickWrite('w', 11, far)]);
    expect(await store.readJournal('w', 9)).toEqual({ trimmedTo: 0, position: far, chunks: chunks(10, far) });
    expect((await store.readJournal('w', far)).chunks).toEqual([]);
    expect((await store.getWorld('w')).position).toBe(far);
  });

  test('commits for, and lists, thousands of worlds', async () => {
    const store = await open();
    const ids = Array.from({ length: 4500 }, (_, i) => `w${i}`);
    for (let i = 0; i < ids.length; i += 250)
      await Promise.all(ids.slice(i, i + 250).map((id) => ownedWorld(store, id)));
    expect(await store.commit(ids.map((id) => tickWrite(id, 0)))).toEqual(ids.map(() => 'stored'));
    expect((await store.getWorld('w4499')).position).toBe(1);
    expect((await store.listWorldIds()).sort()).toEqual(ids.sort());
  });

  test('stores a revision once, in order, and not past the journal', async () => {
    const store = await openOwned();
    await store.commit([tickWrite('w', 0, 5)]);
    const put = (...args) => store.putRevision('w', 'fence-one', revision(...args));
    expect([await put(2, 6), await put(9, 5), await put(10, 5)]).toEqual(['gap', 'stored', 'stored']);
    expect([await put(9, 4, { bytes: Buffer.from('other') }), await put(3, 5)]).toEqual(['duplicate', 'gap']);
    expect(await numbers(store, 'w')).toEqual([1, 9, 10]);
    expect([await store.readRevision('w', 9), await store.readRevision('w', 3)]).toEqual([
      chunkBytes(9),
      undefined,
    ]);
    expect((await store.getWorld('w')).head).toEqual(revision(10, 5).info);
  });

  test('never makes a kept revision the head', async () => {
    const store = await openOwned();
    await store.commit([tickWrite('w', 0, 5)]);
    expect(await store.putRevision('w', 'fence-one', revision(3, 5, { kind: 'kept' }))).toBe('stored');
    expect(await store.putRevision('w', 'fence-one', revision(2, 5))).toBe('gap');
    await store.prune('w', { revisions: [1, 3], journalTo: 5 });
    expect((await store.getWorld('w')).head.revision).toBe(1);
    expect((await store.readJournal('w', 0)).chunks).toEqual(chunks(5));
  });

  test('prunes, but never the head or the journal after it', async () => {
    const store = await openOwned();
    await store.commit([0, 1, 2, 3].map((from) => tickWrite('w', from)));
    await store.putRevision('w', 'fence-one', revision(2, 1));
    await store.putRevision('w', 'fence-one', revision(3, 3));
    await store.prune('w', { revisions: [1], journalTo: 1 });
    expect(await store.readJournal('w', 0)).toEqual({ trimmedTo: 1, position: 4, chunks: chunks(2, 3, 4) });
    expect(await store.readRevision('w', 1)).toBeUndefined();
    await store.prune('w', { revisions: [2, 3, 7], journalTo: 99 });
    await store.prune('w', { revisions: [], journalTo: 2 });
    expect(await store.readJournal('w', 0)).toEqual({ trimmedTo: 3, position: 4, chunks: chunks(4) });
    expect(await numbers(store, 'w')).toEqual([3]);
  });

  test('prunes along with a revision only if that is stored', async () => {
    const store = await openOwned();
    await store.commit([0, 1, 2].map((from) => tickWrite('w', from)));
    const pruning = { revisions: [1], journalTo: 2 };
    expect(await store.putRevision('w', 'fence-one', revision(2, 2))).toBe('stored');
    expect(await store.putRevision('w', 'stale', revision(3, 3), pruning)).toBe('fenced');
    expect(await store.putRevision('w', 'fence-one', revision(3, 9), pruning)).toBe('gap');
    expect([await numbers(store, 'w'), (await store.readJournal('w', 0)).trimmedTo]).toEqual([[1, 2], 0]);
    expect(await store.putRevision('w', 'fence-one', revision(3, 3), pruning)).toBe('stored');
    expect(await numbers(store, 'w')).toEqual([2, 3]);
    expect(await store.readJournal('w', 0)).toEqual({ trimmedTo: 2, position: 3, chunks: chunks(3) });
  });

  test('counts the bytes that it holds, and keeps a large revision whole', async () => {
    const store = await openOwned();
    const before = await store.usage();
    const bytes = Buffer.alloc(4_000_000, 'tide');
    await store.putRevision('w', 'fence-one', revision(2, 0, { bytes }));
    expect(bytes.equals(await store.readRevision('w', 2))).toBe(true);
    expect((await store.usage()).usedBytes).toBeGreaterThan(before.usedBytes + 3_000_000);
  });

  test('gets an id from its first server, and admits none while it is half restored', async () => {
    const store = await open();
    await store.writeMark('restoring', 'the backup');
    await expect(store.enlist({ id: 'one' })).rejects.toThrow('the restore of the backup has not finished');
    expect(await store.readMark('id')).toBeUndefined();
    await store.writeMark('restoring');
    await store.enlist({ id: 'one' });
    const id = await store.readMark('id');
    await store.enlist({ id: 'one' });
    expect([id, await store.readMark('id')]).toEqual([expect.any(String), id]);
  });

  test('has it all when opened again, and refuses calls once closed', async () => {
    const location = await emptyStore(kind);
    const first = await openForTest(location);
    await ownedWorld(first, 'w');
    await first.commit([tickWrite('w', 0)]);
    await first.close();
    await expect(first.getWorld('w')).rejects.toMatchObject({ code: 'store_unavailable' });
    const second = await openForTest(location, { mustExist: true });
    expect(await second.commit([tickWrite('w', 0), tickWrite('w', 1)])).toEqual(['duplicate', 'stored']);
    expect((await second.readJournal('w', 0)).chunks).toEqual(chunks(1, 2));
  });
});
