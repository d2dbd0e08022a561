// A stand-in for a server, in a process of its own: `store-writer.mjs FOLDER idle|busy`. It owns the world
// `w` as the process `one`, and prints each position once it is stored.
import { setTimeout as sleep } from 'node:timers/promises';
import { openStore } from '../../dist/server/storage/stores/open-store.js';

const [location, pace] = process.argv.slice(2);
const store = await openStore(location);
await store.enlist({ id: 'one' });
await store.acquire('w', { processId: 'one', fence: 'fence-one' }, { force: true });
let { position } = await store.getWorld('w');
console.log('ready');

for (;;) {
  const to = pace === 'idle' ? position : position + 1;
  const write = { worldId: 'w', fence: 'fence-one', from: position, to, bytes: Buffer.alloc(3000, to) };
  const [verdict] = await store.commit([write]).catch((error) => [error.code]);
  if (verdict === 'stored') position = to;
  else await sleep(10);
  await store.heartbeat({ id: 'one', report: { position } });
  console.log(verdict, position);
}
