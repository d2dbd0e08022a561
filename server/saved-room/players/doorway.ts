import { TidekeepError } from '../../../shared/protocol/errors.ts';
import { limits } from '../../../shared/protocol/limits.ts';
import { closeCodes } from '../../../shared/protocol/room.ts';
import { guarded } from '../contain-errors.ts';
import type { Loose } from '../graph/graph.ts';
import { isClosing } from '../internals.ts';
import type { RoomContext, RoomKeeper } from '../room-keeper.ts';
import { inDevelopment, warnOnce } from '../warnings.ts';
import type { SavedPlayer } from './roster.ts';

const CONSENTED = 4000;

type Hook = (...args: Loose[]) => unknown;

/** Stands between Colyseus and a room's `onJoin` and `onLeave`, and tells newcomers from those who return. */
export class Doorway {
  /** Those who were in the room when it was saved, and have not come back yet. */
  readonly #awaited = new Set<SavedPlayer>();
  /** The sessions that the room's own hooks have heard of. One that was refused or replaced is not among them. */
  readonly #admitted = new Set<string>();
  /** For a room whose `onAuth` gives a player the same session id each time. */
  readonly #replaced = new WeakSet<object>();
  /** One player's joins go one at a time, or two tabs could both be taken for newcomers. */
  readonly #joining = new Map<string, Promise<unknown>>();
  #waitedMs = 0;

  constructor(
    private readonly context: RoomContext,
    private readonly keeper: RoomKeeper,
    private readonly hooks: { onJoin: Hook; onLeave: Hook },
  ) {}

  async loaded(): Promise<void> {
    for (const player of this.keeper.roster.seated) this.#awaited.add(player);
    for (const player of [...this.#awaited]) if (player.id === undefined) await this.#giveUpOn(player);
  }

  advance(elapsedMs: number): void {
    this.#waitedMs += elapsedMs;
    if (this.#awaited.size === 0 || this.#waitedMs < this.context.saving.returnSeconds * 1000) return;
    for (const player of [...this.#awaited]) void this.#giveUpOn(player);
  }

  async join(client: Loose, onSpareSeat: boolean, ...args: unknown[]): Promise<void> {
    const id = this.context.room.playerIdOf(client);
    if (id === undefined) return this.#enter(client, id, onSpareSeat, args);
    const before = this.#joining.get(id);
    const enter = () => this.#enter(client, id, onSpareSeat, args);
    const joining = before ? before.then(enter, enter) : enter();
    this.#joining.set(id, joining);
    await joining.finally(() => this.#joining.get(id) === joining && this.#joining.delete(id));
  }

  hasAdmitted(client: Loose): boolean {
    return this.#admitted.has(client.sessionId) && !this.#replaced.has(client);
  }

  /** Before `onLeave`. */
  leaving(): void {
    const { room } = this.context;
    const isEmpty = !room.clients.some((client: Loose) => this.hasAdmitted(client));
    if (isEmpty && room.autoDispose && !isClosing(room)) this.keeper.part({ again: true });
  }

  async leave(client: Loose, code?: number): Promise<void> {
    const { room } = this.context;
    const { sessionId } = client;
    const onLeave = () => guarded(room, 'onLeave', this.hooks.onLeave)(client, code);
    const isBack = () => room.clients.some((other: Loose) => other.sessionId === sessionId);
    // A room that is closing has had its last save.
    const player = isClosing(room) ? undefined : this.keeper.roster.withSession(sessionId);
    const couldReturn = player?.id !== undefined;
    await (player ? this.keeper.roster.leave(player, onLeave, isBack) : onLeave());
    if (isBack()) return;
    this.#admitted.delete(sessionId);
    // The parting save was made with them in it, and they are not to come back.
    if (couldReturn && player?.id === undefined) this.leaving();
  }

  async #enter(client: Loose, id: string | undefined, onSpareSeat: boolean, args: unknown[]): Promise<void> {
    const { room, slot } = this.context;
    const { keeper } = this;
    const known = keeper.roster.withId(id);
    if (isClosing(room) || slot.lost) throw new TidekeepError('moving', 'The room is closing. Join again');
    if (!known && keeper.locked) throw new TidekeepError('forbidden', 'The room is locked');
    const isFull =
      (onSpareSeat || keeper.roster.seated.length >= room.maxClients) && (!known || known.entries);
    if (isFull || (!known && keeper.roster.players.length >= limits.playersPerSavedRoom))
      throw new TidekeepError('world_full', 'The room is full');
    await (known ? this.#welcomeBack(client, known, args) : this.#welcome(client, id, args));
  }

  async #welcome(client: Loose, id: string | undefined, args: unknown[]): Promise<void> {
    const { room, slot } = this.context;
    const { keeper } = this;
    // With no id until `onJoin` has finished, so that a save made meanwhile does not expect half a player back.
    const player: SavedPlayer = { sessionId: client.sessionId };
    keeper.roster.players.push(player);
    this.#admitted.add(client.sessionId);
    try {
      await this.hooks.onJoin(client, ...args);
    } catch (error) {
      keeper.roster.forget(player);
      throw error;
    }
    player.id = id;
    keeper.begin();
    if (slot.exists) keeper.autosave();
    else await keeper.save('automatic');
    if (!inDevelopment()) return;
    if (id === undefined)
      warnOnce(room, 'players cannot get their entries back until onAuth returns an object with an id');
    else if ((client.view || client.userData) && !room.onReturn)
      warnOnce(
        room,
        'onJoin does not run for a player who returns. Set client.view and client.userData in onReturn too',
      );
  }

  async #welcomeBack(client: Loose, player: SavedPlayer, args: unknown[]): Promise<void> {
    const { room, timers } = this.context;
    this.#endOldSession(player.sessionId, client);
    this.#awaited.delete(player);
    this.#admitted.add(client.sessionId);
    this.keeper.roster.welcomeBack(player, client.sessionId, timers.pending);
    this.keeper.begin();
    await room.onReturn?.(client, ...args);
  }

  /** The player is still in the room, so its hooks do not hear that this session has left. */
  #endOldSession(sessionId: string, successor: Loose): void {
    const { room } = this.context;
    this.#admitted.delete(sessionId);
    for (const client of [...room.clients]) {
      if (client.sessionId !== sessionId || client === successor) continue;
      this.#replaced.add(client);
      room.kickClient(sessionId, closeCodes.replaced);
    }
    for (const [heldFor, reconnection] of Object.values<Loose>(room._reconnections)) {
      if (heldFor !== sessionId) continue;
      clearTimeout(room._reservedSeatTimeouts[sessionId]);
      reconnection.reject(false);
    }
  }

  #giveUpOn(player: SavedPlayer): Promise<void> {
    this.#awaited.delete(player);
    const { sessionId, id } = player;
    const nothing = () => {};
    // `_enqueuedMessages` marks a client that never joined, for which `allowReconnection` refuses at once.
    const standIn = { sessionId, auth: { id }, send: nothing, leave: nothing, _enqueuedMessages: [] };
    return this.leave(standIn, CONSENTED);
  }
}
