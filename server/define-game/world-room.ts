import { type Client, ClientState, CloseCode, Room, ServerError } from '@colyseus/core';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Seat } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import {
  closeCodes,
  type Notice,
  type Rollback,
  type RoomMessages,
  type RoomStatus,
  SEEN_MESSAGE,
} from '../../shared/protocol/room.ts';
import { DAY_MS } from '../../shared/protocol/time.ts';
import { memberOf, roleOf } from '../accounts/members.ts';
import { confirmSeat, dropSeat, withDeserted } from '../accounts/open-worlds.ts';
import { actionsOf, mayWatch, requirePermission, requireWatcher } from '../accounts/permissions.ts';
import { requireStanding } from '../accounts/standing.ts';
import { ClientLink } from '../colyseus/client-link.ts';
import type { WorldRecord } from '../storage/store.ts';
import { Audience } from './audience.ts';
import { Refused } from './define-game.ts';
import type { LiveWorld } from './live-world.ts';
import { Publisher } from './publisher.ts';
import { RoomPulse } from './pulse.ts';
import type { Quotas } from './quotas.ts';
import { routeMessages, type Sender } from './room-messages.ts';
import { RoomRecord } from './room-record.ts';
import { type NumberedTicket, Reservations, type Ticket } from './room-seats.ts';
import { claimOf, isPaused } from './seating.ts';
import { withoutSecrets } from './secrets.ts';
import { type Emitted, eventsFor, hostCommand, pausingCharacters } from './simulation.ts';
import { RoomView } from './view/room-view.ts';
import { WatchedLoad } from './watched-load.ts';
import { wentBackNotice } from './went-back.ts';

export const ROOM_NAME = 'tidekeep';
/** In case word of a removal is lost on its way from another process. */
const MEMBER_CHECK_MS = 10_000;
const IDLE_MEMBER_CHECK_MS = 60_000;

/** What a room needs from its host. */
export interface RoomSetup {
  roomId: string;
  world: LiveWorld;
  release: string;
  /** What everyone who joins is told, such as what happened in loading. */
  notices: Notice[];
  rollback?: Rollback;
  /** As it was when the world was loaded. */
  record: WorldRecord;
  waitingForStore(): boolean;
  quotas: Quotas;
  report(error: unknown): void;
  /** A client says that it had seen so many frames more than this room loaded. */
  clientSawMore(frames: number): void;
}

interface Occupant extends Sender, NumberedTicket {
  /** When their character's seat had last been freed, as of when they got it. */
  freed?: number;
  /** How long it has left its admission unanswered. Until it answers, Colyseus keeps all that it is sent. */
  unansweredMs?: number;
  /** Those that came before its welcome, until which a client listens to nothing else. */
  missedNotices?: Notice[];
  client: Client;
  link: ClientLink;
}

const countSpectators = (tickets: Ticket[]) => tickets.filter(({ watching }) => watching).length;

/** Standard MessagePack has no `undefined`, so the SDKs of other engines could not read one. */
const definedOnly = <Message extends object>(message: Message) =>
  Object.fromEntries(Object.entries(message).filter(([, value]) => value !== undefined)) as Message;

/** The sockets of one live world. It shows stored ticks and queues commands, and runs no rule itself. */
export class WorldRoom extends Room {
  #setup!: RoomSetup;
  #publisher!: Publisher<Occupant>;
  #audience!: Audience;
  readonly #occupants = new Map<Client, Occupant>();
  readonly #reservations = new Reservations(this);
  #record!: RoomRecord;
  #load!: WatchedLoad;
  #pulse: RoomPulse | undefined;
  #status: RoomStatus = { characters: [], paused: false, pausedBy: [], waitingForStore: false };
  #loadedPosition = 0;
  #msSinceMemberCheck = 0;

  /** Seats come from `reserve` alone, and never from the matchmaking routes of a Colyseus server in this process. */
  static override async onAuth(): Promise<boolean> {
    return false;
  }

  /** Colyseus copies options shallowly, and they never come from a client. */
  override onCreate({ setup }: { setup: RoomSetup }): void {
    this.#setup = setup;
    this.roomId = setup.roomId;
    const { simulation } = setup.world;
    const { gate, storedPosition } = setup.world.owned;
    const audience = new Audience(gate);
    this.#audience = audience;
    const view = setup.world.owned.lease.watch.run(
      () =>
        new RoomView(this, simulation, {
          characterOf: (client) => this.#occupants.get(client)?.character,
          sendToAll: (patch) => audience.sendToAll(patch),
        }),
    );
    this.#publisher = new Publisher(simulation, view, storedPosition, {
      followSeating: () => this.#followSeating(),
      tellEvents: (emitted, unseated) => this.#tellEvents(emitted, unseated),
      tellPosition: (position) => gate.holdWhileAhead(() => this.tell('pulse', position)),
      tellStatus: () => this.#changeStatus({ ...this.#rosterStatus(), waitingForStore: false }),
    });
    // Without a timestep, however rare, Colyseus answers a null patch rate with a 60 Hz timer of its own.
    this.setTimestep(() => {}, DAY_MS);
    this.patchRate = null;
    this.#record = new RoomRecord(setup.world.owned.lease, simulation.game, setup.record, setup.report);
    this.#record.onFenced = () => setup.world.owned.hurry({ check: true });
    this.#load = new WatchedLoad(setup.world.owned.lease, this.#record);
    this.#followSeating();
    this.#record.releaseUndoneVisits(simulation.state);
    // Whoever was present when it was stored is not here now.
    const characters = simulation.state.characters.map((character) => ({ ...character, present: false }));
    this.#status = definedOnly({ ...this.#status, ...this.#rosterStatus(), characters });
    this.#pulse = new RoomPulse(this.#tickRate === 0, {
      pulse: (elapsedMs) => this.#pulseClients(elapsedMs),
      checkStore: () => this.#checkStore(),
    });
    this.#loadedPosition = storedPosition;
    this.onMessage(SEEN_MESSAGE, (client, position) => this.#hearSeen(client, position));
    routeMessages(this, setup.world, {
      senderOf: (client) => this.#occupants.get(client),
      requirePermission: ({ playerId }, action) =>
        requirePermission(simulation.game, this.#record.latest, playerId, action),
      commandArrived: () => this.#pulse?.commandArrived(),
      waitingForStore: setup.waitingForStore,
      quotas: setup.quotas,
    });
  }

  get #tickRate(): number {
    return this.world.simulation.game.tickRate;
  }

  get world(): LiveWorld {
    return this.#setup.world;
  }

  get publisher(): Publisher<Occupant> {
    return this.#publisher;
  }

  get record(): WorldRecord {
    return this.#record.latest;
  }

  get occupants(): { client: Client; playerId?: string; character?: string }[] {
    return [...this.#occupants.values()];
  }

  /** Must resolve before a player or the server gives the world anything to run. */
  beforeRules(): Promise<void> {
    return this.#load.beforeRules();
  }

  /** For a world that was loaded for the server's own work, and need not wait for players who are not coming. */
  closeIfEmpty(): void {
    if (this.clients.length === 0 && this.#reservations.tickets.length === 0) this.world.close();
  }

  /** Nothing, if the room is closing. */
  async reserve(ticket: Ticket): Promise<Seat | undefined> {
    this.#reservations.requireRoomFor(ticket);
    if (ticket.watching) this.#requireRoomForSpectator(this.#reservations.tickets);
    this.#setup.quotas.admitSocket(ticket)();
    // Quick play read the record before it knew of the end. The client asks again, and gets another world.
    if (ticket.quickPlay && this.#status.ended)
      throw new TidekeepError('moving', 'That world has just ended. Try again');
    return this.world.open ? this.#reservations.reserve(ticket) : undefined;
  }

  override async onJoin(client: Client, _options: unknown, ticket: NumberedTicket): Promise<void> {
    const { world, release, notices, rollback } = this.#setup;
    const { game } = world.simulation;
    const link = new ClientLink(client, () => this.kickClient(client.sessionId, CloseCode.WITH_ERROR));
    this.#audience.admit(link);
    world.inbox.add(link.stream);
    const arrival = { client, link, ...ticket };
    try {
      await (ticket.watching ? this.#admitSpectator(arrival) : this.#admitPlayer(arrival));
      // Two tabs can arrive within one tick, and Colyseus would go on to welcome the one that lost.
      const occupant = this.#occupants.get(client);
      if (!occupant) throw new ServerError(closeCodes.replaced, 'Replaced');
      occupant.unansweredMs = 0;
      client.send(
        'welcome',
        definedOnly<RoomMessages['welcome']>({
          character: occupant.character,
          may: ticket.watching ? ['watch'] : actionsOf(game, this.#record.latest, ticket.playerId),
          tickRate: this.#tickRate,
          release,
          status: this.#status,
          rollback,
          positions:
            this.#tickRate > 0
              ? { loaded: this.#loadedPosition, now: world.owned.storedPosition }
              : undefined,
        }),
      );
      for (const notice of [...notices, ...(occupant.missedNotices ?? [])]) client.send('notice', notice);
    } catch (failure) {
      const error = withoutSecrets(failure, game);
      // Colyseus sends an error's code as a number.
      throw error instanceof TidekeepError ? new ServerError(closeCodes.moved, error.message) : error;
    }
  }

  override onLeave(client: Client): void {
    this.#audience.dismiss(client);
    const occupant = this.#occupants.get(client);
    if (!occupant) return;
    this.#occupants.delete(client);
    if (occupant.character) this.world.send(hostCommand.leave(occupant.character));
    else this.#showSpectatorCount();
  }

  override onDispose(): void {
    this.#pulse?.stop();
    this.#setup?.world.close();
  }

  override onUncaughtException(error: Error, method: string): void {
    if (method !== 'onJoin' && method !== 'onCreate') this.#setup.report(error);
  }

  showSlowed(isSlowed: boolean): void {
    this.#changeStatus({ slowed: isSlowed || undefined });
  }

  tell<Name extends keyof RoomMessages>(name: Name, message: RoomMessages[Name]): void {
    this.broadcast(name, message);
  }

  /** Tells those who are here, also any who are still being admitted, and counts them. */
  tellOccupants(notice: Notice): number {
    for (const occupant of this.#occupants.values()) {
      if (occupant.unansweredMs !== undefined) occupant.client.send('notice', notice);
      else occupant.missedNotices = [...(occupant.missedNotices ?? []), notice];
    }
    return this.#occupants.size;
  }

  /** Tells those who are here, and whoever joins later. */
  tellFromNowOn(notice: Notice): void {
    this.#setup.notices.push(notice);
    for (const { client, unansweredMs } of this.#occupants.values()) {
      // One who has not yet been welcomed gets it with the welcome.
      if (unansweredMs !== undefined) client.send('notice', notice);
    }
  }

  /** Closes the socket of anyone whose character is no longer theirs, or who may no longer watch. */
  async checkMembers(): Promise<void> {
    const occupants = [...this.#occupants.values()];
    const record = await this.#record.read();
    this.world.setMembers(record.members);
    for (const { playerId, watchKey, character, client } of occupants) {
      const mayStay = character
        ? memberOf(record, playerId)?.character === character
        : mayWatch(this.world.simulation.game, record, { playerId, watchKey });
      if (!mayStay) this.kickClient(client.sessionId, closeCodes.removed);
    }
    await this.#record.copyAttendance();
    // Quick play may have marked it just as a player came back.
    if (record.deserted && occupants.some(({ character }) => character))
      await this.#record.change((current) => withDeserted(current, false));
  }

  async #admitSpectator(spectator: Occupant): Promise<void> {
    requireWatcher(this.world.simulation.game, await this.#record.read(), spectator);
    // An alarm runs rules with no player there, and may already have ended this load.
    const hasDueAlarm = (this.world.firstAlarmAt() ?? Number.POSITIVE_INFINITY) <= Date.now();
    if (this.world.open && !hasDueAlarm) await this.#load.spectatorArrived();
    this.#requireRoomForSpectator([]);
    this.#admitSocket(spectator);
    this.#occupants.set(spectator.client, spectator);
    this.#showSpectatorCount();
    await this.#requireStanding(spectator);
  }

  /** Asked only of an occupant, so that a ban is either seen here or finds their socket. */
  async #requireStanding({ playerId, reservedAt }: Occupant): Promise<void> {
    if (playerId) await requireStanding(this.world.owned.lease.core.store, playerId, reservedAt);
  }

  async #admitPlayer(arrival: Occupant): Promise<void> {
    const { playerId } = arrival;
    // After a rollback, the record may still give this player a character that is now another's.
    await this.#record.settled;
    let record = await this.#record.read();
    if (memberOf(record, playerId)?.heldUntil !== undefined || record.deserted)
      record = await this.#record.change((current) => withDeserted(confirmSeat(current, playerId), false));
    const member = memberOf(record, playerId);
    if (!member) throw new ServerError(closeCodes.removed, 'You are no longer a member of this world');
    const { character } = member;
    this.#admitSocket(arrival);
    this.#makeWay(character, arrival);
    const freed = record.seating?.freed?.[character] ?? 0;
    this.#occupants.set(arrival.client, { character, freed, ...arrival });
    this.world.setMembers(record.members);
    const claim = claimOf(freed, record.open !== undefined, roleOf(record, member));
    const [answer] = await Promise.all([
      this.world.request(hostCommand.join(character, member.name, claim)),
      this.#requireStanding(arrival),
    ]);
    // A member who first comes after the end has no part in the world, but may look at it.
    if (!(answer instanceof Refused) || answer.code === 'ended') return;
    this.#occupants.delete(arrival.client);
    // The client asks again at once, and by then the record must know what the rules decided.
    await this.#record.settled;
    if (answer.code === 'closed') await this.#record.change((current) => dropSeat(current, member.playerId));
    throw new ServerError(closeCodes.removed, answer.message);
  }

  /** Copies the rules' seating to the record. Returns those whose seats were freed, who are no longer occupants. */
  #followSeating(): Occupant[] {
    const { seating, characters, paused } = this.world.simulation.state;
    this.#record.followAttendance({ characters, paused });
    if (!this.#record.follow({ seating, characters })) return [];
    const unseated = [...this.#occupants.values()].filter(
      ({ character, freed = 0 }) => character && freed < (seating?.freed?.[character] ?? 0),
    );
    for (const { client } of unseated) {
      this.#occupants.delete(client);
      // The answers of this tick have yet to be sent.
      setImmediate(() => this.kickClient(client.sessionId, closeCodes.removed));
    }
    return unseated;
  }

  #tellEvents(emitted: Emitted[], unseated: Occupant[]): void {
    this.world.owned.gate.holdWhileAhead(() => {
      if (emitted.every(({ to }) => !to)) return this.tell('events', eventsFor(emitted));
      for (const { client, character } of [...this.#occupants.values(), ...unseated]) {
        const events = eventsFor(emitted, character);
        if (events.length > 0) client.send('events', events);
      }
    });
  }

  /** A client's word cannot be checked, so nobody else is told of it. */
  #hearSeen(client: Client, position: unknown): void {
    const frames = Number.isSafeInteger(position) ? (position as number) - this.#loadedPosition : 0;
    if (frames <= 0 || this.#setup.notices.some(({ code }) => code === 'went_back')) return;
    this.#setup.clientSawMore(frames);
    client.send('notice', wentBackNotice(frames, this.#tickRate));
  }

  #admitSocket(arrival: Occupant): void {
    const { client } = arrival;
    // Colyseus has called onLeave for a client that was put out meanwhile, and will not again.
    if (client.state === ClientState.LEAVING) throw new ServerError(closeCodes.moved, 'Already gone');
    // A socket that is put out can stay open, with all that it has not read, until its closing times out.
    client.ref.once('close', this.#setup.quotas.admitSocket(arrival));
  }

  #requireRoomForSpectator(awaited: Ticket[]): void {
    if (countSpectators([...this.#occupants.values(), ...awaited]) >= limits.spectatorsPerWorld)
      throw new TidekeepError('quota', `The world already has ${limits.spectatorsPerWorld} spectators`);
  }

  #showSpectatorCount(): void {
    this.#changeStatus({ spectators: countSpectators([...this.#occupants.values()]) || undefined });
  }

  #rosterStatus(): Partial<RoomStatus> {
    const { state } = this.world.simulation;
    return {
      characters: structuredClone(state.characters),
      paused: isPaused(state),
      pausedBy: pausingCharacters(state),
      closed: state.seating?.closed,
      ended: state.seating?.ended,
    };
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
    this.#status = definedOnly({ ...this.#status, ...changes });
    this.#publisher.isWaitingForStore = this.#status.waitingForStore;
    this.tell('status', this.#status);
  }

  #pulseClients(elapsedMs: number): void {
    for (const occupant of this.#occupants.values()) {
      const { client, link } = occupant;
      if (occupant.unansweredMs !== undefined && client.state === ClientState.JOINING)
        occupant.unansweredMs += elapsedMs;
      if (!link.pulse(elapsedMs) || (occupant.unansweredMs ?? 0) > limits.joinAnswerMs)
        this.kickClient(client.sessionId, closeCodes.lagging);
    }
    if (!this.#publisher.takeHasPatched()) this.tell('pulse', undefined);
    this.#msSinceMemberCheck += elapsedMs;
    if (this.#msSinceMemberCheck < (this.#tickRate === 0 ? IDLE_MEMBER_CHECK_MS : MEMBER_CHECK_MS)) return;
    this.#msSinceMemberCheck = 0;
    this.checkMembers().catch(() => {});
  }

  #checkStore(): boolean {
    const waitingForStore = this.#setup.waitingForStore();
    if (waitingForStore !== this.#status.waitingForStore) this.#changeStatus({ waitingForStore });
    return waitingForStore;
  }
}
