// A server of our games for the kill test. Before any write that may prune a journal, it copies that journal into
// WITNESS_FOLDER, so that a witness misses no frame. Each game also asks for a checkpoint every CHECKPOINT_TICKS.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { serialize } from 'node:v8';
import { games } from '../../dist/server/games/index.js';
import { createServer, openStore } from '../../dist/server/index.js';

const { WITNESS_FOLDER, CHECKPOINT_TICKS } = process.env;
const text = { type: 'string' };
const { values } = parseArgs({
  allowPositionals: true,
  options: { store: text, port: text, 'admin-token': text },
});

const store = await openStore(values.store);
for (const method of ['putRevision', 'prune']) {
  const write = store[method].bind(store);
  store[method] = async (id, ...rest) => {
    const { position, chunks } = await store.readJournal(id, 0);
    const path = join(WITNESS_FOLDER, `${id}-${position}`);
    // Renamed once it is whole, because the process can be killed at any moment.
    writeFileSync(`${path}.part`, serialize(chunks));
    renameSync(`${path}.part`, `${path}.chunks`);
    return write(id, ...rest);
  };
}

const withCheckpoints = (game) => ({
  ...game,
  allow: { ...game.allow, import: false },
  step(world, context) {
    if (world.tick % Number(CHECKPOINT_TICKS) === 0) context.checkpoint('Regular');
    return game.step(world, context);
  },
});

const { url } = await createServer({
  games: games.map(withCheckpoints),
  store,
  port: Number(values.port),
  adminToken: values['admin-token'],
  checkSaves: false,
});
console.log(url);
