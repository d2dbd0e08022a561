import { type Client, ClientState, CloseCode, matchMaker, Room, ServerError } from '@colyseus/core';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Seat } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import {
  closeCodes,
  type Notice,
  type Rollback,
  type RoomMessages,
  type RoomStatus,
} from '../../shared/protocol/room.ts';
import { DAY_MS, PULSE_MS } from '../../shared/protocol/time.ts';
import { ClientLink } from '../colyseus/client-link.ts';
import type { Member } from '../storage/store.ts';
import type { LiveWorld } from './live-world.ts';
import { onEveryPulse } from './pulse.ts';
import type { Quotas, Spender } from './quotas.ts';
import { routeMessages, type Sender } from './room-messages.ts';
import { withoutSecrets } from './secrets.ts';
import { hostCommand, pausingCharacters } from './simulation.ts';
import { RoomView } from './view/room-view.ts';

export const ROOM_NAME = 'tidekeep';
/** In case word of a removal is lost on its way from another process. */
const PULSES_PER_MEMBER_CHECK = 20;

/** Who a seat was reserved for. */
export interface Ticket extends Spender {
  playerId: string;
}

/** What a room needs from its host. */
export interface RoomSetup {
  roomId: string;
  world: LiveWorld;
  release: string;
  /** What everyone who joins is told, such as what happened in loading. */
  notices: Notice[];
  rollback?: Rollback;
  members(): Promise<Member[]>;
  waitingForStore(): boolean;
  quotas: Quotas;
  report(error: unknown): void;
}

/** Seats are numbered in the order in which a room gives them out. */
interface NumberedTicket extends Ticket {
  seatNumber: number;
}

interface Occupant extends Sender, NumberedTicket {
  /** How long it has left its admission unanswered. Until it answers, Colyseus keeps all that it is sent. */
  unansweredMs?: number;
  client: Client;
  link: ClientLink;
}

/** The sockets of one live world. It shows stored ticks and queues commands, and runs no rule itself. */
export class WorldRoom extends Room {
  #setup!: RoomSetup;
  #view!: RoomView;
  readonly #occupants = new Map<Client, Occupant>();
  #seats: { playerId: string; sessionId: string }[] = [];
  #seatsGiven = 0;
  #status: RoomStatus = { characters: [], paused: false, pausedBy: [], waitingForStore: false };
  #rosterShown = -1;
  #patchedSincePulse = false;
  #pulses = 0;
  #stopPulse = () => {};

  /** Colyseus copies options shallowly, and they never come from a client. */
  override onCreate({ setup }: { setup: RoomSetup }): void {
    this.#setup = setup;
    this.roomId = setup.roomId;
    const { simulation } = setup.world;
    this.#view = new RoomView(this, simulation, (client) => this.#occupants.get(client)?.character);
    // Without a timestep, however rare, Colyseus answers a null patch rate with a 60 Hz timer of its own.
    this.setTimestep(() => {}, DAY_MS);
    this.patchRate = null;
    this.#stopPulse = onEveryPulse(() => this.#pulse());
    routeMessages(this, setup.world, {
      senderOf: (client) => this.#occupants.get(client),
      waitingForStore: setup.waitingForStore,
      quotas: setup.quotas,
    });
  }

  get world(): LiveWorld {
    return this.#setup.world;
  }

  /** For a world that was loaded for the server's own work, and need not wait for players who are not coming. */
  closeIfEmpty(): void {
    const isAwaited = this.#seats.some(({ sessionId }) => this.hasReservedSeat(sessionId));
    if (this.clients.length === 0 && !isAwaited) this.world.close();
  }

  /** Nothing, if the room is closing. */
  async reserve(ticket: Ticket): Promise<Seat | undefined> {
    const { playerId } = ticket;
    this.#seats = this.#seats.filter(({ sessionId }) => this.hasReservedSeat(sessionId));
    if (this.#seats.filter((seat) => seat.playerId === playerId).length >= limits.seatsPerPlayer) {
      throw new TidekeepError('rate_limited', 'You hold too many unused seats in this world');
    }
    this.#setup.quotas.admitSocket(ticket)();
    if (!this.#setup.world.open) return undefined;
    const { roomId, roomName: name } = this;
    const { processId, publicAddress } = matchMaker;
    const listing = { roomId, name, processId, publicAddress, clients: 0, maxClients: this.maxClients };
    const numbered: NumberedTicket = { ...ticket, seatNumber: ++this.#seatsGiven };
    const seat = await matchMaker.reserveSeatFor(listing, {}, numbered).catch(() => undefined);
    if (seat) this.#seats.push({ playerId, sessionId: seat.sessionId });
    return seat && { ...seat, processId };
  }

  override async onJoin(client: Client, _options: unknown, ticket: NumberedTicket): Promise<void> {
    const { world, release, notices, rollback } = this.#setup;
    const link = new ClientLink(client, () => this.kickClient(client.sessionId, CloseCode.WITH_ERROR));
    try {
      const member = (await this.#setup.members()).find(({ playerId }) => playerId === ticket.playerId);
      if (!member) throw new ServerError(closeCodes.removed, 'You are no longer a member of this world');
      // Colyseus has called onLeave for a client that was put out meanwhile, and will not again.
      if (client.state === ClientState.LEAVING) throw new ServerError(closeCodes.moved, 'Already gone');
      const { character } = member;
      // A socket that is put out can stay open, with all that it has not read, until its closing times out.
      client.ref.once('close', this.#setup.quotas.admitSocket(ticket));
      this.#makeWay(character, ticket);
      this.#occupants.set(client, { ...ticket, character, client, link });
      await world.request(hostCommand.join(character, member.name));
      // Two tabs can arrive within one tick, and Colyseus would go on to welcome the one that lost.
      const occupant = this.#occupants.get(client);
      if (!occupant) throw new ServerError(closeCodes.replaced, 'Replaced');
      occupant.unansweredMs = 0;
      client.send('welcome', {
        character,
        release,
        status: this.#status,
        rollback,
      } satisfies RoomMessages['welcome']);
      for (const notice of notices) client.send('notice', notice);
    } catch (failure) {
      const error = withoutSecrets(failure, world.simulation.game);
      // Colyseus sends an error's code as a number.
      throw error instanceof TidekeepError ? new ServerError(closeCodes.moved, error.message) : error;
    }
  }

  override onLeave(client: Client): void {
    const occupant = this.#occupants.get(client);
    if (!occupant) return;
    this.#occupants.delete(client);
    this.#setup.world.send(hostCommand.leave(occupant.character));
  }

  override onDispose(): void {
    this.#stopPulse();
    this.#setup?.world.close();
  }

  override onUncaughtException(error: Error, method: string): void {
    if (method !== 'onJoin' && method !== 'onCreate') this.#setup.report(error);
  }

  /** Shows the stored tick. */
  publish(): void {
    const { simulation } = this.#setup.world;
    if (this.#view.publish()) this.#patchedSincePulse = true;
    if (simulation.events.length > 0) this.tell('events', simulation.events.splice(0));
    if (this.#rosterShown === simulation.rosterVersion && !this.#status.waitingForStore) return;
    this.#rosterShown = simulation.rosterVersion;
    const { state } = simulation;
    this.#changeStatus({
      characters: structuredClone(state.characters),
      paused: state.paused,
      pausedBy: pausingCharacters(state),
      waitingForStore: false,
    });
  }

  tell<Name extends keyof RoomMessages>(name: Name, message: RoomMessages[Name]): void {
    this.broadcast(name, message);
  }

  /** Tells those who are here, and whoever joins later. */
  tellFromNowOn(notice: Notice): void {
    this.#setup.notices.push(notice);
    for (const { client, unansweredMs } of this.#occupants.values()) {
      // One who has not yet been welcomed gets it with the welcome.
      if (unansweredMs !== undefined) client.send('notice', notice);
    }
  }

  /** Closes the socket of anyone whose character is no longer theirs. */
  async checkMembers(): Promise<void> {
    const occupants = [...this.#occupants.values()];
    const members = await this.#setup.members();
    for (const { playerId, character, client } of occupants) {
      const member = members.find((each) => each.playerId === playerId);
      if (member?.character !== character) this.kickClient(client.sessionId, closeCodes.removed);
    }
  }

  /** The later seat wins, whichever socket comes first: a client gives up on a slow one and asks again. */
  #makeWay(character: string, { seatNumber }: NumberedTicket): void {
    for (const other of this.#occupants.values()) {
      if (other.character !== character) continue;
      if (other.seatNumber > seatNumber) throw new ServerError(closeCodes.replaced, 'Replaced');
      this.kickClient(other.client.sessionId, closeCodes.replaced);
    }
  }

  #changeStatus(changes: Partial<RoomStatus>): void {
    this.#status = { ...this.#status, ...changes };
    this.tell('status', this.#status);
  }

  #pulse(): void {
    for (const occupant of this.#occupants.values()) {
      const { client, link } = occupant;
      if (occupant.unansweredMs !== undefined && client.state === ClientState.JOINING)
        occupant.unansweredMs += PULSE_MS;
      if (!link.pulse() || (occupant.unansweredMs ?? 0) > limits.joinAnswerMs)
        this.kickClient(client.sessionId, closeCodes.lagging);
    }
    if (!this.#patchedSincePulse) this.tell('pulse', undefined);
    this.#patchedSincePulse = false;
    const waitingForStore = this.#setup.waitingForStore();
    if (waitingForStore !== this.#status.waitingForStore) this.#changeStatus({ waitingForStore });
    if (++this.#pulses % PULSES_PER_MEMBER_CHECK === 0) this.checkMembers().catch(() => {});
  }
}
