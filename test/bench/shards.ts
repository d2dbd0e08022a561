// How evenly three shards share the load: `npx tsx test/bench/shards.ts [rooms] [seconds]`.
import { setTimeout as sleep } from 'node:timers/promises';
import { TidekeepClient } from '../../client/net/index.ts';
import { processUsage } from '../../dist/server/loadtest/server-probe.js';
import { atEnd, withCleanUp } from '../support/clean-up.ts';
import { ask, infoOf, startCluster } from '../support/redis-nodes.ts';
import { ADMIN_TOKEN, serve } from '../support/serve.ts';
import { LEDGER } from '../support/store-kills.ts';

const [rooms = 300, seconds = 15] = process.argv.slice(2).map(Number);
const COMMAND_MS = 500;

async function startRoom(client) {
  const session = await client.join((await client.createWorld({ game: 'ledger' })).id);
  const timer = setInterval(() => session.send('hold', session.view.tick % 2), COMMAND_MS);
  atEnd(() => {
    clearInterval(timer);
    return session.leave();
  });
}

const totalsOf = async (node) => ({
  'CPU, ms': processUsage(node.process.pid).cpuMs,
  commands: Number(await infoOf(node, 'total_commands_processed')),
  'disk, bytes': Number(await infoOf(node, 'aof_current_size')),
});

await withCleanUp(async () => {
  const { url, nodes } = await startCluster({ replicas: 0, isDirect: true, downAfterMs: 60_000 });
  const args = ['--max-load', '100', '--max-rooms', String(rooms)];
  const server = await serve({ store: url, env: { TIDEKEEP_GAMES: LEDGER }, args });
  const client = new TidekeepClient({ url: server.url, adminToken: ADMIN_TOKEN });
  await client.createPlayer('Walker');
  for (let made = 0; made < rooms; made += 10)
    await Promise.all(Array.from({ length: Math.min(10, rooms - made) }, () => startRoom(client)));
  const before = await Promise.all(nodes.map(totalsOf));
  await sleep(1000 * seconds);
  const rows = await Promise.all(
    nodes.map(async (node, shard) => ({
      worlds: (await ask(node, 'keys', 'tk:*}w:*')).length,
      ...Object.fromEntries(
        Object.entries(await totalsOf(node)).map(([name, total]) => [name, total - before[shard][name]]),
      ),
    })),
  );
  const withShare = ([name, value]) => {
    const total = rows.reduce((sum, row) => sum + row[name], 0);
    return [name, `${Math.round(value)} (${Math.round((100 * value) / total)}%)`];
  };
  console.log(`${rooms} rooms of the ledger game on three shards, for ${seconds} s`);
  console.table(rows.map((row) => Object.fromEntries(Object.entries(row).map(withShare))));
});
process.exit(0);
