import { watchForDoubles } from '../warnings.ts';
import { type Entry, findEntries, isMissing, putBack } from './entries.ts';
import type { Scope } from './scope.ts';
import { replaceSessionId } from './session-ids.ts';

export interface SavedPlayer {
  /** From `onAuth`. A player without one cannot come back. */
  id?: string;
  /** The last that they had, by which the room still knows them. */
  sessionId: string;
  /** Set once they have left: what `onLeave` removed of theirs. */
  entries?: Entry[];
}

/** Who has played in a room, and what is kept for each of them while they are away. */
export class Roster {
  players: SavedPlayer[] = [];

  constructor(private readonly scope: Scope) {}

  /** Those for whom `onLeave` has not run, whether or not they are connected. */
  get seated(): SavedPlayer[] {
    return this.players.filter(({ entries }) => !entries);
  }

  withId(id: string | undefined): SavedPlayer | undefined {
    return id === undefined ? undefined : this.players.find((player) => player.id === id);
  }

  withSession(sessionId: string): SavedPlayer | undefined {
    return this.players.find((player) => player.sessionId === sessionId);
  }

  forget(player: SavedPlayer | undefined): void {
    this.players = this.players.filter((other) => other !== player);
  }

  /** Runs a room's `onLeave`, and keeps what it removes. */
  async leave(player: SavedPlayer, onLeave: () => unknown, isBack: () => boolean): Promise<void> {
    const { sessionId } = player;
    // Kept from the start, since a save may come while an `onLeave` that has removed them is waiting.
    const entries =
      player.id === undefined ? [] : findEntries(this.scope, new Set([sessionId])).get(sessionId);
    player.entries = entries;
    const warnOfDoubles = watchForDoubles(this.scope);
    try {
      await onLeave();
    } finally {
      const hasReturned = player.entries !== entries || isBack();
      if (!hasReturned && player.id === undefined) this.forget(player);
      if (player.entries === entries)
        player.entries = hasReturned
          ? undefined
          : entries?.filter((entry) => isMissing(this.scope.room, entry));
    }
    warnOfDoubles(player.entries?.map(({ $value }) => $value) ?? []);
  }

  /** Gives a player back what was theirs, under their new session id. */
  welcomeBack(player: SavedPlayer, sessionId: string, timers: object): void {
    const { scope } = this;
    for (const entry of player.entries ?? []) putBack(scope.room, entry);
    player.entries = undefined;
    if (player.sessionId === sessionId) return;
    replaceSessionId(scope, player.sessionId, sessionId);
    const beside = { timers, kept: this.players.map(({ entries }) => entries) };
    replaceSessionId({ ...scope, room: beside, keys: Object.keys(beside) }, player.sessionId, sessionId);
    player.sessionId = sessionId;
  }
}
