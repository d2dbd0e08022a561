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
import type { Store } from './storage/store.ts';

export interface ServerOptions extends AppOptions, CapacityOptions {
  games: readonly Game[];
  /** A folder, a Redis URL or an open store, which the server closes when it stops. By default, `./data`. */
  store?: string | Store;
  /** What the rules' `effect` calls run, by name. Each is tried until it resolves, always with the same key. */
  effects?: EffectHandlers;
  port?: number;
  /** By default only this machine can connect. */
  host?: string;
  /** Where clients reach this very process, when there are several. */
  publicUrl?: string;
  allowUnsafeRedis?: boolean;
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
  /** Saves and hands on every world. Rejects if a last save was not stored. */
  stop(): Promise<void>;
}

interface Parts {
  /** Lets go of the store. */
  done(): Promise<void>;
  host: Host;
  worlds: ServerWorlds;
  ops: Ops;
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
      Object.keys(matchMaker.getAllHandlers()).length > 1 ? log[level](format(...parts)) : debug(...parts);
  return { trace: debug, debug, info: debug, warn: at('warn'), error: at('error') };
}

function handleSignals(server: TidekeepServer, log: Logger): void {
  const stop = () =>
    server.stop().then(
      () => process.exit(0),
      (err) => {
        log.error({ err }, 'stopped without saving');
        process.exit(1);
      },
    );
  process.on('SIGTERM', stop).on('SIGINT', stop).on('SIGHUP', stop);
}

/** A process has one matchmaker. If it is the user's own, it keeps their presence, driver and logger. */
function shareColyseus(colyseus: ColyseusServer, http: HttpServer): ColyseusServer {
  new SeatedTransport(http);
  colyseus.define(ROOM_NAME, WorldRoom);
  return colyseus;
}

/**
 * Colyseus never gets to listen, so its matchmaking routes and its open CORS do not exist here. It knows only this
 * process: leases say where a world runs, and the store's bus carries calls.
 */
function createColyseus(http: HttpServer, log: Logger, publicUrl?: URL) {
  const colyseus = new ColyseusServer({
    presence: new LocalPresence(),
    driver: new LocalDriver(),
    transport: new SeatedTransport(http),
    publicAddress: publicUrl && publicUrl.host + publicUrl.pathname.replace(/\/+$/, ''),
    selectProcessIdToCreateRoom: async () => matchMaker.processId,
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
  await once(http.listen(port, listenHost), 'listening');
  return (http.address() as AddressInfo).port;
}

async function shutDown({ done, host, worlds, ops, http, colyseus }: Parts): Promise<void> {
  host.stop();
  const [handedOn] = await Promise.all([host.core.drain(), worlds.stop()]);
  await Promise.race([colyseus.gracefullyShutdown(false), sleep(GOODBYE_MS, undefined, { ref: false })]);
  http.close().closeAllConnections();
  ops.stop();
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

/** Starts a server for these games, and resolves once it is listening. One per process. */
export async function createServer(options: ServerOptions): Promise<TidekeepServer> {
  requirePrivateMembers();
  checkHandlers(options.effects ?? {});
  const { games, port: wantedPort = 2567, host: listenHost = '127.0.0.1', allowUnsafeRedis } = options;
  const { store: location = 'data', log = createLog() } = options;
  const publicUrl = options.publicUrl ? new URL(options.publicUrl) : undefined;
  const page = options.page && resolve(options.page);
  const gameModules = await checkGameModules(options.gameModules, games, log);
  const { core, done } = await useCore(location, { allowUnsafeRedis, closesStore: true });
  const { store } = core;
  const host = new Host({ core, games, log, build: buildOf(page) });
  const ops = new Ops(host, log, options);

  let urls: ReturnType<typeof urlsOf> | undefined;
  const directHost = reachableHost(listenHost);
  const socketHost = publicUrl?.hostname ?? (store.redisUrl && directHost);
  const shareUrl = () => urls?.shareUrl;
  const app = createApp({ ...options, page, gameModules, host, ops, log, socketHost, shareUrl });
  const http = createHttpServer(app, options);
  const shared = runningServer();
  const colyseus = shared ? shareColyseus(shared, http) : createColyseus(http, log, publicUrl);
  const worlds = new ServerWorlds(host, log, {
    hasOwnAccounts: options.identify !== undefined,
    requireRoomInStore: () => ops.requireRoomInStore(),
  });
  const parts = { done, host, worlds, ops, http, colyseus };

  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= shutDown(parts));
  const port = await listen(parts, wantedPort, listenHost, !!shared).catch(async (error) => {
    await stop().catch(() => {});
    throw error;
  });
  const address = `${directHost}:${port}`;
  urls = urlsOf(listenHost, `http://${address}`, port);
  await host.start(address);
  await worlds.start();
  core.effects.add(options.effects ?? {}, log);

  const server = { port, ...urls, worlds, host, colyseus, stop };
  if (options.handleSignals ?? true) handleSignals(server, log);
  return server;
}
