import { LocalDriver, LocalPresence, matchMaker, requestFromIPC, subscribeIPC } from '@colyseus/core';
import type { Logger } from 'pino';
import { type ErrorCode, messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Seat } from '../../shared/protocol/http.ts';
import type { Store } from '../storage/store.ts';
import { ROOM_NAME, type Ticket } from './world-room.ts';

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
  };
  const driver = new RedisDriver(options);
  const presence = new RedisPresence(options);
  // An error carries its command, which may be AUTH with the password, and Colyseus prints some errors whole.
  // Listening also keeps ioredis from printing each failed dial. The store reports the outage.
  for (const client of [
    Reflect.get(driver, '_client'),
    Reflect.get(presence, 'pub'),
    Reflect.get(presence, 'sub'),
  ]) {
    client.on('error', (error: { command?: unknown }) => delete error.command);
    logFailures(client, ['quit'], log);
  }
  logFailures(driver, ['persist', 'update', 'remove'], log);
  logFailures(presence, ['publish', 'unsubscribe', 'hset', 'hdel'], log);
  return { presence, driver };
}

/** What one process asks of a world's owner. */
export interface OwnerCalls {
  seat(worldId: string, ticket: Ticket): Promise<Seat | undefined>;
  checkMembers(worldId: string): Promise<void>;
}

type Reply = { value?: unknown; error?: { code: ErrorCode; message: string } };

const channelOf = (processId: string) => `tidekeep:${processId}`;

export async function answerCalls(calls: OwnerCalls, log: Logger): Promise<void> {
  await subscribeIPC(
    matchMaker.presence,
    channelOf(matchMaker.processId),
    async (method, args): Promise<Reply> => {
      try {
        return { value: await Reflect.apply(calls[method as keyof OwnerCalls], calls, args) };
      } catch (error) {
        return error instanceof TidekeepError ? { error: { code: error.code, message: error.message } } : {};
      }
    },
  );
  // Only from here on, because a Redis that allows no subscription at all must fail the start.
  logFailures(matchMaker.presence, ['subscribe'], log);
}

/** Resolves to nothing if the owner does not answer in time. */
export async function callOwner<Method extends keyof OwnerCalls>(
  processId: string,
  timeoutMs: number,
  method: Method,
  ...args: Parameters<OwnerCalls[Method]>
) {
  const request = requestFromIPC<Reply>(matchMaker.presence, channelOf(processId), method, args, timeoutMs);
  const { value, error } = await request.catch((): Reply => ({}));
  if (error) throw new TidekeepError(error.code, error.message);
  return value as Awaited<ReturnType<OwnerCalls[Method]>> | undefined;
}

/** Colyseus's listings never expire, so those of processes without a lease are removed here. */
export async function sweepListings(store: Store): Promise<void> {
  const listed = [...(await matchMaker.query({ name: ROOM_NAME })), ...(await matchMaker.stats.fetchAll())];
  const alive = new Set((await store.listProcesses()).map(({ id }) => id));
  const listening = await matchMaker.presence.channels('p:*');
  for (const processId of new Set(listed.map((each) => each.processId))) {
    // One that still listens is only stalled, or is another Colyseus server on the same Redis.
    if (alive.has(processId) || listening.includes(`p:${processId}`)) continue;
    await matchMaker.driver.cleanup?.(processId);
    await matchMaker.stats.excludeProcess(processId);
  }
}
