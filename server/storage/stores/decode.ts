// Turns stored bytes back into records. The schemas hold only the fields that every reader relies on.
import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { damagedPlayer, damagedWorld } from '../damage.ts';
import type { StoredText, WorldReading } from '../engine.ts';
import { isId } from '../ids.ts';
import type {
  Journal,
  JournalChunk,
  OnDamage,
  Owner,
  PlayerRecord,
  RevisionInfo,
  StoredWorld,
  WorldRecord,
} from '../store-types.ts';

type Stored = StoredText | null | undefined;

export const count = z.int().min(0);
const LAST_DATE = 8.64e15;
const text = z.string();

const playerSchema = z.object({ id: text, name: text, tokenHash: text, createdAt: z.number() });
const recordSchema = z.object({
  id: text,
  game: text,
  name: text,
  ownerId: text,
  invite: text,
  members: z.array(z.object({ playerId: text.refine(isId) })),
  tags: z.array(text).optional(),
});
const infoSchema = z.object({
  revision: count,
  position: count,
  kind: text,
  savedAt: z.number().max(LAST_DATE),
});
export const ownerSchema = z.object({ processId: text, fence: text });

/** The whole stored value, or nothing if it is missing, is not JSON or does not fit the schema. */
export function decode<T>(bytes: Stored, schema: z.ZodType): T | undefined {
  if (!bytes || (typeof bytes !== 'string' && !isUtf8(bytes))) return undefined;
  try {
    const value = JSON.parse(bytes.toString());
    return schema.safeParse(value).success ? value : undefined;
  } catch {
    return undefined;
  }
}

export const tryDecodePlayer = (bytes: Stored) => decode<PlayerRecord>(bytes, playerSchema);

export function decodePlayer(id: string, bytes: Stored): PlayerRecord | undefined {
  const player = tryDecodePlayer(bytes);
  if (bytes != null && player?.id !== id) throw damagedPlayer(id);
  return player;
}

export const tryDecodeRecord = (bytes: Stored) => decode<WorldRecord>(bytes, recordSchema);

export function decodeRecord(id: string, bytes: Stored): WorldRecord {
  const record = tryDecodeRecord(bytes);
  if (record?.id !== id) throw damagedWorld(id, 'its record');
  return record;
}

const damagedInfo = (id: string, revision: number) => damagedWorld(id, `the info of revision ${revision}`);

/** Oldest first, and without those that are damaged. */
export function decodeInfos(
  id: string,
  stored: [revision: number, Stored][],
  onDamage?: OnDamage,
): RevisionInfo[] {
  const infos: RevisionInfo[] = [];
  for (const [revision, bytes] of stored) {
    const info = decode<RevisionInfo>(bytes, infoSchema);
    if (info?.revision === revision) infos.push(info);
    else onDamage?.(damagedInfo(id, revision));
  }
  return infos.sort((a, b) => a.revision - b.revision);
}

export function decodeHead(id: string, revision: number, bytes: Stored): RevisionInfo {
  const [head] = decodeInfos(id, [[revision, bytes]]);
  if (!head) throw damagedInfo(id, revision);
  return head;
}

/** A store checks only a journal's order. What is in a chunk has a checksum of its own. */
export function checkJournal(id: string, journal: Journal): Journal {
  const { trimmedTo, position, chunks } = journal;
  const isInOrder = chunks.every(({ to, bytes }, i) => bytes && to > (chunks[i - 1]?.to ?? trimmedTo));
  if (isInOrder && (chunks.at(-1)?.to ?? trimmedTo) <= position) return journal;
  throw damagedWorld(id, 'its journal');
}

const isCount = (value: number) => Number.isSafeInteger(value) && value >= 0;

/** Takes the chunks of every page, and the numbers of the last. */
export function decodeJournal(
  id: string,
  { trimmedTo, position }: WorldReading,
  chunks: JournalChunk[],
): Journal {
  if (!isCount(trimmedTo) || !isCount(position)) throw damagedWorld(id, 'its journal');
  // The journal may have been trimmed since the first page was read.
  return checkJournal(id, { trimmedTo, position, chunks: chunks.filter(({ to }) => to > trimmedTo) });
}

export function decodeOwner(id: string, world: WorldReading): Owner | undefined {
  if (world.owner === undefined) return undefined;
  const owner = decode<Owner>(world.owner, ownerSchema);
  if (!owner) throw damagedWorld(id, 'its owner');
  return owner;
}

export function decodeWorld(id: string, world: WorldReading): StoredWorld {
  const record = decodeRecord(id, world.record);
  if (!isCount(world.head)) throw damagedWorld(id, 'the number of its newest revision');
  const head = decodeHead(id, world.head, world.infos?.find(([revision]) => revision === world.head)?.[1]);
  if (!isCount(world.position)) throw damagedWorld(id, 'its journal');
  const owner = decodeOwner(id, world);
  return { record, head, position: world.position, ...(owner && { owner }) };
}
