// `tidekeep/client`. The code is in `shared/net` because the server's bots use it too.
export type { ApiOptions, Export } from '../../shared/net/api.ts';
export { type Replaying, type SessionOf, type Spectating, TidekeepClient } from '../../shared/net/client.ts';
export { RequestError } from '../../shared/net/request.ts';
export type { Link, Session, SessionEvents } from '../../shared/net/session.ts';
export { type ErrorCode, TidekeepError } from '../../shared/protocol/errors.ts';
export type * from '../../shared/protocol/http.ts';
export { inviteLink } from '../../shared/protocol/invite-link.ts';
export type { Character, Notice, Playback, Refusal, RoomStatus, Saved } from '../../shared/protocol/room.ts';
