// Follows a player from `onDrop` or `onLeave` until their seat is free, so that a restart can take that up again.
import { type Client, ClientState, CloseCode, type Deferred, logger } from '@colyseus/core';
import { markAnswered, type RoomClient } from '../../colyseus/client.ts';
import { clientsOf, runLeave } from '../../colyseus/room.ts';
import { wrap } from '../../colyseus/wrap.ts';
import { inDevelopment, logOnce } from '../problems.ts';
import { watchForDoubles } from './doubles.ts';
import { type Entry, findEntries, isMissing } from './entries.ts';
import type { Players } from './players.ts';
import { addToken, type Leaving, type Seat } from './roster.ts';

type Hook = Leaving['hook'];
type Wait = Deferred<Client>;

/** As in `.catch(() => {})`, which only keeps a rejection from ending the process. */
const isEmptyFunction = (callback: unknown) => !callback || /^[^{]*\{\s*\}$/.test(String(callback));

const waits = new WeakSet<object>();

/** Whether this is what `allowReconnection` returned. */
export const isWait = (object: object): boolean => waits.has(object);

export class Departures {
  readonly #waits = new Map<Seat, Wait>();
  /** How far a seat had got in the last process. */
  readonly #resumed = new Map<Seat, Leaving>();
  readonly #secondsLeft = new Map<Seat, number | 'manual'>();
  readonly #doubleChecks = new Map<Seat, (kept: unknown[]) => boolean>();

  constructor(private readonly players: Players) {
    wrap(players.room, 'allowReconnection', (allow, client, seconds) => {
      const seat = players.roster.seatOf(client);
      const given = (seat && this.#secondsLeft.get(seat)) ?? seconds;
      const wait = allow(client, given);
      // Refused at once, it is a plain promise. Either way a rejection that the room ignores must not end the process.
      const isRefused = wait instanceof Promise;
      (isRefused ? wait : wait.promise).catch(() => {});
      if (seat?.leaving && !isRefused && !waits.has(wait)) this.#follow(seat, seat.leaving, wait, given);
      return wait;
    });
  }

  waitOf(seat: Seat): Wait | undefined {
    return this.#waits.get(seat);
  }

  /** Puts a player out as if they had chosen to leave, and ends any wait for their reconnection. */
  expel(client: RoomClient, closeCode: number): void {
    const { room, roster } = this.players;
    if (clientsOf(room).includes(client)) {
      client.leave(closeCode);
      room.kickClient(client.sessionId, CloseCode.CONSENTED);
    }
    // Some rooms wait for everyone who leaves, and begin to only in the hook that has just been called.
    setImmediate(() => {
      const seat = roster.seatOf(client);
      if (seat) this.#waits.get(seat)?.reject(false);
    });
  }

  /** Whether Colyseus is the caller, and not the room, which may call its own hooks too. */
  isFromColyseus(client: RoomClient): boolean {
    const leaving = this.players.roster.seatOf(client)?.leaving;
    return client.state === ClientState.LEAVING && (!leaving || leaving.isFinished);
  }

  async run(hook: Hook, client: RoomClient, code: number | undefined): Promise<void> {
    const seat = this.players.roster.seatOf(client);
    const resumed = seat && this.#resumed.get(seat);
    if (!seat || (resumed?.hook === 'onLeave' && hook === 'onDrop')) return;
    this.#resumed.delete(seat);
    const leaving: Leaving = { hook, code, isFinished: false };
    seat.leaving = leaving;
    seat.isJoining = false;
    try {
      await (resumed?.hook === hook ? this.#takeUp(seat, resumed) : this.#start(seat, leaving));
    } finally {
      leaving.isFinished = true;
      this.#settle(seat, leaving);
    }
  }

  /** Takes a seat that was on its way out when the last process ended through Colyseus's course again. */
  resume(seat: Seat, leaving: Leaving): void {
    this.#resumed.set(seat, leaving);
    seat.leaving = undefined;
    if (leaving.wait) markAnswered(seat.client);
    void runLeave(this.players.room, seat.client, leaving.code);
  }

  /** For the room's last entry, which cannot wait for a hook's promise to be followed up. */
  settleAll(): void {
    for (const seat of [...this.players.roster.seats]) if (seat.leaving) this.#settle(seat, seat.leaving);
  }

  #start(seat: Seat, { hook, code }: Leaving): unknown {
    const { hooks, remembers, begin, scope } = this.players;
    begin();
    if (hook === 'onLeave' && remembers && seat.id !== undefined) {
      seat.entries = this.#entriesOf(seat);
      if (inDevelopment()) this.#doubleChecks.set(seat, watchForDoubles(scope()));
    }
    return hooks[hook]?.(seat.client, code);
  }

  /** A hook runs again only if it still had a reconnection to wait for, since nothing else can finish it. */
  #takeUp(seat: Seat, { hook, code, isFinished, wait }: Leaving): unknown {
    const { room, hooks, nowMs } = this.players;
    const { client } = seat;
    if (!wait) {
      const cutShort = `${hook} was cut short by a restart for ${client.sessionId}, and does not run again`;
      return isFinished || logger.error(`${room.constructor.name}: ${cutShort}`);
    }
    const seconds = wait.dueMs === undefined ? 'manual' : Math.max(wait.dueMs - nowMs(), 0) / 1000;
    this.#secondsLeft.set(seat, seconds);
    if (!isFinished || wait.isFollowed) return hooks[hook]?.(client, code);
    return void room.allowReconnection(client, seconds);
  }

  #follow(seat: Seat, leaving: Leaving, wait: Wait, seconds: number | 'manual'): void {
    const isTimed = typeof seconds === 'number' && Number.isFinite(seconds);
    const saved = {
      dueMs: isTimed ? this.players.nowMs() + seconds * 1000 : undefined,
      isFollowed: !isTimed,
    };
    leaving.wait = saved;
    waits.add(wait);
    this.#waits.set(seat, wait);
    this.#secondsLeft.delete(seat);
    for (const name of ['then', 'catch'] as const) {
      wrap(wait, name, (follow, ...callbacks) => {
        if (!leaving.isFinished && !callbacks.every(isEmptyFunction)) saved.isFollowed = true;
        return follow(...callbacks);
      });
    }
    // What goes while the room waits, such as their bullets, is not `onLeave`'s doing.
    const removed = this.#missing(seat.entries);
    const reconnected = (client: Client) => {
      this.#waits.delete(seat);
      this.#doubleChecks.delete(seat);
      Object.assign(seat, { client, leaving: undefined, entries: undefined });
      addToken(seat);
      this.players.begin();
    };
    const ranOut = async () => {
      this.#waits.delete(seat);
      leaving.wait = undefined;
      seat.entries &&= [...(removed ?? []), ...this.#entriesOf(seat)];
      this.players.begin();
      // The room's own code for this rejection comes next.
      await undefined;
      this.#settle(seat, leaving);
    };
    wait.promise.then(reconnected, ranOut);
  }

  #settle(seat: Seat, leaving: Leaving): void {
    const { room, roster } = this.players;
    if (seat.leaving !== leaving || leaving.hook === 'onDrop' || !leaving.isFinished || leaving.wait) return;
    const kept = this.#missing(seat.entries);
    const isDoubled = this.#doubleChecks.get(seat)?.(kept?.map(({ $value }) => $value) ?? []);
    this.#doubleChecks.delete(seat);
    roster.unseat(seat, kept);
    if (isDoubled)
      logOnce(
        room,
        'warn',
        "onLeave hands on a player's items but leaves them in their entry, so a return would double them. Empty it too",
      );
  }

  #entriesOf({ id, client: { sessionId } }: Seat): Entry[] {
    return [...findEntries(this.players.scope(), [{ id, sessionId }]).values()].flat();
  }

  #missing(entries: Entry[] | undefined): Entry[] | undefined {
    return entries?.filter((entry) => isMissing(this.players.room, entry));
  }
}
