import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import {
  type Cases,
  chunkBytes,
  chunks,
  numbers,
  openOwned,
  ownedWorld,
  revision,
  same,
  tickWrite,
} from './samples.ts';

export const history: Cases = {
  async 'gives each write of a commit its own verdict'(open) {
    const store = await openOwned(open);
    await Promise.all(['again', 'ahead', 'idle'].map((id) => ownedWorld(store, id)));
    await store.commit([tickWrite('again', 0, 2)]);
    const writes = [
      tickWrite('again', 0, 2),
      tickWrite('ahead', 1),
      tickWrite('w', 0, 1, 'stale'),
      tickWrite('w', 0, 3),
    ];
    same(await store.commit([...writes, tickWrite('idle', 0, 0)]), [
      'duplicate',
      'gap',
      'fenced',
      'stored',
      'duplicate',
    ]);
    same(await store.commit([tickWrite('w', 3, 2), tickWrite('w', 2, 2)]), ['gap', 'gap']);
    same(await store.commit([]), []);
    const journals = await Promise.all(['again', 'ahead', 'w', 'idle'].map((id) => store.readJournal(id, 0)));
    same(
      journals.map((journal) => journal?.chunks),
      [chunks(2), [], chunks(3), []],
    );
  },

  async 'reads a journal in order from a position, with no chunk for a tick without bytes'(open) {
    const store = await openOwned(open);
    const far = 2 ** 40;
    await store.commit([tickWrite('w', 0, 9), tickWrite('w', 9, 10)]);
    await store.commit([{ worldId: 'w', fence: 'fence-one', from: 10, to: 11 }]);
    await store.commit([tickWrite('w', 11, far)]);
    same(await store.readJournal('w', 9), { trimmedTo: 0, position: far, chunks: chunks(10, far) });
    same((await store.readJournal('w', far))?.chunks, []);
    same((await store.getWorld('w'))?.position, far);
  },

  async 'commits for, and lists, thousands of worlds'(open) {
    const store = await open();
    const ids = Array.from({ length: 4500 }, (_, i) => `w${i}`);
    for (let i = 0; i < ids.length; i += 250)
      await Promise.all(ids.slice(i, i + 250).map((id) => ownedWorld(store, id)));
    same(
      await store.commit(ids.map((id) => tickWrite(id, 0))),
      ids.map(() => 'stored'),
    );
    same((await store.getWorld('w4499'))?.position, 1);
    same((await store.listWorldIds()).sort(), ids.sort());
  },

  async 'stores a revision once, in order, and not past the journal'(open) {
    const store = await openOwned(open);
    await store.commit([tickWrite('w', 0, 5)]);
    const put = (...args: Parameters<typeof revision>) =>
      store.putRevision('w', 'fence-one', revision(...args));
    same([await put(2, 6), await put(9, 5), await put(10, 5)], ['gap', 'stored', 'stored']);
    same([await put(9, 4, { bytes: Buffer.from('other') }), await put(3, 5)], ['duplicate', 'gap']);
    same(await numbers(store, 'w'), [1, 9, 10]);
    same([await store.readRevision('w', 9), await store.readRevision('w', 3)], [chunkBytes(9), undefined]);
    same((await store.getWorld('w'))?.head, revision(10, 5).info);
  },

  async 'never makes a kept revision the head'(open) {
    const store = await openOwned(open);
    await store.commit([tickWrite('w', 0, 5)]);
    same(await store.putRevision('w', 'fence-one', revision(3, 5, { kind: 'kept' })), 'stored');
    same(await store.putRevision('w', 'fence-one', revision(2, 5)), 'gap');
    await store.prune('w', { revisions: [1, 3], journalTo: 5 });
    same((await store.getWorld('w'))?.head.revision, 1);
    same((await store.readJournal('w', 0))?.chunks, chunks(5));
  },

  async 'prunes, but never the head or the journal after it'(open) {
    const store = await openOwned(open);
    await store.commit([0, 1, 2, 3].map((from) => tickWrite('w', from)));
    await store.putRevision('w', 'fence-one', revision(2, 1));
    await store.putRevision('w', 'fence-one', revision(3, 3));
    await store.prune('w', { revisions: [1], journalTo: 1 });
    same(await store.readJournal('w', 0), { trimmedTo: 1, position: 4, chunks: chunks(2, 3, 4) });
    same(await store.readRevision('w', 1), undefined);
    await store.prune('w', { revisions: [2, 3, 7], journalTo: 99 });
    await store.prune('w', { revisions: [], journalTo: 2 });
    same(await store.readJournal('w', 0), { trimmedTo: 3, position: 4, chunks: chunks(4) });
    same(await numbers(store, 'w'), [3]);
  },

  async 'prunes along with a revision only if that is stored'(open) {
    const store = await openOwned(open);
    await store.commit([0, 1, 2].map((from) => tickWrite('w', from)));
    const pruning = { revisions: [1], journalTo: 2 };
    same(await store.putRevision('w', 'fence-one', revision(2, 2)), 'stored');
    same(await store.putRevision('w', 'stale', revision(3, 3), pruning), 'fenced');
    same(await store.putRevision('w', 'fence-one', revision(3, 9), pruning), 'gap');
    same([await numbers(store, 'w'), (await store.readJournal('w', 0))?.trimmedTo], [[1, 2], 0]);
    same(await store.putRevision('w', 'fence-one', revision(3, 3), pruning), 'stored');
    same(await numbers(store, 'w'), [2, 3]);
    same(await store.readJournal('w', 0), { trimmedTo: 2, position: 3, chunks: chunks(3) });
  },

  async 'counts the bytes that it holds, and keeps a large revision whole'(open) {
    const store = await openOwned(open);
    const before = await store.usage();
    const bytes = randomBytes(4_000_000);
    await store.putRevision('w', 'fence-one', revision(2, 0, { bytes }));
    same(await store.readRevision('w', 2), bytes);
    assert.ok((await store.usage()).usedBytes > before.usedBytes + 3_000_000, 'usedBytes has not grown');
  },

  async 'applies commits in the order called, with many under way'(open) {
    const store = await openOwned(open);
    const starts = Array.from({ length: 200 }, (_, from) => from);
    const verdicts = await Promise.all(starts.map((from) => store.commit([tickWrite('w', from)])));
    same(
      verdicts.flat(),
      starts.map(() => 'stored'),
    );
  },

  async 'reads a long journal whole'(open) {
    const store = await openOwned(open);
    const written = Array.from({ length: 5000 }, (_, from) => ({
      ...tickWrite('w', from),
      ...(from < 10 && { bytes: Buffer.alloc(500_000, from) }),
    }));
    await store.commit(written);
    const expected = written.map(({ to, bytes }) => ({ to, bytes }));
    same((await store.readJournal('w', 0))?.chunks, expected);
    same((await store.readWhole('w'))?.journal?.chunks, expected);
  },
};
