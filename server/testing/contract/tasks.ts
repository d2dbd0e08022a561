import type { Store, Task } from '../../storage/store.ts';
import { type Cases, ownedWorld, same, tickWrite, worldContents } from './samples.ts';

const task = (id: string, dueAt: number, data = `é ${id}`): Task => ({ kind: 'effect', id, dueAt, data });
const claim = (store: Store, name: string, dueBy: number, most = 10) =>
  store.claimTasks('effect', { claim: name, dueBy, until: dueBy + 100, most });

export const tasks: Cases = {
  async 'has tasks that are made with a stored commit or a new world, by no other, and but for its wake-up outlive the world'(
    open,
  ) {
    const store = await open();
    await ownedWorld(store, 'w');
    const write = (id: string, from: number, fence?: string) => ({
      ...tickWrite('w', from, from + 1, fence),
      tasks: [task(id, 1)],
    });
    const writes = [write('stored', 0), write('duplicate', 0), write('gap', 5), write('fenced', 1, 'old')];
    same(await store.commit(writes), ['stored', 'duplicate', 'gap', 'fenced']);
    await store.createWorld({ ...worldContents('w'), tasks: [task('taken', 1)] });
    await store.createWorld({ ...worldContents('new'), tasks: [task('made', 2)] });
    await store.changeTasks([{ ...task('w', 1), kind: 'wake' }]);
    await store.deleteWorld('w');
    same(await store.readTasks('wake'), []);
    same(await claim(store, 'one', 10), [task('stored', 1), task('made', 2)]);
  },

  async 'has tasks that are claimed in order of time, by one claimant, until the claim lapses'(open) {
    const store = await open();
    const now = 1_800_000_000_000;
    const tasks = [task('c', now + 0.001), task('b', now + 0.002), task('a', now + 5), task('z', now + 6)];
    await store.changeTasks([...tasks, { ...task('a', 0), kind: 'wake' }]);
    const claimed = await Promise.all([claim(store, 'one', now + 5, 2), claim(store, 'two', now + 5, 2)]);
    const rest = await claim(store, 'two', now + 5);
    same([...claimed.flat(), ...rest], tasks.slice(0, 3));
    same(await claim(store, 'three', now + 104), [tasks[3]]);
    same((await claim(store, 'four', now + 105)).length, 3);
  },

  async 'has tasks that are changed by a claimant only while the claim is theirs'(open) {
    const store = await open();
    await store.changeTasks(['kept', 'done', 'rewritten'].map((id) => task(id, 1)));
    await claim(store, 'one', 1);
    await store.changeTasks([task('rewritten', 7), { kind: 'effect', id: 'kept', claim: 'other' }]);
    await store.changeTasks([{ ...task('kept', 50, 'renewed'), claim: 'one' }]);
    await store.changeTasks(['done', 'rewritten'].map((id) => ({ kind: 'effect', id, claim: 'one' })));
    same(await store.readTasks('effect', ['kept', 'done', 'rewritten']), [
      task('kept', 50, 'renewed'),
      task('rewritten', 7),
    ]);
    await store.changeTasks([{ kind: 'effect', id: 'kept', claim: 'one' }]);
    same(await store.readTasks('effect'), [task('rewritten', 7)]);
  },
};
