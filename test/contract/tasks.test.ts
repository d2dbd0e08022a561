import { describe, expect, test } from 'vitest';
import { emptyStore, STORE_KINDS } from '../support/serve.ts';
import { openForTest, ownedWorld, tickWrite, worldContents } from '../support/stored-worlds.ts';

const task = (id, dueAt, data = `é ${id}`) => ({ kind: 'effect', id, dueAt, data });
const claim = (store, name, dueBy, most = 10) =>
  store.claimTasks('effect', { claim: name, dueBy, until: dueBy + 100, most });

describe.each(STORE_KINDS)('the tasks of a store on %s', (kind) => {
  const open = async () => openForTest(await emptyStore(kind));

  test('are made with a stored commit or a new world, by no other, and but for its wake-up outlive the world', async () => {
    const store = await open();
    await ownedWorld(store, 'w');
    const write = (id, ...place) => ({ ...tickWrite('w', ...place), tasks: [task(id, 1)] });
    const writes = [write('stored', 0), write('duplicate', 0), write('gap', 5), write('fenced', 1, 2, 'old')];
    expect(await store.commit(writes)).toEqual(['stored', 'duplicate', 'gap', 'fenced']);
    await store.createWorld({ ...worldContents('w'), tasks: [task('taken', 1)] });
    await store.createWorld({ ...worldContents('new'), tasks: [task('made', 2)] });
    await store.changeTasks([{ ...task('w', 1), kind: 'wake' }]);
    await store.deleteWorld('w');
    expect(await store.readTasks('wake')).toEqual([]);
    expect(await claim(store, 'one', 10)).toEqual([task('stored', 1), task('made', 2)]);
  });

  test('are claimed in order of time, by one claimant, until the claim lapses', async () => {
    const store = await open();
    const now = 1_800_000_000_000;
    const tasks = [task('c', now + 0.001), task('b', now + 0.002), task('a', now + 5), task('z', now + 6)];
    await store.changeTasks([...tasks, { ...task('a', 0), kind: 'wake' }]);
    const claimed = await Promise.all([claim(store, 'one', now + 5, 2), claim(store, 'two', now + 5, 2)]);
    const rest = await claim(store, 'two', now + 5);
    expect([...claimed.flat(), ...rest]).toEqual(tasks.slice(0, 3));
    expect(await claim(store, 'three', now + 104)).toEqual([tasks[3]]);
    expect(await claim(store, 'four', now + 105)).toHaveLength(3);
  });

  test('are changed by a claimant only while the claim is theirs', async () => {
    const store = await open();
    await store.changeTasks(['kept', 'done', 'rewritten'].map((id) => task(id, 1)));
    await claim(store, 'one', 1);
    await store.changeTasks([task('rewritten', 7), { kind: 'effect', id: 'kept', claim: 'other' }]);
    await store.changeTasks([{ ...task('kept', 50, 'renewed'), claim: 'one' }]);
    await store.changeTasks(['done', 'rewritten'].map((id) => ({ kind: 'effect', id, claim: 'one' })));
    expect(await store.readTasks('effect', ['kept', 'done', 'rewritten'])).toEqual([
      task('kept', 50, 'renewed'),
      task('rewritten', 7),
    ]);
    await store.changeTasks([{ kind: 'effect', id: 'kept', claim: 'one' }]);
    expect(await store.readTasks('effect')).toEqual([task('rewritten', 7)]);
  });
});
