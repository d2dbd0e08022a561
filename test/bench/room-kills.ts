// The long series of kills of the five rooms: `npx tsx test/bench/room-kills.ts [kills on each store] [seed]`.
import { withCleanUp } from '../support/clean-up.ts';
import { scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { killRooms } from '../support/rooms/kills.ts';

const [kills = 100, seed = 1] = process.argv.slice(2).map(Number);
// The SDK reports each try at reconnecting.
console.info = console.warn = () => {};

const results = await withCleanUp(async () => {
  const stores = { lmdb: scratchFolder(), redis: (await startRedis()).url };
  const series = async ([kind, store], at) => ({
    kind,
    kills,
    ...(await killRooms({ store, kills, seed: seed + at })),
  });
  return Promise.all(Object.entries(stores).map(series));
});
console.log(results);
process.exit(results.some(({ problems }) => problems.length > 0) ? 1 : 0);
