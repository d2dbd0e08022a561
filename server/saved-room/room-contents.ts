import { type Migration, migrate } from '../storage/migrations.ts';
import { captureGraph } from './graph/capture-graph.ts';
import type { Classes } from './graph/classes.ts';
import { type Graph, isObject, type Loose } from './graph/graph.ts';
import { Hydration } from './graph/hydrate-graph.ts';
import { declaredTypeOf, type Entry, findEntries, putBack, takeOut } from './players/entries.ts';
import type { SavedPlayer } from './players/roster.ts';
import type { Scope } from './players/scope.ts';

/** The root of a save's graph. */
export interface RoomContents {
  /** `state`, the saved fields, and the timers as `savedClock`. */
  room: Loose;
  players: SavedPlayer[];
  elapsedMs: number;
  locked: boolean;
  private: boolean;
}

const scopeOf = (room: Loose): Scope => ({
  room,
  keys: Object.keys(room).filter((key) => key !== 'savedClock'),
  enters: () => true,
  unsaved: [],
});

/** Runs `change` with the absent players' entries in their places, so that a migration cannot miss them. */
function withEveryone({ room, players }: RoomContents, change: (room: Loose) => Loose): Loose {
  const away = players.filter(({ entries }) => entries?.length);
  const ids = new Set(away.map(({ sessionId }) => sessionId));
  const stayed = findEntries(scopeOf(room), ids);
  for (const { entries = [] } of away.toReversed()) for (const entry of entries) putBack(room, entry);
  const changed = change(room);
  const found = findEntries(scopeOf(changed), ids);
  for (const player of away) {
    const isSame = (a: Entry, b: Entry) =>
      isObject(a.$value) && a.$value === b.$value
        ? true
        : a.from === b.from &&
          String(a.path) === String(b.path) &&
          (a.key === b.key || a.$value === b.$value);
    const isKept = (entry: Entry) =>
      player.entries?.some((kept) => isSame(kept, entry)) ||
      !stayed.get(player.sessionId)?.some((other) => isSame(other, entry));
    player.entries = found.get(player.sessionId)?.filter(isKept);
  }
  for (const { entries = [] } of away) for (const entry of entries) takeOut(changed, entry);
  return changed;
}

export function migrateGraph(
  graph: Graph,
  version: number,
  game: { id: string; migrations: readonly Migration[] },
  classes: Classes,
): Graph {
  if (version > game.migrations.length) return graph;
  const returning = (migration: Migration) => (old: Loose) => {
    const next = migration(old) ?? old;
    if (next instanceof Promise) throw new Error('a migration cannot be async');
    return next;
  };
  const plain = new Hydration(graph);
  const contents: RoomContents = plain.root();
  const steps = { id: game.id, migrations: game.migrations.map(returning) };
  contents.room = withEveryone(contents, (room) => migrate(steps, version, room));
  return captureGraph(contents, { classes, origins: plain.origins });
}

/** Fills `state` in place, and returns the rest. */
export function hydrateContents(graph: Graph, classes: Classes, state: object | undefined): RoomContents {
  const hydration = new Hydration(graph, classes);
  if (state && classes.labelOf(state.constructor as Loose)) hydration.fillState(['room', 'state'], state);
  return hydration.root(({ room }, entry) => declaredTypeOf(room, entry));
}
