// Real Redis servers that fail over: a primary with Sentinels, and a Cluster. They work outside vitest too.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { atEnd } from './clean-up.ts';
import { freePort, launch, scratchFolder } from './processes.ts';
import { startRedis } from './redis.ts';

const HOST = '127.0.0.1';
const SLOTS = 16_384;
const QUICK_COPIES = ['--repl-diskless-sync-delay', '0'];

/** Resolves to the first truthy result. A check that throws counts as false. */
export async function until(check, ms = 60_000) {
  let failure;
  for (const deadline = performance.now() + ms; performance.now() < deadline; await sleep(50)) {
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`Still not so after ${ms} ms: ${check}`, { cause: failure });
}

/** Runs one command on a connection of its own, as an operator would. */
export async function ask({ port, password }, ...words) {
  const redis = new Redis({
    host: HOST,
    port,
    password,
    retryStrategy: () => null,
    commandTimeout: 20_000,
    enableReadyCheck: false,
  });
  redis.on('error', () => {});
  return redis.call(...words).finally(() => redis.disconnect());
}

export const infoOf = async (node, field) =>
  new RegExp(`^${field}:(.*)`, 'm').exec(await ask(node, 'info'))?.[1];

/** A proxy that holds back the connections for which `isHeld(first bytes)` is true. What it holds is lost if one closes. */
async function startFront(targetPort, isHeld) {
  const pumps = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ host: HOST, port: targetPort, noDelay: true });
    const queue = [];
    let opening = '';
    const pump = () => {
      if (!isHeld(opening)) for (const [to, bytes] of queue.splice(0)) to.write(bytes);
    };
    pumps.add(pump);
    for (const [from, to] of [
      [client, target],
      [target, client],
    ]) {
      from.on('data', (bytes) => {
        if (from === client && opening.length < 200) opening += bytes.toString('latin1', 0, 200);
        queue.push([to, bytes]);
        pump();
      });
      from.on('error', () => {});
      from.on('close', () => {
        pumps.delete(pump);
        to.end();
      });
    }
  }).listen(0, HOST);
  await once(server, 'listening');
  atEnd(() => void server.close());
  return { port: server.address().port, release: () => [...pumps].map((pump) => pump()) };
}

/**
 * A server that everyone reaches through a proxy, at `address`. `lag(replica)` holds back what it sends to that
 * replica. `cutOff()` parts it from every other Redis and Sentinel, while its clients still reach it. `heal()` ends both.
 */
export async function startNode({ args = [], isDirect = false, peers } = {}) {
  const [port, busPort] = [await freePort(), await freePort()];
  const state = { isCutOff: false, lagging: undefined };
  const holdsData = (opening) =>
    (state.isCutOff && /REPLCONF|sentinel-/.test(opening)) || opening.includes(`\r\n${state.lagging}\r\n`);
  const holdsBus = (opening) =>
    state.isCutOff || peers.some((peer) => peer.state.isCutOff && opening.slice(40, 80) === peer.id);
  const direct = (to) => ({ port: to, release() {} });
  const front = isDirect ? direct(port) : await startFront(port, holdsData);
  const bus = isDirect || !peers ? direct(busPort) : await startFront(busPort, holdsBus);
  const cluster = {
    'cluster-enabled': 'yes',
    'cluster-port': busPort,
    'cluster-announce-ip': HOST,
    'cluster-announce-port': front.port,
    'cluster-announce-bus-port': bus.port,
  };
  const settings = Object.entries({ port, 'replica-announce-port': front.port, ...(peers && cluster) });
  const node = await startRedis(
    ...settings.flatMap(([name, value]) => [`--${name}`, String(value)]),
    ...QUICK_COPIES,
    ...args,
  );
  return Object.assign(node, {
    port,
    state,
    front,
    bus,
    address: `${HOST}:${front.port}`,
    url: `redis://${HOST}:${front.port}`,
    lag(replica) {
      state.lagging = replica.front.port;
    },
    cutOff() {
      state.isCutOff = true;
    },
    heal() {
      Object.assign(state, { isCutOff: false, lagging: undefined });
      for (const each of peers ?? [node]) for (const proxy of [each.front, each.bus]) proxy.release();
    },
  });
}

const isPrimary = async (node) => (await infoOf(node, 'role').catch(() => {})) === 'master';

/** The nodes that a primary counts as its replicas, and that have confirmed something. */
export async function replicasOf(primary, nodes) {
  const info = await ask(primary, 'info', 'replication');
  return nodes.filter(({ front }) => info.includes(`port=${front.port},state=online`));
}

export async function startReplica(primary, options = {}) {
  const args = ['--replicaof', HOST, String(primary.front.port), ...(options.args ?? [])];
  const replica = await startNode({ ...options, args });
  await until(async () => (await replicasOf(primary, [replica])).length);
  return replica;
}

export async function startSentinel(lines) {
  const [port, folder] = [await freePort(), scratchFolder()];
  const file = join(folder, 'sentinel.conf');
  writeFileSync(file, [`bind ${HOST}`, `port ${port}`, `dir ${folder}`, ...lines, ''].join('\n'));
  const process = launch('redis-server', [file, '--sentinel']);
  await process.printed(/\+monitor/);
  return { port, process };
}

/** A primary, its replicas and three Sentinels. With `isDirect` there are no proxies, as a benchmark of cost wants. */
export async function startSentinels({ replicas = 1, downAfterMs = 1000, isDirect, args } = {}) {
  const nodes = [await startNode({ isDirect, args })];
  for (let i = 0; i < replicas; i++) nodes.push(await startReplica(nodes[0], { isDirect, args }));
  const lines = [
    `sentinel monitor game ${HOST} ${nodes[0].front.port} 2`,
    `sentinel down-after-milliseconds game ${downAfterMs}`,
    'sentinel failover-timeout game 2000',
  ];
  const sentinels = [await startSentinel(lines), await startSentinel(lines), await startSentinel(lines)];
  const set = {
    url: `redis+sentinel://${sentinels.map(({ port }) => `${HOST}:${port}`)}/game`,
    nodes,
    sentinels,
    async primaries() {
      const [, port] = await ask(sentinels[0], 'sentinel', 'get-master-addr-by-name', 'game');
      return nodes.filter(({ front }) => front.port === Number(port));
    },
    /** Resolves once every node has its place, and every Sentinel could fail over. */
    settled: () =>
      until(async () => {
        const [primary] = await set.primaries();
        const isReady = async (sentinel) => {
          const list = async (what) =>
            (await ask(sentinel, 'sentinel', what, 'game')).map((each) => each.join(' '));
          const good = (await list('replicas')).filter((each) =>
            /flags slave .*master-link-status ok/.test(each),
          );
          const [, port] = await ask(sentinel, 'sentinel', 'get-master-addr-by-name', 'game');
          return (
            Number(port) === primary.front.port &&
            good.length === replicas &&
            (await list('sentinels')).length === 2
          );
        };
        return (
          (await replicasOf(primary, nodes)).length === replicas &&
          (await Promise.all(sentinels.map(isReady))).every(Boolean)
        );
      }),
  };
  await set.settled();
  return set;
}

/** Shards with equal ranges of slots, each with so many replicas. */
export async function startCluster({
  shards = 3,
  replicas = 1,
  downAfterMs = 1000,
  isDirect,
  args = [],
} = {}) {
  const nodes = [];
  const settings = ['--cluster-node-timeout', String(downAfterMs), '--cluster-require-full-coverage', 'no'];
  // A replica that has been parted from its primary for long would otherwise never stand for election.
  settings.push('--cluster-replica-validity-factor', '0', '--cluster-allow-replica-migration', 'no');
  for (let i = 0; i < shards * (1 + replicas); i++) {
    const node = await startNode({ isDirect, peers: nodes, args: [...settings, ...args] });
    node.id = await ask(node, 'cluster', 'myid');
    await ask(node, 'cluster', 'set-config-epoch', i + 1);
    const edge = (shard) => Math.round((shard * SLOTS) / shards);
    if (i < shards) await ask(node, 'cluster', 'addslotsrange', edge(i), edge(i + 1) - 1);
    for (const other of nodes) await ask(node, 'cluster', 'meet', HOST, other.front.port, other.bus.port);
    nodes.push(node);
  }
  for (const [i, node] of nodes.slice(shards).entries())
    await until(() => ask(node, 'cluster', 'replicate', nodes[i % shards].id));
  const set = {
    url: `redis+cluster://${nodes.slice(0, shards).map(({ address }) => address)}`,
    nodes,
    async primaries() {
      const roles = await Promise.all(nodes.map(isPrimary));
      return nodes.filter((_, index) => roles[index]);
    },
    settled: () =>
      until(async () => {
        const isWell = async (node) => {
          const map = await ask(node, 'cluster', 'nodes');
          const hasAll = !map.includes('fail') && (map.match(/slave/g) ?? []).length === shards * replicas;
          const isCopied = (await isPrimary(node))
            ? (await replicasOf(node, nodes)).length === replicas
            : (await infoOf(node, 'master_link_status')) === 'up';
          return hasAll && isCopied && (await ask(node, 'cluster', 'info')).includes('cluster_state:ok');
        };
        return (await Promise.all(nodes.map(isWell))).every(Boolean);
      }),
  };
  await set.settled();
  return set;
}
