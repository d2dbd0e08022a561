import { setTimeout as sleep } from 'node:timers/promises';
import { random as nextRandom } from '../../../shared/math/random.ts';
import { freePort } from '../processes.ts';
import { newCrowd } from './crowd.ts';

/** Kills a server of the five rooms at seeded random moments, some of them while its clients are coming back. */
export async function killRooms({ store, kills, seed }) {
  const dice = { rng: seed };
  const random = () => nextRandom(dice);
  const moments = Array.from({ length: kills }, () => ({ waits: random() < 0.8, afterMs: random() * 800 }));
  const settings = { PORT: String(await freePort()), STORE: store };
  const url = `http://127.0.0.1:${settings.PORT}`;
  const crowd = newCrowd(random);
  let server = await crowd.serve(settings);
  await crowd.join(url);
  for (const { waits, afterMs } of moments) {
    if (waits) {
      await crowd.allPlay();
      crowd.visit(url).catch(() => {});
    }
    await sleep(afterMs);
    await server.stop('SIGKILL');
    server = await crowd.serve(settings);
  }
  await crowd.allPlay();
  await crowd.allPlay();
  const sum = (count) => crowd.players.reduce((total, player) => total + count(player), 0);
  return {
    problems: crowd.allProblems(),
    rides: sum(({ rides }) => rides),
    patches: sum(({ patches }) => patches),
    visitors: crowd.visitors.length,
  };
}
