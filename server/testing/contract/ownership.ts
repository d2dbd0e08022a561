import {
  type Cases,
  chunks,
  openOwned,
  ownedWorld,
  ownerOf,
  revision,
  same,
  tickWrite,
  until,
  worldContents,
} from './samples.ts';

export const ownership: Cases = {
  async 'deletes with a fence only while that fence holds the world'(open) {
    const store = await openOwned(open);
    await store.acquire('w', ownerOf('two'), { force: true });
    same([await store.deleteWorld('w', 'fence-one'), await store.deleteWorld('w', '')], [false, false]);
    await store.release('w', 'fence-two');
    same(await store.deleteWorld('w', 'fence-two'), false);
    same(await store.listWorldIds('ann'), ['w']);
    await store.acquire('w', ownerOf('one'));
    same([await store.deleteWorld('w', 'fence-one'), await store.deleteWorld('w')], [true, false]);
    await ownedWorld(store, 'w');
    same([await store.deleteWorld('w'), await store.listWorldIds()], [true, []]);
  },

  async 'lists live processes with their latest reports'(open) {
    const store = await open();
    await store.enlist({ id: 'one', report: { rooms: 0 } });
    await Promise.all([
      store.heartbeat({ id: 'one', report: { rooms: 3 } }),
      store.heartbeat({ id: 'tool' }),
    ]);
    const processes = (await store.listProcesses()).sort((a, b) => a.id.localeCompare(b.id));
    same(processes, [{ id: 'one', report: { rooms: 3 } }, { id: 'tool' }]);
    await store.retire('one');
    await store.retire('tool');
    same(await store.listProcesses(), []);
  },

  async 'gives a world to one of many who race, and to the same one again'(open) {
    const store = await open();
    await store.createWorld(worldContents('w'));
    await store.enlist({ id: 'one' });
    const owners = await Promise.all(
      ['a', 'b', 'c'].map((fence) => store.acquire('w', ownerOf('one', fence))),
    );
    same(owners, [owners[0], owners[0], owners[0]]);
    same(await store.acquire('w', ownerOf('one', owners[0]?.fence)), owners[0]);
    same((await store.getWorld('w'))?.owner, owners[0]);
  },

  async 'fences an owner out when a tool takes the world by force'(open) {
    const store = await openOwned(open);
    await store.commit([tickWrite('w', 0)]);
    const tool = { processId: 'tool', fence: 'fence-tool' };
    same(await store.acquire('w', tool, { force: true }), tool);
    same(
      await store.commit([tickWrite('w', 1), tickWrite('w', 0), tickWrite('w', 1, 1)]),
      Array(3).fill('fenced'),
    );
    same(await store.putRevision('w', 'fence-one', revision(1, 0)), 'fenced');
    await store.release('w', 'fence-one');
    same(await store.putRevision('w', 'fence-tool', revision(2, 1)), 'stored');
  },

  async 'frees a world on release, and every world on retirement'(open) {
    const store = await openOwned(open);
    await ownedWorld(store, 'other');
    await store.release('w', 'fence-one');
    same((await store.getWorld('w'))?.owner, undefined);
    same(await store.commit([tickWrite('w', 0), tickWrite('other', 0)]), ['fenced', 'stored']);
    await store.retire('one');
    same(await store.acquire('other', ownerOf('two')), ownerOf('two'));
  },

  async 'lets a lease lapse, and revives it where nobody took the world'(open) {
    const store = await open();
    await store.heartbeat({ id: 'one' });
    await Promise.all([ownedWorld(store, 'taken'), ownedWorld(store, 'left')]);
    await until(async () => (await store.listProcesses()).length === 0);
    same((await store.getWorld('left'))?.owner, undefined);
    await store.heartbeat({ id: 'two' });
    same(await store.acquire('taken', ownerOf('two')), ownerOf('two'));
    same(await store.commit([tickWrite('taken', 0), tickWrite('left', 0)]), ['fenced', 'stored']);
    await store.heartbeat({ id: 'one' });
    same(await store.acquire('left', ownerOf('two')), ownerOf('one'));
  },

  async 'gives a world to one of two connections that race'(open) {
    const [first, second] = [await open(), await open()];
    const ids = Array.from({ length: 20 }, (_, i) => `w${i}`);
    await Promise.all(ids.map((id) => first.createWorld(worldContents(id))));
    await first.enlist({ id: 'one' });
    for (const id of ids) {
      await first.heartbeat({ id: 'one' });
      const [a, b] = await Promise.all([
        first.acquire(id, ownerOf('one', 'a')),
        second.acquire(id, ownerOf('one', 'b')),
      ]);
      same(a, b);
    }
  },

  async 'takes a world and reads all that a load needs, but only for the one who gets it'(open) {
    const store = await openOwned(open);
    await store.commit([0, 1, 2].map((from) => tickWrite('w', from)));
    const [head, kept] = [revision(2, 1), revision(3, 3, { kind: 'kept' })];
    for (const each of [head, kept]) await store.putRevision('w', 'fence-one', each);
    await store.heartbeat({ id: 'one' });
    const taker = ownerOf('one', 'taker');
    same(await store.acquireAndRead('w', taker), { owner: ownerOf('one') });
    const world = {
      record: worldContents('w').record,
      head: head.info,
      position: 3,
      owner: taker,
      revisions: [revision(1, 0).info, head.info, kept.info],
      headBytes: head.bytes,
      journal: { trimmedTo: 0, position: 3, chunks: chunks(2, 3) },
    };
    same(await store.acquireAndRead('w', taker, { force: true }), { owner: taker, world });
    same([await store.readWhole('w'), await store.readWhole('nope')], [world, undefined]);
  },

  async 'carries texts of any length, in order, between the servers that it admits'(open) {
    const [first, second] = [await open(), await open()];
    await first.enlist({ id: 'one' });
    const sender = await second.enlist({ id: 'two' }).then(
      () => second,
      () => first,
    );
    const heard: string[] = [];
    const unsubscribe = await first.bus.subscribe('calls:one', (text) => heard.push(text));
    const texts = ['a', 'a', '', 'é\0 🦀'.repeat(30_000), 'x'.repeat(100_000), 'last'];
    sender.bus.publish('calls:One', 'not for it');
    for (const text of texts) sender.bus.publish('calls:one', text);
    await until(() => heard.includes('last'));
    unsubscribe();
    await first.bus.subscribe('calls:one', (text) => heard.push(`new ${text}`));
    sender.bus.publish('calls:one', 'text');
    await until(() => heard.includes('new text'));
    same(heard, [...texts, 'new text']);
  },
};
