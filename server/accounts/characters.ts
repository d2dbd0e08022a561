// Which character a player gets. A world has only p1 to pN, and keeps each until its rules free it, so a character
// that somebody has played goes to another player only if that player asks for it.
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { type CharacterChoice, NEW_CHARACTER } from '../../shared/protocol/http.ts';
import type { Character } from '../../shared/protocol/room.ts';
import type { WorldRecord } from '../storage/store.ts';

/** An undecided member holds theirs only until somebody asks for it. */
const isHeld = ({ members }: WorldRecord, id: string) =>
  members.some(({ character, undecided }) => character === id && !undecided);

const isVacated = ({ vacated = [] }: WorldRecord, id: string) => vacated.some((each) => each.id === id);

const waiting = (record: WorldRecord) =>
  record.imported?.filter(({ id }) => !isHeld(record, id) && !isVacated(record, id)) ?? [];

export function unplayed({ members, imported = [], vacated = [] }: WorldRecord, ids: readonly string[]) {
  const played = new Set([
    ...members.map(({ character }) => character),
    ...[...imported, ...vacated].map(({ id }) => id),
  ]);
  return ids.find((id) => !played.has(id));
}

export const formerCharacter = ({ vacated }: WorldRecord, playerId: string | undefined) =>
  playerId === undefined ? undefined : vacated?.findLast((each) => each.playerId === playerId)?.id;

export const isSameName = (a: string, b: string) =>
  a.normalize().toLowerCase() === b.normalize().toLowerCase();

/** The waiting characters, less one that an undecided member of its own name is likely to keep. */
const unclaimed = (record: WorldRecord) =>
  waiting(record).filter(
    ({ id, name }) => !record.members.some((each) => each.character === id && isSameName(each.name, name)),
  );

/** The unclaimed character of this name, if there is just one. */
export function namesake(record: WorldRecord, name: string): string | undefined {
  const [first, second] = unclaimed(record).filter((each) => isSameName(each.name, name));
  return second ? undefined : first?.id;
}

/** A newcomer is not shown the character that an undecided member of its name is likely to keep. */
export function choicesIn(
  record: WorldRecord,
  ids: readonly string[],
  forNewcomer = false,
): CharacterChoice[] {
  const others: CharacterChoice[] = unplayed(record, ids)
    ? [{ id: NEW_CHARACTER, kind: 'new' }]
    : (record.vacated ?? [])
        .filter(({ reserved }) => !reserved)
        .map(({ id, name }) => ({ id, name, kind: 'vacated' }));
  return [
    ...(forNewcomer ? unclaimed : waiting)(record).map(({ id, name }) => ({
      id,
      name,
      kind: 'imported' as const,
    })),
    ...others,
  ];
}

function listChoices(record: WorldRecord, ids: readonly string[]): string {
  return choicesIn(record, ids)
    .map(({ id, name }) => (name === undefined ? `"${id}"` : `"${id}" (${name})`))
    .join(', ');
}

export function chosenCharacter(record: WorldRecord, choice: string, ids: readonly string[]): string {
  const isOffered = choicesIn(record, ids).some(({ id }) => id === choice);
  const character = choice === NEW_CHARACTER ? unplayed(record, ids) : choice;
  if (isOffered && character) return character;
  throw new TidekeepError('conflict', `That character is not free. Choose among ${listChoices(record, ids)}`);
}

/** For a newcomer who did not choose: the imported character of their name, or the only one, or else a new one. */
export function defaultCharacter(record: WorldRecord, name: string, ids: readonly string[]): string {
  const [first, second] = unclaimed(record);
  const character = namesake(record, name) ?? (second ? undefined : first?.id) ?? unplayed(record, ids);
  if (character) return character;
  if (choicesIn(record, ids).length === 0)
    throw new TidekeepError('world_full', 'The world has no new character left');
  throw new TidekeepError(
    'world_full',
    `The world has no new character left. To take one over, join with the character ${listChoices(record, ids)}`,
  );
}

/** Whether it takes the world itself to tell which characters are vacated. */
export const needsRoster = (record: WorldRecord, ids: readonly string[]): boolean =>
  !record.open && (!record.vacated || (record.vacated.length > 0 && !unplayed(record, ids)));

/**
 * Brings `vacated` into line with the characters that the world has. A record of version 0.1 learns who left, and
 * a character whose member left without ever playing counts as new again.
 */
export function withRoster(record: WorldRecord, roster: readonly Character[]): WorldRecord {
  const isAccountedFor = (id: string) =>
    isHeld(record, id) || record.imported?.some((each) => each.id === id);
  const vacated =
    record.vacated?.filter(({ id }) => roster.some((each) => each.id === id)) ??
    roster.filter(({ id }) => !isAccountedFor(id)).map(({ id, name }) => ({ id, name }));
  return { ...record, vacated };
}
