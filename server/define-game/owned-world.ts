import { matchMaker } from '@colyseus/core';
import type { Logger } from 'pino';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { closeCodes, type Notice } from '../../shared/protocol/room.ts';
import { clearLoadCount, countLoad, park, queueLastTry } from '../core/load-attempts.ts';
import type { Loop } from '../core/loop.ts';
import { HistoryWriter, requireWorld } from '../storage/history.ts';
import { keepJournal } from '../storage/kept-journal.ts';
import type { Owner, Store, StoredWorld } from '../storage/store.ts';
import type { Game } from './define-game.ts';
import { type Ending, LiveWorld } from './live-world.ts';
import { loadWorld, settleLoad } from './load-world.ts';
import { lastRollback } from './rollback-notice.ts';
import { ROOM_NAME, type RoomSetup, type WorldRoom } from './world-room.ts';
import { describeSize, type WorldSize, WorldTooLarge } from './world-size.ts';

export interface Surroundings extends Pick<RoomSetup, 'quotas'> {
  store: Store;
  loop: Loop;
  log: Logger;
  releaseOf(game: Game): string;
  isStoreBrimming(): Promise<boolean>;
  saved(elapsedMs: number): void;
}

export interface OwnedWorld {
  world: LiveWorld;
  room: WorldRoom;
  /** Resolves once the world is released and its clients are sent on. */
  ended: Promise<Ending>;
}

const notices = {
  saveFailed: { code: 'save_failed', message: 'An automatic save failed. No play has been lost.' },
  ruleFailed: { code: 'rule_failed', message: 'The game hit a fault, and goes back to its last good tick.' },
} satisfies Record<string, Notice>;

const WAY_OUT = 'No play is lost: it can be exported as it is, or rolled back to an earlier save';

const parkTooLarge = (store: Store, id: string, error: unknown) =>
  park(store, id, `${messageOf(error)}. ${WAY_OUT}`);

const sizeWarning = (size: WorldSize): Notice => ({
  code: 'too_large',
  message: `The world is growing too large: it has ${describeSize(size)}. Past that, play stops.`,
});

/** What follows a world's ending: a report if it was a fault, then its release, then its room's. */
async function windUp(
  { store, loop, log }: Surroundings,
  { world, room }: Omit<OwnedWorld, 'ended'>,
  history: HistoryWriter,
  ending: Ending,
): Promise<Ending> {
  const { id } = world;
  loop.remove(world);
  if (ending.reason === 'fault' && ending.error instanceof WorldTooLarge) {
    log.error({ err: ending.error }, 'the world has outgrown a save, and is parked');
    room.tell('notice', {
      code: 'too_large',
      message: (await parkTooLarge(store, id, ending.error)).message,
    });
  } else if (ending.reason === 'fault') {
    log.error({ err: ending.error, tick: world.simulation.state.world.tick }, 'a rule failed');
    room.tell('notice', notices.ruleFailed);
    await keepJournal(store, id, history, 'Fault report', ending.unstored).catch((err) =>
      log.error({ err }, 'no fault report was kept'),
    );
  }
  if (ending.reason === 'closed' || (ending.reason === 'fenced' && ending.afterOutage))
    await clearLoadCount(store, id);
  if (ending.reason === 'fenced') log.info('room closed: its world was moved, rolled back or deleted');
  // Released first, so that the clients' next join finds it free.
  await store.release(id, world.fence).catch(() => {});
  void room.disconnect(closeCodes.moved);
  return ending;
}

async function hydrate(
  around: Surroundings,
  game: Game,
  stored: StoredWorld,
  owner: Required<Owner>,
  endTry: () => void,
): Promise<OwnedWorld> {
  const { store, loop, log } = around;
  const { id } = stored.record;
  await countLoad(store, stored);
  const loaded = await loadWorld(store, game, stored);
  const history = new HistoryWriter(store, id, owner.fence, loaded.opened.base, around.isStoreBrimming);
  const loadNotices = await settleLoad(store, id, loaded, history);
  for (const { code } of loadNotices)
    log.warn({ err: loaded.opened.damage, divergedAt: loaded.divergedAt }, code);
  const rollback = lastRollback(await store.listRevisions(id));

  let room: WorldRoom;
  let warnedOfSize = false;
  let onEnded: (ending: Ending) => void;
  const ending = new Promise<Ending>((resolve) => {
    onEnded = resolve;
  });
  const world = new LiveWorld(id, loaded.simulation, owner.fence, history, loaded.journal.to, {
    stored() {
      endTry();
      room.publish();
    },
    saved(saved, elapsedMs) {
      around.saved(elapsedMs);
      room.tell('saved', saved);
    },
    autosaveFailed(err) {
      log.error({ err }, 'autosave failed');
      room.tell('notice', notices.saveFailed);
    },
    nearlyTooLarge(size) {
      if (warnedOfSize) return;
      warnedOfSize = true;
      log.warn(size, 'the world is growing too large for a save');
      room.tellFromNowOn(sizeWarning(size));
    },
    ended(how) {
      endTry();
      onEnded(how);
    },
  });
  const setup: RoomSetup = {
    roomId: owner.roomId,
    world,
    notices: loadNotices,
    rollback,
    release: around.releaseOf(game),
    members: async () => (await requireWorld(store, id)).record.members,
    waitingForStore: () => loop.waitingForStore,
    quotas: around.quotas,
    report: (err) => log.error({ err }, 'room error'),
  };
  await matchMaker.createRoom(ROOM_NAME, { setup });
  room = matchMaker.getLocalRoomById(owner.roomId) as WorldRoom;
  loop.add(world);
  return { world, room, ended: ending.then((how) => windUp(around, { world, room }, history, how)) };
}

/** Loads a world that this process has just acquired into a new room. If that fails, it lets the world go. */
export async function openOwned(around: Surroundings, game: Game, id: string, owner: Required<Owner>) {
  const log = around.log.child({ world: id });
  let endTry = () => {};
  try {
    // Read only now: until it was acquired, its last owner could still save.
    const stored = await requireWorld(around.store, id);
    endTry = await queueLastTry(stored);
    return await hydrate({ ...around, log }, game, stored, owner, endTry);
  } catch (cause) {
    endTry();
    let error =
      cause instanceof TidekeepError
        ? cause
        : new TidekeepError('internal', `The world failed to load: ${messageOf(cause)}`, { cause });
    if (error instanceof WorldTooLarge) error = await parkTooLarge(around.store, id, error);
    log.error({ err: cause }, 'load failed');
    if (error.code !== 'internal' && error.code !== 'parked') await clearLoadCount(around.store, id);
    await around.store.release(id, owner.fence).catch(() => {});
    throw error;
  }
}
