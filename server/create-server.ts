import { once } from 'node:events';
import type { Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { format } from 'node:util';
import { Server as ColyseusServer, LocalDriver, LocalPresence, matchMaker } from '@colyseus/core';
import type { Logger } from 'pino';
import { TidekeepError } from '../shared/protocol/errors.ts';
import { requirePrivateMembers } from './colyseus/members.ts';
import { runningServer } from './colyseus/server.ts';
import { SeatedTransport } from './colyseus/socket-transport.ts';
import { checkHandlers, type EffectHandlers } from './core/effects.ts';
import { useCore } from './core/shared-core.ts';
import type { Game } from './define-game/define-game.ts';
import { checkGameModules } from './define-game/game-modules.ts';
import { Host } from './define-game/host.ts';
import { ServerWorlds, type Worlds } from './define-game/server-worlds.ts';
import { ROOM_NAME, WorldRoom } from './define-game/world-room.ts';
import { listensEverywhere, reachableHost } from './http/addresses.ts';
import { type AppOptions, createApp } from './http/app.ts';
import { createHttpServer } from './http/http-server.ts';
import { buildOf } from './http/page.ts';
import type { CapacityOptions } from './ops/capacity.ts';
import { createLog } from './ops/log.ts';
import { Ops } from './ops/ops.ts';
import { LocalBus } from './storage/bus.ts';
import type { Store } from './storage/store.ts';
import { openStore, type StoreOptions } from './storage/stores/open-store.ts';
import { MOST_PROCESSES } from './workers/messages.ts';
import { Parent } from './workers/parent.ts';
import { parent } from './workers/parent-link.ts';
import { joinParent } from './workers/worker.ts';
import { WorkerPort } from './workers/worker-port.ts';

export interface ServerOptions
  extends AppOptions,
    CapacityOptions,
    Pick<StoreOptions, 'allowUnsafeRedis' | 'replicas'> {
  games: readonly Game[];
  /** A folder, a database's URL or an open store, which the server closes when it stops. By default, `./data`. */
  store?: string | Store;
  /** What the rules' `effect` calls run, by name. Each is tried until it resolves, always with the same key. */
  effects?: EffectHandlers;
  port?: number;
  /** By default only this machine can connect. */
  host?: string;
  /**
   * Runs this many workers behind the one port. Each runs your whole program again, and the call resolves in each of
   * them. In the first process, which only looks after them, it never does.
   */
  processes?: number;
  /** With `false`, a world runs in the process that was asked for it, and none moves by itself. */
  balance?: boolean;
  /** Where clients reach this very server, when there are several. */
  publicUrl?: string;
  log?: Logger;
  /** Whether SIGTERM, SIGINT and SIGHUP stop the server and end the process, as they do by default. */
  handleSignals?: boolean;
}

export interface TidekeepServer {
  port: number;
  url: string;
  /** Where other devices on the network reach it, if they can. */
  shareUrl?: string;
  /** Creates, reads and commands worlds, whichever process they run in. */
  worlds: Worlds;
  host: Host;
  colyseus: ColyseusServer;
  /** True in only one worker, and never in a replacement: for what a program does once. True with no workers. */
  isFirst: boolean;
  /** Saves and hands on every world, in every worker. Rejects if a last save was not stored. */
  stop(): Promise<void>;
}

interface Parts {
  /** Lets go of the store. */
  done(): Promise<void>;
  host: Host;
  worlds: ServerWorlds;
  http: HttpServer;
  colyseus: ColyseusServer;
}

const GOODBYE_MS = 1000;

/**
 * Colyseus logs each bad frame and refused join as an error, which anyone could flood a log with. A process that
 * has rooms of its own too needs to hear of their errors.
 */
function quietLogger(log: Logger) {
  const debug = (...parts: unknown[]) => log.debug({ parts }, 'colyseus');
  const at =
    (level: 'warn' | 'error') =>
    (...parts: unknown[]) =>
      Object.keys(matchMaker.getAllHandlers()).some((name) => !name.startsWith(ROOM_NAME))
        ? log[level](format(...parts))
        : debug(...parts);
  return { trace: debug, debug, info: debug, warn: at('warn'), error: at('error') };
}

function stopAndExit(stop: () => Promise<void>, log: Logger): void {
  stop().then(
    () => process.exit(0),
    (err) => {
      log.error({ err }, 'stopped without saving');
      process.exit(1);
    },
  );
}

/** A process has one matchmaker. If it is the user's own, it keeps their presence, driver and logger. */
function shareColyseus(colyseus: ColyseusServer): ColyseusServer {
  colyseus.define(ROOM_NAME, WorldRoom);
  return colyseus;
}

/**
 * Colyseus never gets to listen, so its matchmaking routes and its open CORS do not exist here. It knows only this
 * process: leases say where a world runs, and the store's bus carries calls.
 */
function createColyseus(transport: SeatedTransport, log: Logger) {
  const colyseus = new ColyseusServer({
    presence: new LocalPresence(),
    driver: new LocalDriver(),
    transport,
    gracefullyShutdown: false,
    logger: quietLogger(log),
  });
  colyseus.define(ROOM_NAME, WorldRoom);
  return colyseus;
}

/** Resolves to the port that it got. */
async function listen({ http }: Parts, port: number, listenHost: string, isShared: boolean): Promise<number> {
  await matchMaker.onReady;
  if (!isShared) await matchMaker.accept();
  if (parent) return parent.place.port;
  await once(http.listen(port, listenHost), 'listening');
  return (http.address() as AddressInfo).port;
}

async function shutDown({ done, host, worlds, http, colyseus }: Parts): Promise<void> {
  host.stop();
  const [handedOn] = await Promise.all([host.core.handOverAll(), worlds.stop()]);
  await Promise.race([colyseus.gracefullyShutdown(false), sleep(GOODBYE_MS, undefined, { ref: false })]);
  http.close().closeAllConnections();
  await done();
  if (!handedOn)
    throw new TidekeepError(
      'store_unavailable',
      'A last save was not stored in time. Its world resumes from its journal',
    );
}

function urlsOf(listenHost: string, directUrl: string, port: number): { url: string; shareUrl?: string } {
  const localUrl = `http://localhost:${port}`;
  if (listensEverywhere(listenHost)) return { url: localUrl, shareUrl: directUrl };
  return { url: listenHost === '127.0.0.1' ? localUrl : directUrl };
}

/**
 * Another server of a shared store can have any host name, and can start after a page has loaded, so that page must be
 * free to open a socket anywhere. Its scripts and requests stay bound to its own origin.
 */
function socketSources({ bus }: Store, publicUrl: URL | undefined): string[] {
  if (!(bus instanceof LocalBus)) return ['ws:', 'wss:'];
  return publicUrl ? [`ws://${publicUrl.hostname}:*`, `wss://${publicUrl.hostname}:*`] : [];
}

const withDefaults = (options: ServerOptions) => ({
  ...options,
  port: options.port ?? 2567,
  host: options.host ?? '127.0.0.1',
  store: options.store ?? 'data',
  log: options.log ?? createLog(),
});

type Settings = ReturnType<typeof withDefaults>;

const storeOptionsOf = ({ allowUnsafeRedis, replicas }: Settings): StoreOptions => ({
  allowUnsafeRedis,
  replicas,
});

/** Looks after workers until the process ends, or rejects if they cannot start. */
async function runParent(processes: number, settings: Settings): Promise<never> {
  if (!Number.isInteger(processes) || processes < 1 || processes > MOST_PROCESSES)
    throw new Error(`processes must be a whole number from 1 to ${MOST_PROCESSES}`);
  if (runningServer())
    throw new Error(
      "processes cannot be used beside a Colyseus server of your own, whose clients would not reach their room's worker. Run several such processes on one store instead, each with its own ports",
    );
  const { store: named } = settings;
  const store = typeof named === 'string' ? await openStore(named, storeOptionsOf(settings)) : named;
  await new Parent({ ...settings, processes, store }).start();
  return new Promise(() => {});
}

async function runServer(options: Settings): Promise<TidekeepServer> {
  const { games, host: listenHost, log, balance = true } = options;
  const publicUrl = options.publicUrl ? new URL(options.publicUrl) : undefined;
  const page = options.page && resolve(options.page);
  const gameModules = await checkGameModules(options.gameModules, games, log);
  const { core, done } = await useCore(options.store, { ...storeOptionsOf(options), closesStore: true });
  const host = new Host({ core, games, log, build: buildOf(page), balance });
  const ops = new Ops(host, log, options);

  let urls: ReturnType<typeof urlsOf> | undefined;
  const shareUrl = () => urls?.shareUrl;
  const sockets = socketSources(core.store, publicUrl);
  const app = createApp({ ...options, page, gameModules, host, ops, log, socketSources: sockets, shareUrl });
  const http = createHttpServer(app, options);
  const workerPort = parent && new WorkerPort(parent, http);
  const transport = new SeatedTransport(http, { publicUrl, forward: workerPort?.forward.bind(workerPort) });
  const shared = runningServer();
  const colyseus = shared ? shareColyseus(shared) : createColyseus(transport, log);
  const worlds = new ServerWorlds(host, log, {
    hasOwnAccounts: options.identify !== undefined,
    requireRoomInStore: () => ops.requireRoomInStore(),
  });
  const parts = { done, host, worlds, http, colyseus };

  let stopping: Promise<void> | undefined;
  const stop = () => {
    parent?.send({ type: 'leaving' });
    stopping ??= shutDown(parts);
    return stopping;
  };
  const port = await listen(parts, options.port, listenHost, !!shared).catch(async (error) => {
    await stop().catch(() => {});
    throw error;
  });
  const address = `${reachableHost(listenHost)}:${port}`;
  urls = urlsOf(listenHost, `http://${address}`, port);
  await Promise.all([host.start(address), ops.operator.listen()]);
  await worlds.start();
  core.effects.add(options.effects ?? {}, log);

  const exit = () => stopAndExit(stop, log);
  if (options.handleSignals ?? true) process.on('SIGTERM', exit).on('SIGINT', exit).on('SIGHUP', exit);
  const server = { port, ...urls, worlds, host, colyseus, isFirst: true, stop };
  if (!workerPort) return server;
  const worker = { port: workerPort, placement: core.placement, seatId: matchMaker.processId, stop, exit };
  return { ...server, ...(await joinParent(worker)) };
}

/** Starts a server for these games, and resolves once it is listening. One per process. */
export async function createServer(options: ServerOptions): Promise<TidekeepServer> {
  requirePrivateMembers();
  checkHandlers(options.effects ?? {});
  const settings = withDefaults(options);
  if (parent) return runServer(settings).catch(parent.failToStart);
  return options.processes === undefined ? runServer(settings) : runParent(options.processes, settings);
}
