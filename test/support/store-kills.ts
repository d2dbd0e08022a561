// Plays the ledger game on two servers while their store is struck again and again, and checks that nothing seen is lost.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { TidekeepClient } from '../../client/net/index.ts';
import { atEnd } from './clean-up.ts';
import { replicasOf, until } from './redis-nodes.ts';
import { ADMIN_TOKEN, serve } from './serve.ts';

export const LEDGER = fileURLToPath(new URL('./ledger-game.mjs', import.meta.url));
const BUY_MS = 200;

function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/** A player alone in a world, who keeps buying and remembers all that they were shown. */
async function startPlayer(urls) {
  const client = new TidekeepClient({ url: urls, adminToken: ADMIN_TOKEN });
  await client.createPlayer('Buyer');
  const world = await client.createWorld({ game: 'ledger' });
  const session = await client.join(world.id);
  const player = {
    session,
    tick: 0,
    ticksLost: 0,
    rejoins: 0,
    answered: [],
    seenAt: performance.now(),
    pause: { ms: 0 },
  };
  session.on('rejoined', () => player.rejoins++);
  session.on('view', ({ tick }) => {
    if (tick === player.tick) return;
    const now = performance.now();
    if (now - player.seenAt > player.pause.ms) player.pause = { ms: now - player.seenAt, endedAt: now };
    player.ticksLost += Math.max(0, player.tick - tick);
    Object.assign(player, { tick, seenAt: now });
  });
  let [bought, isBuying] = [0, false];
  const buying = setInterval(async () => {
    if (isBuying) return;
    isBuying = true;
    const receipt = String(bought++);
    await session.request('buy', receipt).then(
      () => player.answered.push(receipt),
      () => {},
    );
    isBuying = false;
  }, BUY_MS);
  player.stopBuying = () => clearInterval(buying);
  atEnd(() => {
    player.stopBuying();
    return session.leave();
  });
  return player;
}

async function allPlay(players) {
  const goals = players.map(({ tick }) => tick + 10);
  await until(() => players.every(({ tick }, index) => tick >= goals[index]));
}

/**
 * `target` has the store's `url`; `strike({ random, lagMs })`, which first lets a replica fall that far behind, and
 * resolves just after the blow; `recovered()`, optional, which resolves once a primary stands again; and `mend()`,
 * which resolves once the store could take the next blow.
 */
export async function killStore({ target, kills, seed, rooms = 12, lagShare = 0.3, args = [], onRound }) {
  const random = seeded(seed);
  const start = (port) =>
    serve({
      store: target.url,
      port,
      env: { TIDEKEEP_GAMES: LEDGER },
      args: ['--max-load', '100', '--no-balance', ...args],
    });
  const servers = [await start(), await start()];
  const urls = servers.map(({ url }) => url);
  const players = [];
  for (let room = 0; room < rooms; room++)
    players.push(await startPlayer(room % 2 ? urls : urls.toReversed()));
  const rounds = [];
  while (rounds.length < kills) {
    await allPlay(players);
    await sleep(500 * random());
    const lagMs = random() < lagShare && target.hasReplica !== false ? Math.round(300 + 1700 * random()) : 0;
    for (const player of players) player.pause = { ms: 0 };
    await target.strike({ random, lagMs });
    const struckAt = performance.now();
    await target.recovered?.();
    await allPlay(players);
    const [longest] = players.map(({ pause }) => pause).sort((a, b) => b.ms - a.ms);
    rounds.push({ lagMs, resumeMs: Math.round(longest.endedAt - struckAt) });
    onRound?.(rounds.at(-1), rounds.length);
    await target.mend();
  }
  const sum = (count) => players.reduce((total, player) => total + count(player), 0);
  const rejoins = sum((player) => player.rejoins);

  // What the servers remember proves nothing, so the worlds are loaded afresh from the store.
  for (const player of players) player.stopBuying();
  await Promise.all(servers.map((server) => server.stop('SIGKILL')));
  await start(servers[0].port);
  await allPlay(players);
  for (const player of players) player.stored = await player.session.request('receipts');
  const missing = ({ answered, stored }) => answered.filter((receipt) => !stored.includes(receipt)).length;
  return {
    rounds,
    rejoins,
    ticksLost: sum((player) => player.ticksLost),
    answers: sum(({ answered }) => answered.length),
    answersLost: sum(missing),
    doubled: sum(({ stored }) => stored.length - new Set(stored).size),
    log: servers.map(({ stderr }) => stderr).join(''),
  };
}

/** Makes a target of `startSentinels` or `startCluster`. It kills a primary or, with `cutsOff`, parts it from its peers. */
export function redisTarget(set, { cutsOff = false } = {}) {
  let victim;
  let heirs;
  return {
    url: set.url,
    async strike({ random, lagMs }) {
      const primaries = await set.primaries();
      victim = primaries[Math.floor(random() * primaries.length)];
      heirs = await replicasOf(victim, set.nodes);
      if (lagMs > 0) victim.lag(heirs[Math.floor(random() * heirs.length)]);
      await sleep(lagMs);
      if (cutsOff) victim.cutOff();
      else await victim.process.stop('SIGKILL');
    },
    recovered: () => until(async () => (await set.primaries()).some((node) => heirs.includes(node))),
    async mend() {
      victim.heal();
      if (!cutsOff) await victim.start();
      await set.settled();
    },
  };
}
