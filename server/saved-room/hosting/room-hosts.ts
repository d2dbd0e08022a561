// Finds the SavedRooms among a server's room definitions, and keeps one host for each of their stores.
import { logger, matchMaker, type RegisteredHandler, type Room } from '@colyseus/core';
import { messageOf } from '../../../shared/protocol/errors.ts';
import type { Core } from '../../core/core.ts';
import { storeKeyOf, useCore } from '../../core/shared-core.ts';
import type { Store } from '../../storage/store.ts';
import { isObject } from '../graph/graph.ts';
import type { LiveRoom } from '../live-room.ts';
import { readSaving, type Saving } from '../saving-options.ts';
import { endRelays } from './relay.ts';
import { RoomHost } from './room-host.ts';
import { Sweeper } from './sweeper.ts';

interface Hosting {
  host: RoomHost;
  sweeper: Sweeper;
  done(): Promise<void>;
}

/** Marks `SavedRoom` and its subclasses. */
export const IS_SAVED_ROOM = Symbol('a SavedRoom');

/** Nothing for a stock room, and for a SavedRoom that is still being created. */
export const liveRoomOf = (room: Room): LiveRoom | undefined => Reflect.get(room, IS_SAVED_ROOM)?.();

const effectLog = {
  warn: (facts: object, message: string) => logger.warn(message, facts),
  error: (facts: object, message: string) => logger.error(message, facts),
};

const hostings = new Map<string | Store, Promise<Hosting>>();
const hostsByCore = new WeakMap<Core, RoomHost>();
const watchers: ((host: RoomHost) => Promise<void>)[] = [];
const samples = new WeakMap<object, Room>();

/** `saving` is a field of each room, so it takes an instance to read it. That one is never set up. */
function sampleOf({ klass }: RegisteredHandler): Room {
  if (!samples.has(klass)) samples.set(klass, new klass());
  return samples.get(klass) as Room;
}

export const savingOf = (definition: RegisteredHandler): Saving =>
  readSaving(Reflect.get(sampleOf(definition), 'saving'), definition.klass.name);

export const savedDefinitions = (): RegisteredHandler[] =>
  Object.values(matchMaker.getAllHandlers()).filter(({ klass }) => IS_SAVED_ROOM in klass);

/** The objects that every room of a definition is given, by its class or by its options. */
export const sharedValuesOf = (definition: RegisteredHandler): Set<unknown> =>
  new Set(
    [...Object.values(sampleOf(definition)), ...Object.values(definition.options ?? {})].filter(isObject),
  );

function usesStore(definition: RegisteredHandler, key: string | Store): boolean {
  const { store } = Reflect.get(sampleOf(definition), 'saving') ?? {};
  return !!store && storeKeyOf(store) === key;
}

async function startHosting(
  key: string | Store,
  { store, allowUnsafeRedis, replicas }: Saving,
): Promise<Hosting> {
  const { core, done } = await useCore(store, { allowUnsafeRedis, replicas });
  const host = new RoomHost(core);
  const roomNames = () => savedDefinitions().flatMap((each) => (usesStore(each, key) ? [each.name] : []));
  core.on('storeLost', (error) => logger.error(`The store is away, so play is paused: ${messageOf(error)}`));
  core.on('storeBack', () => logger.info('The store is back'));
  core.store.watch(({ message, isActive }) => logger[isActive ? 'warn' : 'info'](message));
  hostsByCore.set(core, host);
  await Promise.all([host.calls.listen(), ...watchers.map((watcher) => watcher(host))]);
  return { host, sweeper: new Sweeper(host, roomNames), done };
}

function hostingFor(saving: Saving): Promise<Hosting> {
  const key = storeKeyOf(saving.store);
  const known = hostings.get(key);
  if (known) return known;
  const hosting = startHosting(key, saving);
  hostings.set(key, hosting);
  hosting.catch(() => hostings.delete(key));
  return hosting;
}

const hostingsOf = (store?: string | Store) =>
  [...hostings].filter(([key]) => !store || key === storeKeyOf(store));

export const hostFor = async (saving: Saving): Promise<RoomHost> => (await hostingFor(saving)).host;

/** With `store`, only the one of that store. */
export async function allHosts(store?: string | Store): Promise<RoomHost[]> {
  return (await Promise.all(hostingsOf(store).map(([, hosting]) => hosting))).map(({ host }) => host);
}

export const hostOn = (core: Core): RoomHost | undefined => hostsByCore.get(core);

/** Calls `watcher` at least once with each host that there is, and with each later one before that takes a room. */
export function watchHosts(watcher: (host: RoomHost) => Promise<void>): void {
  watchers.push(watcher);
  // Whoever started a host reports its failure.
  for (const hosting of hostings.values())
    hosting.then(
      ({ host }) => watcher(host),
      () => {},
    );
}

/** Opens the store of each SavedRoom that is defined, and resumes the rooms that were running. */
export async function startHosts(): Promise<void> {
  const start = async (saving: Saving) => {
    const hosting = await hostingFor(saving);
    if (saving.effects) hosting.host.core.effects.add(saving.effects, effectLog);
    return hosting;
  };
  const started = await Promise.all(savedDefinitions().map(savingOf).map(start));
  await Promise.all([...new Set(started)].map(({ sweeper }) => sweeper.start()));
}

/** Hands over whatever still runs, and lets go of the stores. With `store`, only of that one. */
export async function stopHosts(store?: string | Store): Promise<void> {
  if (!store) endRelays();
  const stopping = hostingsOf(store);
  for (const [key] of stopping) hostings.delete(key);
  const stop = async ({ host, sweeper, done }: Hosting) => {
    sweeper.stop();
    if (!(await host.core.handOverAll()))
      logger.error('A last save was not stored in time. Its room resumes from its journal');
    await done();
  };
  await Promise.all(stopping.map(([, hosting]) => hosting.then(stop, () => {})));
}
