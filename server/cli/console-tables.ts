import type {
  LiveWorlds,
  LoggedAction,
  PlayerDetail,
  PlayerRow,
  StateLevel,
  StoredWorldRow,
  WorldDetail,
} from '../../shared/protocol/console.ts';
import type { OpsInfo } from '../../shared/protocol/ops.ts';
import { printable, printNotes } from './printable.ts';
import { historyColumns, printRows, timeOf } from './table.ts';

function printFacts(facts: Record<string, string | number | undefined>): void {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  const width = Math.max(...known.map(([name]) => name.length));
  for (const [name, value] of known) console.log(printable(`${name.padEnd(width)}  ${value}`));
  console.log();
}

export const liveWorlds = ({ worlds }: LiveWorlds) =>
  printRows(worlds, false, {
    ID: ({ id }) => id,
    GAME: ({ game }) => game,
    PROCESS: ({ processId }) => processId,
    STATE: ({ isSlowed }) => (isSlowed ? 'slowed' : 'live'),
    'MS/S': ({ costMs }) => costMs,
    BYTES: ({ bytes }) => bytes,
    PLAYERS: ({ players }) => players,
    NAME: ({ name }) => name,
  });

export const storedWorlds = (worlds: StoredWorldRow[]) =>
  printRows(worlds, false, {
    ID: ({ id }) => id,
    GAME: ({ game }) => game,
    STATE: ({ state }) => state,
    BYTES: ({ bytes }) => bytes,
    MEMBERS: ({ members }) => members,
    SAVED: ({ savedAt }) => timeOf(savedAt),
    NAME: ({ name }) => name,
  });

export function world({ live, ...stored }: WorldDetail): void {
  printFacts({
    Name: stored.name,
    Game: stored.game,
    State: live?.isSlowed ? 'slowed' : stored.state,
    Parked: stored.parked,
    Process: stored.processId,
    Cost: live && `${live.costMs} ms a second`,
    Players: live?.players,
    Size: `${stored.bytes} bytes`,
    Made: timeOf(stored.createdAt),
    Summary: JSON.stringify(stored.summary),
  });
  printRows(stored.people, false, {
    PLAYER: ({ playerId }) => playerId,
    CHARACTER: ({ character }) => character,
    ROLE: ({ isOwner }) => (isOwner ? 'owner' : ''),
    STATE: ({ isConnected }) => (isConnected ? 'connected' : 'away'),
    NAME: ({ name }) => name,
  });
  console.log();
  printRows(stored.history, false, historyColumns);
}

export function state({ entries, savedAt }: StateLevel): void {
  printRows(entries, false, { KEY: ({ key }) => key, SIZE: ({ size }) => size, VALUE: ({ text }) => text });
  if (savedAt !== undefined) printNotes([`This is its save of ${timeOf(savedAt)}`]);
}

export const players = (rows: PlayerRow[]) =>
  printRows(rows, false, {
    ID: ({ id }) => id,
    KIND: ({ kind }) => kind,
    STATE: ({ ban, playingIn }) => (ban ? 'banned' : playingIn.length > 0 ? 'playing' : 'away'),
    ACCOUNT: ({ account }) => account,
    NAME: ({ name }) => name,
  });

export function player({
  id,
  name,
  kind,
  account,
  createdAt,
  ban,
  revokedAt,
  playingIn,
  worlds,
}: PlayerDetail): void {
  printFacts({
    Name: name,
    Id: id,
    Kind: kind,
    Account: account,
    'First seen': createdAt && timeOf(createdAt),
    Banned: ban && `${timeOf(ban.at)} ${ban.reason ?? ''}`,
    Revoked: revokedAt && timeOf(revokedAt),
    'Playing in': playingIn.join(', ') || undefined,
  });
  storedWorlds(worlds);
}

export function processes({ processes: all }: OpsInfo): void {
  printRows(all, false, {
    ID: ({ id }) => id,
    WORKER: ({ worker }) => worker,
    STATE: ({ state }) => state,
    ROOMS: ({ rooms }) => rooms,
    SLOWED: ({ slowedWorlds }) => slowedWorlds,
    PLAYERS: ({ players }) => players,
    'LOAD%': ({ second }) => Math.round(second.load * 100),
    DROPPED: ({ droppedTicks }) => droppedTicks,
    MB: ({ second }) => Math.round(second.memoryBytes / 1e6),
  });
  printNotes([...new Set(all.flatMap(({ storeAlerts = [] }) => storeAlerts))]);
}

export const actions = (logged: LoggedAction[]) =>
  printRows(logged, false, {
    AT: ({ at }) => timeOf(at),
    ACTION: ({ action }) => action,
    OF: ({ world, player, process }) => world ?? player ?? process,
    FROM: ({ address }) => address,
    DETAIL: ({ text, revision, error }) => (error ? `failed: ${error}` : (text ?? revision)),
  });
