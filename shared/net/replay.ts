import { type Room, SchemaSerializer } from '@colyseus/sdk';
import type { Moment } from '../protocol/http.ts';
import type { Playback } from '../protocol/room.ts';
import { momentOf } from './moment.ts';
import type { Session } from './session.ts';

/** What a session in a world's past has beyond a spectator's. Each call resolves once the view has followed. */
export interface ReplayControls {
  readonly playback: Playback;
  /** At up to 8 times the speed of life. It stands still again at the end. */
  play(speed?: number): Promise<void>;
  pause(): Promise<void>;
  /** It goes on playing if it was. A seek that is still waiting gives way to a later one. */
  seek(moment: Moment): Promise<void>;
}

export const withReplayControls = (session: Session) =>
  Object.assign(session, {
    play: (speed = 1) => session.request('play', { speed }),
    seek: (moment: Moment) => session.request('seek', momentOf(moment)),
  });

/** Has the SDK decode the next full state into new objects, because its ids mean other things than the old ones. */
export function startNewView(room: Room, handshake: Uint8Array): void {
  const serializer = new SchemaSerializer();
  serializer.handshake(handshake, { offset: 0 });
  room.serializer = serializer;
}
