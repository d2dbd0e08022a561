import { isDeepStrictEqual } from 'node:util';
import type {
  NewWorld,
  RecordWrite,
  RevisionWrite,
  WorldParts,
  WorldReading,
  WorldWrite,
} from '../../engine.ts';
import type { Owner } from '../../store.ts';
import { tryDecodeRecord } from '../decode.ts';
import { indexKeysOf } from '../world-index.ts';
import { readJournal, writeSegment } from './journals.ts';
import { hasWorld, type Row, readRow, rowAt, slotOf, takeSlot, writeRow } from './rows.ts';
import { changeTask } from './tasks.ts';
import type { Transaction } from './transaction.ts';

/** Begins the keys of the index of members and tags. */
export const INDEX = 'member';

export type LiveOwner = (txn: Transaction, row: Row) => Owner | undefined;

function writeRecord(
  txn: Transaction,
  slot: number,
  id: string,
  { text, indexKeys, oldIndexKeys }: RecordWrite,
): void {
  for (const key of oldIndexKeys) txn.remove([INDEX, key, id]);
  for (const key of indexKeys) txn.put([INDEX, key, id], 1);
  txn.putBytes([slot, 'record'], Buffer.from(text));
}

export function createWorld(txn: Transaction, id: string, world: NewWorld): boolean {
  const { record, revisions, head, journal, tasks } = world;
  if (hasWorld(txn, id)) return false;
  const slot = takeSlot(txn);
  writeRecord(txn, slot, id, record);
  for (const revision of revisions) writeRevision(txn, slot, revision);
  writeRow(txn, {
    slot,
    head: head.revision,
    headPosition: head.position,
    revisions: revisions.map(({ revision }) => revision).sort((a, b) => a - b),
    trimmedTo: journal.trimmedTo,
    settledTo: journal.position,
    segments: writeSegment(txn, slot, journal.chunks),
  });
  txn.put(['world', id], slot);
  for (const change of tasks) changeTask(txn, change);
  return true;
}

/** It finds a world's keys by searching, so that it also works on one whose row or record is damaged. */
export function deleteWorld(txn: Transaction, id: string, fence?: string): boolean {
  if (!hasWorld(txn, id)) return false;
  const slot = slotOf(txn, id);
  if (fence !== undefined && rowAt(txn, slot)?.owner?.fence !== fence) return false;
  const record = slot === undefined ? undefined : tryDecodeRecord(txn.peek([slot, 'record']));
  const isReadable = record?.id === id;
  const listings = isReadable
    ? indexKeysOf(record).map((key) => [INDEX, key, id])
    : txn.keysUnder([INDEX]).filter((key) => key.at(-1) === id);
  // A damaged slot number may be another world's.
  const isAnothers = record && !isReadable && hasWorld(txn, record.id) && slotOf(txn, record.id) === slot;
  const parts = slot === undefined || isAnothers ? [] : txn.keysUnder([slot]);
  for (const key of [...listings, ...parts, ['world', id]]) txn.remove(key);
  changeTask(txn, { kind: 'wake', id });
  txn.fencesChanged = true;
  return true;
}

/** Info and bytes are one value, which LMDB puts in pages of its own, away from the keys that it rewrites. */
function writeRevision(txn: Transaction, slot: number, { revision, info, bytes }: RevisionWrite): void {
  txn.putBytes([slot, 'revision', revision], Buffer.concat([Buffer.from(`${info}\n`), bytes]));
}

function readRevision(txn: Transaction, slot: number, revision: number, part: 'info' | 'bytes') {
  const value = txn.peek([slot, 'revision', revision]);
  if (!value) return undefined;
  const split = value.indexOf('\n') + 1;
  return Buffer.from(part === 'info' ? value.subarray(0, split) : value.subarray(split));
}

export function readWorld(
  txn: Transaction,
  id: string,
  parts: WorldParts,
  liveOwner: LiveOwner,
): WorldReading | undefined {
  const row = readRow(txn, id);
  if (!row) return undefined;
  const { slot, head } = row;
  const { infos, bytes, chunksAfter } = parts;
  const world: WorldReading = { head, position: txn.positionOf(row), trimmedTo: row.trimmedTo };
  if (parts.record) world.record = txn.copy([slot, 'record']);
  const owner = parts.owner && liveOwner(txn, row);
  if (owner) world.owner = JSON.stringify(owner);
  if (infos) {
    const numbers = infos === 'head' ? [head] : row.revisions;
    world.infos = numbers.map((revision) => [revision, readRevision(txn, slot, revision, 'info')]);
  }
  if (bytes !== undefined) world.bytes = readRevision(txn, slot, bytes === 'head' ? head : bytes, 'bytes');
  if (chunksAfter === undefined) return world;
  return { ...world, ...readJournal(txn, row, id, chunksAfter === 'head' ? row.headPosition : chunksAfter) };
}

function meetsConditions(txn: Transaction, row: Row, write: WorldWrite, liveOwner: LiveOwner): boolean {
  const { ifFence, ifFreeFor, ifRecord, ifHead, revision } = write;
  return (
    (ifFence === undefined || row.owner?.fence === ifFence) &&
    (ifFreeFor === undefined || row.owner?.fence === ifFreeFor || !liveOwner(txn, row)) &&
    (ifRecord === undefined || txn.peek([row.slot, 'record'])?.toString() === ifRecord) &&
    (ifHead === undefined || row.head === ifHead) &&
    (!revision ||
      (revision.revision > (row.revisions.at(-1) ?? -1) && revision.position <= txn.positionOf(row)))
  );
}

export function writeWorld(txn: Transaction, id: string, write: WorldWrite, liveOwner: LiveOwner): boolean {
  const before = readRow(txn, id);
  if (!before || !meetsConditions(txn, before, write, liveOwner)) return false;
  const { record, owner, revision, head, dropRevisions = [], trimTo = 0 } = write;
  const row = { ...before, trimmedTo: Math.max(before.trimmedTo, trimTo) };
  if (record) writeRecord(txn, row.slot, id, record);
  if (owner !== undefined) {
    row.owner = owner ?? undefined;
    txn.fencesChanged = true;
  }
  if (revision) {
    writeRevision(txn, row.slot, revision);
    row.revisions = [...row.revisions, revision.revision];
  }
  if (head) {
    row.head = head.revision;
    row.headPosition = head.position;
    // A head at the journal's end, as a rollback makes, needs nothing that was lost.
    row.lostTo &&= Math.min(row.lostTo, txn.positionOf(row));
  }
  row.revisions = dropParts(txn, row, 'revision', (number) => dropRevisions.includes(number));
  row.segments = dropParts(txn, row, 'segment', (to) => to <= row.trimmedTo);
  if (!isDeepStrictEqual(row, before)) writeRow(txn, row);
  return true;
}

/** Returns the numbers of those that are left. */
function dropParts(
  txn: Transaction,
  row: Row,
  part: 'revision' | 'segment',
  isDropped: (n: number) => boolean,
) {
  const numbers = row[`${part}s`];
  for (const number of numbers.filter(isDropped)) txn.remove([row.slot, part, number]);
  return numbers.filter((number) => !isDropped(number));
}
