import assert from 'node:assert/strict';
import type { WorldRecord } from '../../storage/store.ts';
import {
  type Cases,
  chunks,
  member,
  numbers,
  openOwned,
  ownedWorld,
  ownerOf,
  playerRecord,
  revision,
  same,
  tickWrite,
  worldContents,
} from './samples.ts';

export const records: Cases = {
  async 'keeps, replaces and lists players'(open) {
    const store = await open();
    same(await store.listPlayerIds(), []);
    const ids = ['a', '_', '-', '1', 'z'.repeat(64), ...Array.from({ length: 2500 }, (_, i) => `p${i}`)];
    await Promise.all(ids.map((id) => store.putPlayer(playerRecord(id))));
    await store.putPlayer({ ...playerRecord('a'), name: '新' });
    same(await store.getPlayer('a'), { ...playerRecord('a'), name: '新' });
    same(await store.getPlayer('b'), undefined);
    same((await store.listPlayerIds()).sort(), ids.sort());
  },

  async 'deletes a player, but only one who is in no world'(open) {
    const store = await open();
    for (const id of ['a', 'ab']) await store.putPlayer(playerRecord(id));
    await store.createWorld(worldContents('w'));
    const members = [{ playerId: 'ab', name: 'Ab', character: 'p1' }];
    await store.updateWorld('w', (record) => ({ ...record, members }));
    same([await store.deletePlayer('a'), await store.deletePlayer('ab')], [true, false]);
    same(await store.listPlayerIds(), ['ab']);
    await store.deleteWorld('w');
    same([await store.deletePlayer('ab'), await store.listPlayerIds()], [true, []]);
  },

  async 'creates a world with its history and journal, once'(open) {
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
    same(await store.createWorld(contents), true);
    same(await store.createWorld(worldContents('w', ['bob'])), false);
    const head = contents.revisions[1]?.info;
    same(await store.getWorld('w'), { record: contents.record, head, position: 9 });
    same(
      await store.listRevisions('w'),
      contents.revisions.map(({ info }) => info),
    );
    same(await store.readRevision('w', 10), Uint8Array.of(1, 200));
    same(await store.readJournal('w', 0), contents.journal);
    same(await store.listWorldIds('bob'), []);
  },

  async 'lists a world for whoever is a member now'(open) {
    const store = await open();
    await store.createWorld(worldContents('w1', ['ann', 'bob']));
    await store.createWorld(worldContents('w2', ['anna', 'bob']));
    same(await store.listWorldIds('ann'), ['w1']);
    await store.updateWorld('w1', (record) => ({ ...record, members: ['bob', 'cy'].map(member) }));
    const lists = await Promise.all(['ann', 'bob', 'cy', undefined].map((id) => store.listWorldIds(id)));
    same(
      lists.map((ids) => ids.sort()),
      [[], ['w1', 'w2'], ['w1'], ['w1', 'w2']],
    );
  },

  async 'lists a world under the tags that it has now, which are any text and never a player'(open) {
    const store = await open();
    const tags = ['ann', '', 'a b', 'a', 'a/b', '\0', '\ud800', '\ud801', '🦀'.repeat(5000)];
    const tagged = (id: string, ...own: string[]) => ({
      ...worldContents(id),
      record: { ...worldContents(id, ['bob']).record, tags: own },
    });
    await Promise.all(tags.map((tag, i) => store.createWorld(tagged(`w${i}`, tag, 'all', 'all'))));
    await store.createWorld(worldContents('plain', ['ann', 'all']));
    const under = async (tag: string) => (await store.listWorldIds({ tag })).sort();
    same(
      await Promise.all(tags.map(under)),
      tags.map((_, i) => [`w${i}`]),
    );
    same([await store.listWorldIds('ann'), await store.listWorldIds('all')], [['plain'], ['plain']]);
    await store.updateWorld('w0', (record) => ({ ...record, tags: ['a'] }));
    await store.updateWorld('w1', ({ tags, ...record }) => record);
    await store.deleteWorld('w2');
    same(await Promise.all(['ann', '', 'a b', 'a'].map(under)), [[], [], [], ['w0', 'w3']]);
    same(await under('all'), ['w3', 'w4', 'w5', 'w6', 'w7', 'w8']);
  },

  async 'loses none of many updates that race through two connections'(open) {
    const [first, second] = [await open(), await open()];
    await first.createWorld(worldContents('w'));
    const join = (i: number) => (record: WorldRecord) => ({
      ...record,
      members: [...record.members, member(`p${i}`)],
    });
    const records = await Promise.all(
      Array.from({ length: 20 }, (_, i) => (i % 2 ? first : second).updateWorld('w', join(i))),
    );
    same(new Set(records.map((record) => record?.members.length)).size, 20);
    same((await second.getWorld('w'))?.record.members.length, 21);
  },

  async 'writes nothing when a change throws or returns its argument'(open) {
    const store = await openOwned(open);
    const refusal = new Error('refused');
    const refused = store.updateWorld('w', (record) => {
      record.name = 'changed';
      throw refusal;
    });
    const beside = store.putPlayer(playerRecord('a'));
    await assert.rejects(refused, (error) => error === refusal);
    await beside;
    await store.updateWorld('w', (record) => Object.assign(record, { name: 'changed' }));
    same((await store.getWorld('w'))?.record, worldContents('w').record);
  },

  async 'deletes all of a world, so that a new one of its id starts clean'(open) {
    const store = await openOwned(open);
    await store.commit([tickWrite('w', 0, 5)]);
    await store.putRevision('w', 'fence-one', revision(2, 5));
    await store.deleteWorld('w');
    same([await store.listWorldIds(), await store.listWorldIds('ann')], [[], []]);
    same(await store.commit([tickWrite('w', 5)]), ['fenced']);
    await store.createWorld(worldContents('w'));
    same(await store.commit([tickWrite('w', 0)]), ['fenced']);
    same(await store.readJournal('w', 0), { trimmedTo: 0, position: 0, chunks: [] });
    same(await numbers(store, 'w'), [1]);
  },

  async 'gets an id from its first server, and admits none while it is half restored'(open) {
    const store = await open();
    await store.writeMark('restoring', 'the backup');
    await assert.rejects(store.enlist({ id: 'one' }), /the restore of the backup has not finished/);
    same(await store.readMark('id'), undefined);
    await store.writeMark('restoring');
    await store.enlist({ id: 'one' });
    const id = await store.readMark('id');
    await store.enlist({ id: 'one' });
    same([typeof id, await store.readMark('id')], ['string', id]);
  },

  async 'has it all when opened again, and refuses calls once closed'(open) {
    const first = await open();
    await ownedWorld(first, 'w');
    await first.commit([tickWrite('w', 0)]);
    await first.close();
    await assert.rejects(first.getWorld('w'), { code: 'store_unavailable' });
    const second = await open();
    same(await second.commit([tickWrite('w', 0), tickWrite('w', 1)]), ['duplicate', 'stored']);
    same((await second.readJournal('w', 0))?.chunks, chunks(1, 2));
  },

  async 'loses none of many changes to a player that race through two connections'(open) {
    const stores = [await open(), await open()];
    const count = (player = playerRecord('a')) => ({ ...player, createdAt: player.createdAt + 1 });
    await Promise.all(stores.flatMap((store) => [1, 2, 3, 4].map(() => store.updatePlayer('a', count))));
    same((await stores[0]?.getPlayer('a'))?.createdAt, 9);
  },

  async 'updates a record rightly whether or not the caller knows it'(open) {
    const store = await openOwned(open);
    const { record: first } = worldContents('w');
    const rename = (record: WorldRecord) => ({ ...record, name: `${record.name}!` });
    const second = await store.updateWorld('w', rename, first);
    same(await store.updateWorld('w', (record) => record, first), second);
    same((await store.updateWorld('w', rename, first))?.name, `${first.name}!!`);
  },

  async 'scans every record, a page at a time'(open) {
    const store = await open();
    const ids = Array.from({ length: 1100 }, (_, i) => `p${i}`);
    await Promise.all(ids.map((id) => store.putPlayer(playerRecord(id))));
    await store.createWorld(worldContents('w'));
    for (const [kind, records] of [
      ['player', ids.map(playerRecord)],
      ['world', [worldContents('w').record]],
    ] as const) {
      const found = new Set<string>();
      let cursor: string | undefined;
      do {
        const { texts, next } = await store.scanRecords(kind, cursor);
        for (const text of texts) found.add(text);
        cursor = next;
      } while (cursor !== undefined);
      same([...found].sort(), records.map((record) => JSON.stringify(record)).sort());
    }
  },

  async 'makes no world by writing to a missing one'(open) {
    const store = await openOwned(open);
    for (const id of ['nope', '', 'w\0', 'x'.repeat(5000)]) {
      same(await store.acquire(id, ownerOf('one'), { force: true }), undefined);
      same(await store.commit([tickWrite(id, 0), tickWrite('w', 0, 0)]), ['fenced', 'duplicate']);
      same(await store.putRevision(id, 'fence-one', revision(2, 0)), 'fenced');
      same(await store.updateWorld(id, (record) => ({ ...record })), undefined);
      await store.prune(id, { revisions: [1], journalTo: 5 });
      await store.release(id, 'fence-one');
      await store.deleteWorld(id);
      const reads = [
        store.getWorld(id),
        store.readJournal(id, 0),
        store.readRevision(id, 1),
        store.getPlayer(id),
      ];
      same(await Promise.all(reads), [undefined, undefined, undefined, undefined]);
      same([await store.listRevisions(id), await store.listWorldIds(id)], [[], []]);
    }
    same(await store.listWorldIds(), ['w']);
  },
};
