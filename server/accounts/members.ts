import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { SeatRequest } from '../../shared/protocol/http.ts';
import { hashSecret, matchesHash } from '../storage/ids.ts';
import type { Member, WorldRecord } from '../storage/store.ts';
import type { Player } from './players.ts';

// Each change here is a pure function of a world's record, which the store applies atomically.

const memberOf = (record: WorldRecord, playerId: string): Member | undefined =>
  record.members.find((member) => member.playerId === playerId);

export function requireMember(record: WorldRecord, player: Player): void {
  if (!memberOf(record, player.id))
    throw new TidekeepError('forbidden', 'You are not a member of this world');
}

export function requireOwner(record: WorldRecord, player: Player): void {
  requireMember(record, player);
  if (record.ownerId !== player.id)
    throw new TidekeepError('forbidden', "Only the world's owner may do that");
}

function requireListed(record: WorldRecord, playerId: string): Member {
  const member = memberOf(record, playerId);
  if (!member) throw new TidekeepError('not_found', 'The world has no such member');
  return member;
}

const replaceMember = (record: WorldRecord, old: Member, member: Member): WorldRecord => ({
  ...record,
  members: record.members.map((each) => (each === old ? member : each)),
});

/** Gives a newcomer the imported character of their name, or else the first free one. */
export function addMember(record: WorldRecord, player: Player, characterIds: readonly string[]): WorldRecord {
  const isFree = (id: string) => record.members.every(({ character }) => character !== id);
  const waiting = record.imported?.filter(({ id }) => isFree(id)) ?? [];
  const namesake = waiting.find(({ name }) => name.toLowerCase() === player.name.toLowerCase());
  const character = (namesake ?? waiting[0])?.id ?? characterIds.find(isFree);
  if (!character)
    throw new TidekeepError('world_full', `The world is full: it has ${characterIds.length} players`);
  return { ...record, members: [...record.members, { playerId: player.id, name: player.name, character }] };
}

function takeOver(record: WorldRecord, place: Member, player: Player): WorldRecord {
  const others = record.members.filter((member) => member === place || member.playerId !== player.id);
  const ownerId = record.ownerId === place.playerId ? player.id : record.ownerId;
  const member = { playerId: player.id, name: player.name, character: place.character };
  return replaceMember({ ...record, ownerId, members: others }, place, member);
}

/** The record with this player in it: the same record, if they are a member and nothing has changed. */
export function admit(
  record: WorldRecord,
  player: Player,
  invite: string | undefined,
  characterIds: string[],
) {
  const opens = (hash: string | undefined) => !!invite && !!hash && matchesHash(invite, hash);
  const place = record.members.find(({ handoverHash }) => opens(handoverHash));
  if (place && record.ownerId === player.id && place.playerId !== player.id) {
    throw new TidekeepError('conflict', "That link is for another member's new browser, not for the owner");
  }
  if (place) return takeOver(record, place, player);
  const member = memberOf(record, player.id);
  if (member)
    return member.name === player.name
      ? record
      : replaceMember(record, member, { ...member, name: player.name });
  if (!opens(hashSecret(record.invite))) {
    throw new TidekeepError(
      'forbidden',
      invite ? 'That invite is wrong, or no longer works' : 'You need an invite',
    );
  }
  return addMember(record, player, characterIds);
}

/** Notes the session that a member opens, and refuses the automatic rejoin of one that they have since replaced. */
export function enterSession(
  record: WorldRecord,
  player: Player,
  { session, rejoin }: SeatRequest,
): WorldRecord {
  const member = requireListed(record, player.id);
  if (session === undefined || session === member.session) return record;
  if (rejoin && member.session !== undefined) {
    throw new TidekeepError('replaced', 'You joined this world from somewhere else');
  }
  return replaceMember(record, member, { ...member, session });
}

export function removeMember(record: WorldRecord, playerId: string): WorldRecord {
  const member = requireListed(record, playerId);
  if (playerId === record.ownerId)
    throw new TidekeepError('conflict', 'The owner cannot leave; delete the world');
  return { ...record, members: record.members.filter((each) => each !== member) };
}

/** Lets whoever brings `invite` take this member's place, once. It ends any earlier such invite. */
export function offerPlace(record: WorldRecord, playerId: string, invite: string): WorldRecord {
  const member = requireListed(record, playerId);
  return replaceMember(record, member, { ...member, handoverHash: hashSecret(invite) });
}
