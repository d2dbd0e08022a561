// The seats of a world as matchmaking sees them. Each change is a pure function of the world's record, which the
// store applies atomically, so no number of processes can overfill a world.
import { isDeepStrictEqual } from 'node:util';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Character } from '../../shared/protocol/room.ts';
import { type AccessOptions, offerEmptyMsOf } from '../define-game/access-options.ts';
import type { Seating } from '../storage/records.ts';
import type { StoredWorld, WorldRecord } from '../storage/store.ts';
import { formerCharacter, unplayed } from './characters.ts';
import { memberFor, memberOf, refuseClosed } from './members.ts';
import type { Player } from './players.ts';

const TAG = 'seat:';
/** Past this many, the oldest ban of a world is forgotten, so that its record stays small. */
const MOST_BANS = 200;

/** The tags by which the store finds open worlds. An ended world has none. */
export const seatTags = {
  game: (game: string) => `${TAG}game ${game}`,
  joinable: (game: string) => `${TAG}joinable ${game}`,
  /** Joinable, and made with these options. */
  pool: (game: string, options: string) => `${TAG}pool ${game} ${options}`,
  player: (playerId: string) => `${TAG}player ${playerId}`,
};

const isUnattended = ({ ownerId, attended }: WorldRecord) => ownerId !== '' && !attended;

export const isBanned = ({ banned = [], vacated = [] }: WorldRecord, id: string): boolean =>
  banned.includes(id) || vacated.some(({ playerId, removed }) => removed && playerId === id);

export const withBanned = (record: WorldRecord, playerIds: string[]): WorldRecord =>
  playerIds.length === 0
    ? record
    : { ...record, banned: [...new Set([...(record.banned ?? []), ...playerIds])].slice(-MOST_BANS) };

/** A seat that is only held counts as free here, since its hold can lapse with no write to the record. */
function mayHaveRoom(record: WorldRecord): boolean {
  const { open, seating, members, vacated = [] } = record;
  if (isUnattended(record)) return false;
  const taken = members.filter(({ heldUntil }) => heldUntil === undefined).length + vacated.length;
  const isGivenUp = members.length === 0 && vacated.length > 0;
  return !!open && !seating?.closed && !seating?.ended && !isGivenUp && taken < open.seats;
}

export function withSeatTags(record: WorldRecord): WorldRecord {
  const { open, game, members, seating } = record;
  const tags = (record.tags ?? []).filter((tag) => !tag.startsWith(TAG));
  if (open && !seating?.ended)
    tags.push(seatTags.game(game), ...members.map(({ playerId }) => seatTags.player(playerId)));
  if (open && mayHaveRoom(record) && !record.deserted)
    tags.push(seatTags.joinable(game), seatTags.pool(game, open.options));
  return isDeepStrictEqual(tags, record.tags ?? []) ? record : { ...record, tags };
}

export const presentMembers = ({ members }: WorldRecord, now: number) =>
  members.filter(({ heldUntil = now }) => heldUntil >= now);

export const isJoinable = (record: WorldRecord, now: number): boolean =>
  mayHaveRoom(record) &&
  record.parked === undefined &&
  presentMembers(record, now).length + (record.vacated?.length ?? 0) < (record.open?.seats ?? 0);

/** Whether a newcomer would sit alone among the seats of players who have long been gone. */
export function isDeserted({ record, head, owner }: StoredWorld, game: AccessOptions, now: number): boolean {
  const members = presentMembers(record, now);
  if (members.length === 0 || members.some(({ heldUntil }) => heldUntil !== undefined)) return false;
  // A world is saved when its last player leaves.
  return record.deserted ?? (!owner && now - head.savedAt > offerEmptyMsOf(game));
}

/** The mark takes a world out of its pool, so that quick play does not read ever more deserted worlds. */
export const withDeserted = ({ deserted, ...record }: WorldRecord, isSo: boolean): WorldRecord =>
  isSo ? { ...record, deserted: true } : record;

/**
 * The record of an open world with a seat held for this player. The hold lapses unless they connect, so that
 * someone who never arrives leaves no trace.
 */
export function holdSeat(
  record: WorldRecord,
  player: Player,
  ids: readonly string[],
  now: number,
): WorldRecord {
  const member = memberOf(record, player.id);
  if (member && member.heldUntil === undefined) return record;
  if (isBanned(record, player.id)) throw new TidekeepError('forbidden', 'You were removed from this world');
  refuseClosed(record);
  if (!record.open || isUnattended(record))
    throw new TidekeepError(
      'closed',
      'The world takes visitors only while it is open and its hosts are playing',
    );
  const others = presentMembers(record, now).filter((each) => each !== member);
  const seats = ids.slice(0, record.open?.seats);
  const character =
    member?.character ??
    formerCharacter(record, player.id) ??
    unplayed({ ...record, members: others }, seats);
  if (!character) throw new TidekeepError('world_full', `The world is full: it has ${seats.length} players`);
  const isReturning = formerCharacter(record, player.id) !== undefined;
  const heldUntil = isReturning ? undefined : now + limits.seatHoldMs;
  const visiting = record.ownerId ? ({ visitor: true } as const) : {};
  return {
    ...record,
    members: [...others, { ...member, ...memberFor(player, character), heldUntil, ...visiting }],
    vacated: record.vacated?.filter(({ id }) => id !== character),
  };
}

/** Frees the seats that were held for newcomers who never came. */
export function withoutLapsedHolds(record: WorldRecord, now: number): WorldRecord {
  const members = presentMembers(record, now);
  return members.length === record.members.length ? record : { ...record, members };
}

/** An owner's world that takes no more visitors, not even those who are on their way. */
export const closeToVisitors = ({ open, attended, deserted, ...record }: WorldRecord): WorldRecord =>
  withoutLapsedHolds(record, Number.POSITIVE_INFINITY);

/** The same record, unless it is that of an owner's open world and says otherwise. */
export function withAttended(record: WorldRecord, isSo: boolean): WorldRecord {
  if (!record.open || !record.ownerId || isSo === (record.attended ?? false)) return record;
  return { ...record, attended: isSo || undefined };
}

/**
 * After a rollback to before a visitor came, the rules know nothing of them, and so would never free their seat. It is
 * now only held, as a newcomer's is, or is free at once if they have given it up.
 */
export function withoutUndoneVisits(
  record: WorldRecord,
  characters: readonly Character[],
  now: number,
): WorldRecord {
  const isUndone = (id: string, visitor?: true) => visitor && !characters.some((each) => each.id === id);
  const members = record.members.map((member) =>
    isUndone(member.character, member.visitor) ? { heldUntil: now + limits.seatHoldMs, ...member } : member,
  );
  const vacated = record.vacated?.filter(({ id, visitor }) => !isUndone(id, visitor));
  const isSame = isDeepStrictEqual([members, vacated], [record.members, record.vacated]);
  return isSame ? record : { ...record, members, vacated };
}

/** Makes a held seat its player's for good. */
export function confirmSeat(record: WorldRecord, playerId: string | undefined): WorldRecord {
  const member = memberOf(record, playerId);
  if (member?.heldUntil === undefined) return record;
  const { heldUntil, ...confirmed } = member;
  return { ...record, members: record.members.map((each) => (each === member ? confirmed : each)) };
}

/** Forgets a member who never got into the world, so that their character is still new. */
export const dropSeat = (record: WorldRecord, playerId: string): WorldRecord => ({
  ...record,
  members: record.members.filter((member) => member.playerId !== playerId),
});

/** What a stored tick says of a world's seats. */
export interface Seats {
  seating: Seating | undefined;
  characters: readonly Character[];
}

/**
 * Brings a record into line with what the rules have decided. A freed character counts as new again. A rollback can
 * bring back the character of a seat's earlier player, which is then vacated, and `reserved` if it has secrets.
 */
export function withSeating(
  record: WorldRecord,
  { seating, characters }: Seats,
  reserved?: true,
): WorldRecord {
  if (isDeepStrictEqual(record.seating, seating)) return record;
  const was = (id: string) => record.seating?.freed?.[id] ?? 0;
  const is = (id: string) => seating?.freed?.[id] ?? 0;
  const restored = characters.filter(({ id }) => is(id) !== was(id));
  const isKept = (id: string) => is(id) <= was(id) && !restored.some((each) => each.id === id);
  const takesNewcomers = !seating?.closed && !seating?.ended;
  const members = record.members.filter(
    ({ character, heldUntil }) => isKept(character) && (takesNewcomers || heldUntil === undefined),
  );
  const vacated = restored.map(({ id, name }) => {
    const last = record.lastUnseated?.[id];
    return { id, name, reserved, playerId: last?.freed === is(id) ? last.playerId : undefined };
  });
  const kept = record.vacated?.filter(({ id }) => isKept(id));
  const unseated = record.members
    .filter(({ character }) => !isKept(character))
    .map(({ character, playerId }) => [character, { playerId, freed: was(character) }]);
  const holders = [
    ...record.members,
    ...(record.vacated ?? []).map((each) => ({ ...each, character: each.id })),
  ];
  const banned = holders.flatMap(({ character, playerId }) =>
    playerId && (seating?.banned?.[character] ?? 0) > was(character) ? [playerId] : [],
  );
  return {
    ...withDeserted(withBanned(record, banned), record.deserted === true && members.length > 0),
    seating,
    members,
    ownerId: members.some(({ playerId }) => playerId === record.ownerId) ? record.ownerId : '',
    vacated: kept || vacated.length > 0 ? [...(kept ?? []), ...vacated] : undefined,
    imported: record.imported?.filter(({ id }) => isKept(id)),
    ...(unseated.length > 0 && { lastUnseated: { ...record.lastUnseated, ...Object.fromEntries(unseated) } }),
  };
}
