import { type Migration, migrate, type Versioned } from '../storage/migrations.ts';
import type { Classes } from './graph/classes.ts';
import { type Graph, isObject, type Loose } from './graph/graph.ts';
import { PlainGraph } from './graph/plain-graph.ts';
import { type Entry, findEntries, isMissing, type Known, putBack, takeOut } from './players/entries.ts';
import type { Scope } from './players/scope.ts';
import { withTimeLeft } from './time/saved-clock.ts';

interface Keeper extends Known {
  /** The saved player or seat. */
  saved: { entries?: Entry[] };
}

const scopeOf = (room: Loose): Scope => ({
  room,
  keys: Object.keys(room).filter((key) => key !== 'savedClock'),
  enters: () => true,
  unsaved: [],
});

const isSame = (a: Entry, b: Entry) =>
  isObject(a.$value) && a.$value === b.$value
    ? true
    : a.from === b.from && String(a.path) === String(b.path) && (a.key === b.key || a.$value === b.$value);

/** Runs `change` with the absent players' entries in their places, so that a migration cannot miss them. */
function withEveryone({ room, players, seats = [] }: Loose, change: (room: Loose) => Loose): Loose {
  const away: Keeper[] = [...players.values(), ...seats]
    .filter(({ entries }) => entries?.length)
    .map((saved) => ({ saved, id: saved.id, sessionId: saved.sessionId ?? saved.client.sessionId }));
  const stayed = findEntries(scopeOf(room), away);
  const putAway = new Map(
    away.map((player) => [player, player.saved.entries?.filter((entry) => isMissing(room, entry))]),
  );
  for (const { saved } of away.toReversed()) for (const entry of saved.entries ?? []) putBack(room, entry);
  const changed = change(room);
  const found = findEntries(scopeOf(changed), away);
  for (const player of away) {
    const wasAway = (entry: Entry) =>
      putAway.get(player)?.some((kept) => isSame(kept, entry)) ||
      !stayed.get(player)?.some((other) => isSame(other, entry));
    const entries = found.get(player) ?? [];
    putAway.set(player, entries.filter(wasAway));
    // Of one who is still leaving, `onLeave` may yet remove the rest.
    player.saved.entries = 'client' in player.saved ? entries : putAway.get(player);
  }
  for (const entries of putAway.values()) for (const entry of entries ?? []) takeOut(changed, entry);
  return changed;
}

export function migrateGraph(graph: Graph, version: number, game: Versioned, classes: Classes): Graph {
  if (version > game.migrations.length) return graph;
  const returning = (migration: Migration) => (old: Loose) => {
    const next = migration(old) ?? old;
    if (next instanceof Promise) throw new Error('a migration cannot be async');
    return next;
  };
  const plain = new PlainGraph(graph);
  const contents = plain.read();
  for (const timer of contents.room.savedClock ?? []) withTimeLeft(timer, contents.clock?.[0]);
  const steps = { id: game.id, migrations: game.migrations.map(returning) };
  contents.room = withEveryone(contents, (room) => migrate(steps, version, room));
  return plain.write(contents, classes);
}
