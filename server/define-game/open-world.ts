import { matchMaker } from '@colyseus/core';
import type { Logger } from 'pino';
import { hasCode, messageOf } from '../../shared/protocol/errors.ts';
import { closeCodes, type Notice } from '../../shared/protocol/room.ts';
import { createRoomHere } from '../colyseus/server.ts';
import type { Lease } from '../core/lease.ts';
import { park } from '../core/load-attempts.ts';
import type { Ending } from '../core/world-source.ts';
import { keepJournal } from '../storage/kept-journal.ts';
import type { Store, WholeWorld } from '../storage/store.ts';
import type { Game } from './define-game.ts';
import { LiveWorld, type Unstored } from './live-world.ts';
import { loadWorld, settleLoad } from './load-world.ts';
import { lastRollback } from './rollback-notice.ts';
import { wentBackNotice } from './went-back.ts';
import { ROOM_NAME, type RoomSetup, type WorldRoom } from './world-room.ts';
import { describeSize, type WorldSize, WorldTooLarge } from './world-size.ts';

export interface Opening extends Pick<RoomSetup, 'quotas' | 'roomId' | 'release'> {
  game: Game;
  lease: Lease;
  log: Logger;
}

const notices = {
  saveFailed: { code: 'save_failed', message: 'An automatic save failed. No play has been lost.' },
  ruleFailed: { code: 'rule_failed', message: 'The game hit a fault, and goes back to its last good tick.' },
} satisfies Record<string, Notice>;

const WENT_BACK = 'the store has gone back, and lost play that players had seen';
const WAY_OUT = 'No play is lost: it can be exported as it is, or rolled back to an earlier save';

const parkTooLarge = (store: Store, id: string, error: unknown) =>
  park(store, id, `${messageOf(error)}. ${WAY_OUT}`);

const sizeWarning = (size: WorldSize): Notice => ({
  code: 'too_large',
  message: `The world is growing too large: it has ${describeSize(size)}. Past that, play stops.`,
});

async function hydrate({ game, lease, log, ...given }: Opening, stored: WholeWorld): Promise<WorldRoom> {
  const { id, core } = lease;
  const { store } = core;
  const loaded = await loadWorld(store, game, stored, lease.watch);
  const { simulation } = loaded;
  const history = lease.history(loaded.opened.base);
  const loadNotices = await settleLoad(store, id, loaded, history);
  for (const { code } of loadNotices)
    log.warn({ err: loaded.opened.damage, divergedAt: loaded.divergedAt }, code);
  if (lease.lostFrames > 0) {
    log.error({ frames: lease.lostFrames }, WENT_BACK);
    loadNotices.push(wentBackNotice(lease.lostFrames, game.tickRate));
  }
  const { revisions } = stored;
  const rollback = lastRollback(revisions);
  const position = loaded.journal.to;
  const wasReset =
    position === 0 || revisions.findLast(({ source }) => source !== undefined)?.position === position;

  async function windUp(ending: Ending, unstored: Unstored | undefined): Promise<void> {
    if (ending.reason === 'fenced' && ending.lostFrames) {
      log.error({ frames: ending.lostFrames }, WENT_BACK);
      return room.tell('notice', wentBackNotice(ending.lostFrames, game.tickRate));
    }
    if (ending.reason === 'fenced') log.info('room closed: its world was moved, rolled back or deleted');
    if (ending.reason !== 'fault') return;
    if (hasCode(ending.error, 'parked')) {
      log.error('the rules of a world keep stalling the process, and it is parked');
      return room.tell('notice', { code: 'parked', message: ending.error.message });
    }
    if (ending.error instanceof WorldTooLarge) {
      log.error({ err: ending.error }, 'the world has outgrown a save, and is parked');
      const { message } = await parkTooLarge(store, id, ending.error);
      return room.tell('notice', { code: 'too_large', message });
    }
    log.error({ err: ending.error, tick: simulation.state.world.tick }, 'a rule failed');
    room.tell('notice', notices.ruleFailed);
    await keepJournal(store, id, history, 'Fault report', unstored).catch((err) =>
      log.error({ err }, 'no fault report was kept'),
    );
  }

  let warnedOfSize = false;
  let warnedOfLoss = false;
  const world = new LiveWorld(
    lease,
    simulation,
    { history, position, record: stored.record, wasReset },
    {
      show: (shown) => publisher.publish(shown),
      canShowAhead: () => publisher.canPublishAhead,
      stalled: (ms) => log.warn({ ms }, 'the rules of a world stalled the process'),
      saved: (saved) => room.tell('saved', saved),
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
      windUp,
    },
  );
  const setup: RoomSetup = {
    world,
    notices: loadNotices,
    rollback,
    record: stored.record,
    waitingForStore: () => world.owned.isWaitingForStore,
    report: (err) => log.error({ err }, 'room error'),
    clientSawMore(frames) {
      if (!warnedOfLoss) log.warn({ frames }, 'a client says that it saw play that the store has since lost');
      warnedOfLoss = true;
    },
    ...given,
  };
  await createRoomHere(ROOM_NAME, { setup });
  const room = matchMaker.getLocalRoomById(given.roomId) as WorldRoom;
  const { publisher } = room;
  const { cost } = lease;
  cost.onSlowedChange = () => {
    if (cost.isSlowed) log.warn('a world takes more than its share of the process, and is slowed');
    else log.info('a world that was slowed runs at full speed again');
    room.showSlowed(cost.isSlowed);
  };
  if (cost.isSlowed) cost.onSlowedChange();
  world.start();
  // Only once it is released, so that the clients' next join finds it free.
  void world.owned.ended.then(() => room.disconnect(closeCodes.moved));
  return room;
}

/** Loads a world that this process has just acquired into a new room. If that fails, the lease is released. */
export function openWorld(opening: Opening): Promise<WorldRoom> {
  const { lease } = opening;
  const log = opening.log.child({ world: lease.id });
  const load = (stored: WholeWorld) =>
    hydrate({ ...opening, log }, stored).catch(async (error) => {
      throw error instanceof WorldTooLarge ? await parkTooLarge(lease.core.store, lease.id, error) : error;
    });
  return lease.load(load).catch((error) => {
    log.error({ err: error.cause ?? error }, 'load failed');
    throw error;
  });
}
