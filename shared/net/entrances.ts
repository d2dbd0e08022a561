// The ways into a world. Each asks the server for a session's first seat, and for those after a lost room.
import type { JoinOptions, Moment, QuickPlayOptions, QuickSeat, WatchOptions } from '../protocol/http.ts';
import type { Playback } from '../protocol/room.ts';
import type { Api } from './api.ts';

/** `welcomedIn` is the id of the session's world, once a room of it has let the session in. */
export type Entrance = (
  timeoutMs: number,
  welcomedIn: string | undefined,
  playback?: Playback,
) => Promise<QuickSeat>;

// A page on plain HTTP has no `crypto.randomUUID`.
const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** Only the first seat is asked for by a person. The server refuses a later one if they have opened another session. */
export function asMember(api: Api, worldId: string, options: JoinOptions): Entrance {
  const session = randomId();
  let hasHadSeat = false;
  return async (timeoutMs) => {
    const seat = await api.reserveSeat(
      worldId,
      { ...(hasHadSeat ? { rejoin: true } : options), session },
      timeoutMs,
    );
    hasHadSeat = true;
    return { ...seat, worldId };
  };
}

/** A world can close between the seat and the socket, so until it is welcomed a session takes any world. */
export function byQuickPlay(api: Api, { game, options }: QuickPlayOptions): Entrance {
  const session = randomId();
  return async (timeoutMs, worldId) =>
    worldId
      ? { ...(await api.reserveSeat(worldId, { rejoin: true, session }, timeoutMs)), worldId }
      : api.reserveQuickSeat({ game, options, session }, timeoutMs);
}

export function asSpectator(api: Api, worldId: string, options: WatchOptions): Entrance {
  return async (timeoutMs) => ({ ...(await api.reserveSpectatorSeat(worldId, options, timeoutMs)), worldId });
}

/** After a lost room, a replay stands still where it had got to. */
export function asReplay(api: Api, worldId: string, moment: Moment): Entrance {
  return async (timeoutMs, _worldId, playback) => ({
    ...(await api.reserveReplaySeat(worldId, playback ?? moment, timeoutMs)),
    worldId,
  });
}
