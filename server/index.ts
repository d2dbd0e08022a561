import './require-peers.ts';
import type { ServerOptions as HostOptions, TidekeepServer } from './create-server.ts';
import { checkGames } from './define-game/check-definition.ts';
import { withSaveChecks } from './define-game/plain-data.ts';

export type { Saved } from '../shared/protocol/room.ts';
export { LEASE_MS } from '../shared/protocol/time.ts';
export { type ConsoleOptions, operatorConsole } from './console/mount.ts';
export type { EffectHandlers, EffectInfo } from './core/effects.ts';
export * from './define-game/game-api.ts';
export type { NewServerWorld, WorldReading, Worlds } from './define-game/server-worlds.ts';
export type { Identify } from './http/callers.ts';
export type { LastVisit } from './saved-room/players/players.ts';
export { SavedRoom } from './saved-room/saved-room.ts';
export { deleteSave, listSaves, type RoomSaveInfo } from './saved-room/saves.ts';
export type { SavingOptions } from './saved-room/saving-options.ts';
export type { SavedClock } from './saved-room/time/saved-clock.ts';
export { type Bus, LocalBus } from './storage/bus.ts';
export type * from './storage/engine.ts';
export type {
  Journal,
  JournalChunk,
  JournalWrite,
  Owner,
  ProcessInfo,
  Store,
  Task,
  TaskChange,
  TaskClaim,
  TaskKind,
  Usage,
  Verdict,
} from './storage/store.ts';
export { openStore, type StoreOptions } from './storage/stores/open-store.ts';
export type { TidekeepServer };

export interface ServerOptions extends HostOptions {
  /** Tries out a save of each world every second. On, unless `NODE_ENV` is `production`. */
  checkSaves?: boolean;
}

/** Starts a server for these games, and resolves once it is listening. One per process. */
export async function createServer(options: ServerOptions): Promise<TidekeepServer> {
  const { games, checkSaves = process.env.NODE_ENV !== 'production' } = options;
  checkGames(games);
  // Loaded only now, so that a game's rules and a SavedRoom do not pay for an HTTP server.
  const host = await import('./create-server.ts');
  return host.createServer({ ...options, games: checkSaves ? games.map(withSaveChecks) : games });
}
