import { TidekeepError } from '../../shared/protocol/errors.ts';
import {
  type Invitation,
  type JoinOptions,
  NEW_CHARACTER,
  type SeatRequest,
} from '../../shared/protocol/http.ts';
import type { Role } from '../define-game/seating.ts';
import { hashSecret, matchesHash } from '../storage/ids.ts';
import type { VacatedCharacter } from '../storage/records.ts';
import type { Member, WorldRecord } from '../storage/store.ts';
import { choicesIn, chosenCharacter, defaultCharacter, formerCharacter, namesake } from './characters.ts';
import type { Player } from './players.ts';

// Each change here is a pure function of a world's record, which the store applies atomically.

export const memberOf = (record: WorldRecord, playerId: string | undefined): Member | undefined =>
  record.members.find((member) => member.playerId === playerId);

export const memberFor = ({ id, account, name }: Player, character: string): Member => ({
  playerId: id,
  ...(account !== undefined && { account }),
  name,
  character,
});

export function roleOf({ open, ownerId }: WorldRecord, { visitor }: Member): Role {
  if (open && !ownerId) return 'stranger';
  return visitor ? 'visitor' : 'friend';
}

export function requireMember(record: WorldRecord, player: Player): void {
  if (!memberOf(record, player.id))
    throw new TidekeepError('forbidden', 'You are not a member of this world');
}

export function requireOwner(record: WorldRecord, player: Player): void {
  requireMember(record, player);
  if (!record.ownerId)
    throw new TidekeepError('forbidden', 'This world has no owner, so no player may do that');
  if (record.ownerId !== player.id)
    throw new TidekeepError('forbidden', "Only the world's owner may do that");
}

export function refuseClosed({ seating }: WorldRecord): void {
  if (seating?.ended) throw new TidekeepError('closed', 'The world has ended');
  if (seating?.closed) throw new TidekeepError('closed', 'The world is closed to newcomers');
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

/** Adds the player who makes a world. If it was imported with several characters, they can still choose. */
export function addFounder(record: WorldRecord, player: Player, ids: readonly string[]): WorldRecord {
  const [first, second] = record.imported ?? [];
  const character = namesake(record, player.name) ?? first?.id ?? defaultCharacter(record, player.name, ids);
  const founder: Member = { ...memberFor(player, character), ...(second && { undecided: true }) };
  return { ...record, members: [founder] };
}

/** Gives a member their character. An undecided member who had it for the time being gets another. */
function assign(record: WorldRecord, member: Member, ids: readonly string[]): WorldRecord {
  const listed = memberOf(record, member.playerId);
  const assigned = {
    ...(listed ? replaceMember(record, listed, member) : { ...record, members: [...record.members, member] }),
    vacated: record.vacated?.filter(({ id }) => id !== member.character),
  };
  const displaced = assigned.members.find((each) => each !== member && each.character === member.character);
  if (!displaced) return assigned;
  const [next] = choicesIn(assigned, ids);
  return replaceMember(assigned, displaced, {
    ...displaced,
    character: chosenCharacter(assigned, next?.id ?? NEW_CHARACTER, ids),
  });
}

export const opens = (invite: string | undefined, hash: string | undefined) =>
  !!invite && !!hash && matchesHash(invite, hash);

export const isHandover = ({ members }: WorldRecord, invite: string | undefined): boolean =>
  members.some(({ handoverHash }) => opens(invite, handoverHash));

/** Whether a newcomer asks for a stranger's seat. In an owner's world, one who brings an invite asks for a friend's. */
export const comesUninvited = ({ open, ownerId }: WorldRecord, invite: string | undefined): boolean =>
  open !== undefined && !(ownerId && invite);

/**
 * How a caller gets in: as the `member` that they are, by a handover of the `place` of another, or with neither, as a
 * newcomer. It throws if they cannot.
 */
function wayIn(
  record: WorldRecord,
  playerId: string | undefined,
  invite: string | undefined,
  ids: readonly string[],
) {
  const member = memberOf(record, playerId);
  const place = record.members.find((each) => each !== member && opens(invite, each.handoverHash));
  if (member && place) {
    const message = `That link hands over the character of ${place.name}, and you already have your own in this world`;
    throw new TidekeepError('conflict', message);
  }
  if (member || place) return { member, place };
  if (!comesUninvited(record, invite) && !opens(invite, hashSecret(record.invite)))
    throw new TidekeepError(
      'forbidden',
      invite ? 'That invite is wrong, or no longer works' : 'You need an invite',
    );
  refuseClosed(record);
  if (record.members.length >= ids.length)
    throw new TidekeepError('world_full', `The world is full: it has ${ids.length} players`);
  return {};
}

/** Whether the caller would be a new member. It throws if they cannot get in at all. */
export function isNewcomer(...caller: Parameters<typeof wayIn>): boolean {
  const { member, place } = wayIn(...caller);
  return !member && !place;
}

export function describeInvitation(
  record: WorldRecord,
  playerId: string | undefined,
  invite: string | undefined,
  ids: readonly string[],
): Invitation {
  const { member, place } = wayIn(record, playerId, invite, ids);
  const mayChoose = member || place ? (member ?? place)?.undecided : !formerCharacter(record, playerId);
  const choices = mayChoose ? choicesIn(record, ids, !member && !place) : [];
  return {
    game: record.game,
    name: record.name,
    owner: memberOf(record, record.ownerId)?.name ?? '',
    member: !!member,
    handover: place?.name,
    choices: choices.some(({ kind }) => kind !== 'new') ? choices : [],
  };
}

function takeOver(record: WorldRecord, place: Member, player: Player): WorldRecord {
  const ownerId = record.ownerId === place.playerId ? player.id : record.ownerId;
  const { character, undecided } = place;
  return replaceMember({ ...record, ownerId }, place, { ...memberFor(player, character), undecided });
}

function readmit(record: WorldRecord, player: Player, choice: string | undefined, ids: readonly string[]) {
  const member = requireListed(record, player.id);
  const { undecided, ...decided } = { ...member, ...memberFor(player, member.character) };
  if (undecided) {
    const character = choice === undefined ? member.character : chosenCharacter(record, choice, ids);
    return assign(record, { ...decided, character }, ids);
  }
  // A join that is sent again repeats its choice, and by then a new character has an id.
  if (choice !== undefined && choice !== member.character && choice !== NEW_CHARACTER)
    throw new TidekeepError('conflict', 'You already have another character in this world');
  const isSame = member.name === player.name && member.account === decided.account;
  return isSame ? record : replaceMember(record, member, decided);
}

/** The record with this player in it: the same record, if they are a member and nothing has changed. */
export function admit(
  record: WorldRecord,
  player: Player,
  { invite, character: choice }: JoinOptions,
  ids: readonly string[],
): WorldRecord {
  const { member, place } = wayIn(record, player.id, invite, ids);
  if (member || place) return readmit(place ? takeOver(record, place, player) : record, player, choice, ids);
  const character =
    formerCharacter(record, player.id) ??
    (choice === undefined
      ? defaultCharacter(record, player.name, ids)
      : chosenCharacter(record, choice, ids));
  return assign(record, memberFor(player, character), ids);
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

/** Their character is kept for their return. If they had only a held seat, they have none. */
export function removeMember(
  record: WorldRecord,
  playerId: string,
  marks: Pick<VacatedCharacter, 'reserved'> = {},
): WorldRecord {
  const member = requireListed(record, playerId);
  if (playerId === record.ownerId)
    throw new TidekeepError('conflict', 'The owner cannot leave; delete the world');
  const members = record.members.filter((each) => each !== member);
  if (member.heldUntil !== undefined) return { ...record, members };
  const vacated = { id: member.character, name: member.name, playerId, visitor: member.visitor, ...marks };
  return { ...record, members, vacated: [...(record.vacated ?? []), vacated] };
}

/** Lets whoever brings `invite` take this member's place, once. It ends any earlier such invite. */
export function offerPlace(
  record: WorldRecord,
  playerId: string,
  invite: string,
  salt?: string,
): WorldRecord {
  const member = requireListed(record, playerId);
  return replaceMember(record, member, { ...member, handoverHash: hashSecret(invite), handoverSalt: salt });
}

/** An invite is made from its maker's token, so that they can see it again although the store has only its hash. */
export const handoverInvite = (token: string, salt: string): string => hashSecret(`${salt}.${token}`);

/** The handover invite for this member that the holder of `token` made, if it still works. */
export function standingHandover(record: WorldRecord, playerId: string, token: string): string | undefined {
  const { handoverHash, handoverSalt } = requireListed(record, playerId);
  const invite = handoverSalt && handoverInvite(token, handoverSalt);
  return opens(invite, handoverHash) ? invite : undefined;
}
