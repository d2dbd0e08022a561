import { LocalDriver, LocalPresence, matchMaker } from '@colyseus/core';
import type { Logger } from 'pino';
import { messageOf } from '../../shared/protocol/errors.ts';
import { redisClientsOf } from '../colyseus/server.ts';
import type { Store } from '../storage/store.ts';
import { ROOM_NAME } from './world-room.ts';

/**
 * Colyseus awaits few of its writes, so one that Redis refuses would be an unhandled rejection, which ends a
 * process. None is needed for play: leases say where a world runs, and a call that gets no answer is made again.
 */
function logFailures<Target extends object>(target: Target, methods: (keyof Target & string)[], log: Logger) {
  for (const method of methods) {
    const call = (target[method] as (...args: unknown[]) => Promise<unknown>).bind(target);
    const report = (error: unknown) =>
      log.warn({ method, cause: messageOf(error) }, 'Redis did not take a write from Colyseus');
    Reflect.set(target, method, (...args: unknown[]) => call(...args).catch(report));
  }
}

/** Colyseus's presence and driver: on the store's Redis when it has one, or else for this process alone. */
export async function colyseusBackend({ redisUrl }: Pick<Store, 'redisUrl'>, log: Logger) {
  if (!redisUrl) return { presence: new LocalPresence(), driver: new LocalDriver() };
  // Each brings its own copy of ioredis, which a server without Redis need not wait for.
  const [{ RedisDriver }, { RedisPresence }] = await Promise.all([
    import('@colyseus/redis-driver'),
    import('@colyseus/redis-presence'),
  ]);
  const url = new URL(redisUrl);
  const options = {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    tls: url.protocol === 'rediss:' ? {} : undefined,
    // Colyseus caches a rejection for ever, so through an outage its commands must wait rather than fail.
    maxRetriesPerRequest: null,
    retryStrategy: () => 200,
    // In a failover hundreds of listings change at once, and Redis flushes its disk once for each batch.
    enableAutoPipelining: true,
  };
  const driver = new RedisDriver(options);
  const presence = new RedisPresence(options);
  // An error carries its command, which may be AUTH with the password, and Colyseus prints some errors whole.
  // Listening also keeps ioredis from printing each failed dial. The store reports the outage.
  for (const client of redisClientsOf(driver, presence)) {
    client.on('error', (error: { command?: unknown }) => delete error.command);
    logFailures(client, ['quit'], log);
  }
  logFailures(driver, ['persist', 'update', 'remove'], log);
  logFailures(presence, ['publish', 'unsubscribe', 'hset', 'hdel'], log);
  return { presence, driver };
}

/** Called once the host listens for calls, because a Redis that allows no subscription at all must fail the start. */
export function logFailedSubscriptions(log: Logger): void {
  logFailures(matchMaker.presence, ['subscribe'], log);
}

/** Colyseus's listings never expire, so those of processes that no longer listen are removed here. */
export async function sweepListings(): Promise<void> {
  const listed = [...(await matchMaker.query({ name: ROOM_NAME })), ...(await matchMaker.stats.fetchAll())];
  const listening = await matchMaker.presence.channels('p:*');
  for (const processId of new Set(listed.map((each) => each.processId))) {
    if (processId === matchMaker.processId || listening.includes(`p:${processId}`)) continue;
    await matchMaker.driver.cleanup?.(processId);
    await matchMaker.stats.excludeProcess(processId);
  }
}
