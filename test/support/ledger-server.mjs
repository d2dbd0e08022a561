// The ledger game under `createServer`, in a process that any unhandled rejection ends.
// While the file FAILING_SAVES exists, the store takes ticks but no snapshots.
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createServer, openStore, TidekeepError } from '../../dist/server/index.js';
import { ledger } from './ledger-game.mjs';

const text = { type: 'string' };
const { values } = parseArgs({
  allowPositionals: true,
  options: { store: text, port: text, 'admin-token': text },
});

const store = await openStore(values.store);
const putRevision = store.putRevision.bind(store);
store.putRevision = async (...args) => {
  if (!existsSync(process.env.FAILING_SAVES ?? '')) return putRevision(...args);
  console.log('a save failed');
  throw new TidekeepError('store_unavailable', 'The store takes no snapshots');
};

// The server's own listeners are counted. Colyseus loads @pm2/io where it is installed, which adds one too.
let listeners = 0;
process.on('newListener', (name) => {
  if (name === 'unhandledRejection' && !new Error().stack.includes('@pm2')) listeners++;
});
const gameModules = [new URL('./ledger-game.mjs', import.meta.url)];
const { url } = await createServer({ games: [ledger], gameModules, store, port: Number(values.port) });
console.log(`${listeners} listeners for unhandled rejections at ${url}`);
process.on('unhandledRejection', (error) => {
  console.log('unhandled', error);
  process.exit(70);
});
