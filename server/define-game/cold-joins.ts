// A join to a world that runs nowhere. The world is offered to a lighter process first, and otherwise loads here.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../shared/protocol/errors.ts';
import type { Seat } from '../../shared/protocol/http.ts';
import { Calls } from '../core/calls.ts';
import type { Core } from '../core/core.ts';
import type { Peer, Standing } from '../core/peers.ts';
import type { Offer } from '../core/placement.ts';
import type { StoredWorld } from '../storage/store.ts';
import type { Ticket } from './room-seats.ts';

interface OfferReply {
  isAccepted: boolean;
  seat?: Seat;
  standing: Standing;
}

type LoadAndSeat = (stored: StoredWorld, ticket: Ticket) => Promise<Seat | undefined>;

/**
 * A process is passed over if it has not taken a world this long after it was offered one, not counting the round trips
 * to the store that carry the offer, take the lease, count the load and carry the reply.
 */
const OFFER = { patienceMs: 400, roundTrips: 4 };
const WAITING = Symbol('waiting');

export class ColdJoins {
  /** The world comes along as it was read, which saves reading it again. */
  readonly #calls: Calls<{ offer(stored: StoredWorld, ticket: Ticket, offer: Offer): Promise<OfferReply> }>;
  /** Worlds for which a process is being chosen. */
  readonly #placing = new Map<string, Promise<unknown>>();

  constructor(
    private readonly core: Core,
    private readonly here: { seat: LoadAndSeat; seatForOther: LoadAndSeat },
    private readonly patienceMs: number,
  ) {
    this.#calls = new Calls('tidekeep-offers', core, {
      offer: (stored, ticket, offer) => this.#answerOffer(stored, ticket, offer),
    });
  }

  listen(): Promise<void> {
    return this.#calls.listen();
  }

  /** Players who come together wait for the first one's choice of process, and then get no seat, so that they look again. */
  async seat(stored: StoredWorld, ticket: Ticket): Promise<Seat | undefined> {
    const { id } = stored.record;
    const earlier = this.#placing.get(id);
    if (earlier) return void (await earlier.catch(() => {}));
    const placing = this.#place(stored, ticket).finally(() => {
      this.#placing.delete(id);
      this.core.placement.workload.stopExpecting(id);
    });
    this.#placing.set(id, placing);
    return placing;
  }

  async #place(stored: StoredWorld, ticket: Ticket): Promise<Seat | undefined> {
    const { placement } = this.core;
    for (const { peer, offer } of await placement.betterHomes(stored.record.id, stored.record.game)) {
      const reply = await this.#offerTo(peer, stored, ticket, offer);
      if (!reply) return void placement.peers.passOver(peer.id);
      placement.peers.heard(peer.id, reply.standing);
      if (reply.isAccepted) return reply.seat;
    }
    return this.here.seat(stored, ticket);
  }

  /** Nothing, if that process neither answers nor takes the world's lease in time. */
  async #offerTo(
    { id }: Peer,
    stored: StoredWorld,
    ticket: Ticket,
    offer: Offer,
  ): Promise<OfferReply | undefined> {
    const call = this.#calls.call(id, this.patienceMs, 'offer', stored, ticket, offer);
    const { store } = this.core;
    const waitMs = OFFER.patienceMs + Math.ceil(OFFER.roundTrips * store.roundTripMs);
    const reply = await Promise.race([call, sleep(waitMs, WAITING, { ref: false })]);
    if (reply !== WAITING) return reply;
    // A reply that comes meanwhile need not wait for this read.
    const ifTaken = store
      .getWorld(offer.id)
      .then((read) => (read?.owner?.processId === id ? call : undefined));
    return Promise.race([call, ifTaken]);
  }

  async #answerOffer(stored: StoredWorld, ticket: Ticket, offer: Offer): Promise<OfferReply> {
    const { placement } = this.core;
    if (!placement.accept(offer)) return { isAccepted: false, standing: placement.standing };
    try {
      const seat = await this.here.seatForOther(stored, ticket);
      return { isAccepted: true, seat, standing: placement.standing };
    } catch (error) {
      if (!hasCode(error, 'server_full')) throw error;
      return { isAccepted: false, standing: placement.standing };
    } finally {
      placement.workload.stopExpecting(offer.id);
    }
  }
}
