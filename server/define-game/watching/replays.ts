import { matchMaker } from '@colyseus/core';
import type { Logger } from 'pino';
import { TidekeepError } from '../../../shared/protocol/errors.ts';
import type { Moment, Seat } from '../../../shared/protocol/http.ts';
import { requireStanding } from '../../accounts/standing.ts';
import { createRoomHere } from '../../colyseus/server.ts';
import { requireWorld } from '../../storage/history.ts';
import type { StoredWorld } from '../../storage/store.ts';
import { CountByKey } from '../../workers/shared-limits.ts';
import type { Host } from '../host.ts';
import type { Spender } from '../quotas.ts';
import { Reservations } from '../room-seats.ts';
import { ReplayBudget } from './budget.ts';
import { gone } from './past.ts';
import { REPLAY_ROOM_NAME, ReplayRoom, type ReplaySetup } from './replay-room.ts';
import { Replayer } from './replayer.ts';
import { type Caller, viewerOf } from './viewer.ts';

/** `inAll` is for one process. An address has enough for a whole party to watch its defeat. */
export const WATCHERS = { inAll: 24, perAddress: 8 };

/** A process's replays. Any process can show any world's past, since that needs no lease. */
export class Replays {
  readonly #budget = new ReplayBudget(() => this.host.core.loop.load);
  readonly #byAddress = new CountByKey('replays');
  readonly #places = new Set<unknown>();

  constructor(
    private readonly host: Host,
    private readonly log: Logger,
  ) {}

  /** A seat in a new room that stands at this moment. */
  async seat(stored: StoredWorld, moment: Moment, caller: Caller, spender: Spender): Promise<Seat> {
    const { host } = this;
    const { id } = stored.record;
    const game = host.gameOf(stored);
    viewerOf(game, stored.record, caller);
    const closed = this.#admit(spender);
    const { playerId } = caller;
    const askedAt = Date.now();
    try {
      const setup: ReplaySetup = {
        replayer: await this.#seek(stored, moment, caller, spender),
        release: host.releaseOf(game),
        spend: (work) => this.#budget.spend(work),
        playerId,
        async checkAccess() {
          if (playerId) await requireStanding(host.store, playerId, askedAt);
          viewerOf(game, (await requireWorld(host.store, id)).record, caller);
        },
        report: (err) => this.log.error({ err, world: id }, 'a replay failed'),
        closed,
      };
      if (!matchMaker.getAllHandlers()[REPLAY_ROOM_NAME])
        matchMaker.defineRoomType(REPLAY_ROOM_NAME, ReplayRoom);
      const { roomId } = await createRoomHere(REPLAY_ROOM_NAME, { setup });
      const seat = await new Reservations(matchMaker.getLocalRoomById(roomId)).reserve(spender);
      if (!seat) throw new TidekeepError('moving', 'The replay closed before it began. Try again');
      return seat;
    } catch (error) {
      closed();
      throw error;
    }
  }

  /** The world at just this moment, to play on from. A save near it will not do, as it does for watching. */
  async reach(stored: StoredWorld, moment: Moment, caller: Caller, spender: Spender): Promise<Replayer> {
    const replayer = await this.#seek(stored, moment, caller, spender);
    const { position, tick } = replayer.cursor;
    if ((moment.position ?? position) !== position || (moment.tick ?? tick) !== tick) throw gone();
    return replayer;
  }

  async #seek(stored: StoredWorld, moment: Moment, caller: Caller, spender: Spender): Promise<Replayer> {
    const { store, quotas } = this.host;
    const game = this.host.gameOf(stored);
    await quotas.spendWork(spender, stored.head);
    const replayer = new Replayer({ store, id: stored.record.id, game, caller, budget: this.#budget });
    await replayer.seek(moment);
    return replayer;
  }

  /** Returns what gives the place back, which counts only once. */
  #admit({ address, unlimited }: Spender): () => void {
    if (this.host.isStopping) throw new TidekeepError('moving', 'The server is stopping');
    if (this.#places.size >= WATCHERS.inAll)
      throw new TidekeepError(
        'server_full',
        'The server is showing all the replays that it can. Try again soon',
      );
    if (!unlimited && this.#byAddress.of(address) >= WATCHERS.perAddress)
      throw new TidekeepError('quota', `Your address is already watching ${WATCHERS.perAddress} replays`);
    const giveBack = this.#byAddress.take(address);
    this.#places.add(giveBack);
    return () => {
      giveBack();
      this.#places.delete(giveBack);
    };
  }
}
