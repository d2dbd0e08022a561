import { expect, test, vi } from 'vitest';
import { Camp, noticesOf, roomServer } from '../support/room-server.ts';

const define = roomServer();

class Table extends Camp {
  onCreate() {
    this.onMessage('lay', (_client, card) => this.state.crabs.push(card));
  }
}

/** Begins with a restart, of which nobody is told. */
async function play() {
  const camp = await define(Table);
  const ann = await camp.enter('ann');
  const notices = noticesOf(ann);
  await camp.restart(ann);
  await ann.request('lay', 1);
  expect(notices).toEqual([]);
  const earlier = await camp.store.readWhole((await camp.world()).record.id);
  await ann.request('lay', 2);
  return { camp, ann, notices, earlier };
}

test('clients are told when the store goes back under their room', async () => {
  const { camp, ann, notices, earlier } = await play();
  const read = vi.spyOn(camp.store, 'getWorld').mockResolvedValueOnce(earlier);
  vi.spyOn(camp.store, 'commit').mockImplementationOnce(async (writes) => writes.map(() => 'gap'));
  const back = new Promise((resolve) => ann.onReconnect.once(resolve));
  ann.send('lay', 3);
  await back;
  read.mockRestore();
  await ann.request('lay', 4);
  expect(notices).toEqual(['went_back']);
  expect(camp.said('error')).toContain('the store has gone back');
});

test('they are told when it loads from before where it stopped', async () => {
  const { camp, ann, notices, earlier } = await play();
  const { record, head, headBytes, journal } = earlier;
  const acquire = camp.store.acquireAndRead.bind(camp.store);
  vi.spyOn(camp.store, 'acquireAndRead').mockImplementationOnce(async (...args) => {
    await camp.store.deleteWorld(record.id);
    await camp.store.createWorld({ record, revisions: [{ info: head, bytes: headBytes }], journal });
    return acquire(...args);
  });
  await camp.restart(ann);
  await expect.poll(() => notices).toEqual(['went_back']);
  expect([...camp.serverOf(ann).state.crabs]).toEqual([1]);
});
