import type {
  OnDamage,
  Owner,
  Pruning,
  Revision,
  RevisionInfo,
  Verdict,
  WorldContents,
  WorldRecord,
} from '../../store.ts';
import { decodeHead, decodeInfos, decodeRecord, tryDecodeRecord } from '../decode.ts';
import { canBeHead, requireHead } from '../layout.ts';
import { indexKeysOf } from '../world-index.ts';
import { writeSegment } from './journals.ts';
import { hasWorld, type Row, rowAt, slotOf, takeSlot, writeRow } from './rows.ts';
import { changeTask } from './tasks.ts';
import type { Transaction } from './transaction.ts';

/** Begins the keys of the index of members and tags. */
export const INDEX = 'member';

export const readRecord = (txn: Transaction, row: Row, id: string): WorldRecord =>
  decodeRecord(id, txn.peek([row.slot, 'record']));

export function writeRecord(
  txn: Transaction,
  row: Row,
  record: WorldRecord,
  oldIndexKeys: string[] = [],
): void {
  const indexKeys = indexKeysOf(record);
  for (const key of oldIndexKeys) txn.remove([INDEX, key, record.id]);
  for (const key of indexKeys) txn.put([INDEX, key, record.id], 1);
  txn.put([row.slot, 'record'], record);
}

export function createWorld(
  txn: Transaction,
  { record, revisions, journal, tasks = [] }: WorldContents,
): boolean {
  const head = requireHead(revisions);
  if (hasWorld(txn, record.id)) return false;
  const slot = takeSlot(txn);
  const row: Row = {
    slot,
    head: head.revision,
    headPosition: head.position,
    revisions: revisions.map(({ info }) => info.revision).sort((a, b) => a - b),
    trimmedTo: journal.trimmedTo,
    settledTo: journal.position,
    segments: writeSegment(txn, slot, journal.chunks),
  };
  writeRecord(txn, row, record);
  for (const revision of revisions) writeRevision(txn, row, revision);
  writeRow(txn, row);
  txn.put(['world', record.id], slot);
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

export function setOwner(txn: Transaction, row: Row, owner: Owner | undefined): void {
  writeRow(txn, { ...row, owner });
  txn.fencesChanged = true;
}

/** Info and bytes are one value, which LMDB puts in pages of its own, away from the keys that it rewrites. */
function writeRevision(txn: Transaction, row: Row, { info, bytes }: Revision): void {
  const line = Buffer.from(`${JSON.stringify(info)}\n`);
  txn.putBytes([row.slot, 'revision', info.revision], Buffer.concat([line, bytes]));
}

function infoLine(txn: Transaction, row: Row, revision: number): Buffer | undefined {
  const value = txn.peek([row.slot, 'revision', revision]);
  return value && Buffer.from(value.subarray(0, value.indexOf('\n') + 1));
}

export const readHead = (txn: Transaction, row: Row, id: string): RevisionInfo =>
  decodeHead(id, row.head, infoLine(txn, row, row.head));

export const readInfos = (txn: Transaction, row: Row, id: string, onDamage?: OnDamage): RevisionInfo[] =>
  decodeInfos(
    id,
    row.revisions.map((revision) => [revision, infoLine(txn, row, revision)]),
    onDamage,
  );

export function readRevisionBytes(txn: Transaction, row: Row, revision: number): Buffer | undefined {
  const value = txn.peek([row.slot, 'revision', revision]);
  return value && Buffer.from(value.subarray(value.indexOf('\n') + 1));
}

export function putRevision(txn: Transaction, row: Row, revision: Revision, pruning?: Pruning): Verdict {
  const { info } = revision;
  const position = txn.positionOf(row);
  if (row.revisions.includes(info.revision)) return 'duplicate';
  if (info.revision < (row.revisions.at(-1) ?? 0) || info.position > position) return 'gap';
  writeRevision(txn, row, revision);
  const head = canBeHead(info) && {
    head: info.revision,
    headPosition: info.position,
    // A head at the journal's end, as a rollback makes, needs nothing that was lost.
    lostTo: row.lostTo && Math.min(row.lostTo, position),
  };
  const after = { ...row, ...head, revisions: [...row.revisions, info.revision] };
  writeRow(txn, after);
  if (pruning) prune(txn, after, pruning);
  return 'stored';
}

export function prune(txn: Transaction, row: Row, { revisions, journalTo = 0 }: Pruning): void {
  const dropped = row.revisions.filter((revision) => revision !== row.head && revisions.includes(revision));
  const trimmedTo = Math.max(row.trimmedTo, Math.min(journalTo, row.headPosition));
  if (dropped.length === 0 && trimmedTo === row.trimmedTo) return;
  for (const revision of dropped) txn.remove([row.slot, 'revision', revision]);
  for (const to of row.segments) if (to <= trimmedTo) txn.remove([row.slot, 'segment', to]);
  writeRow(txn, {
    ...row,
    trimmedTo,
    revisions: row.revisions.filter((revision) => !dropped.includes(revision)),
    segments: row.segments.filter((to) => to > trimmedTo),
  });
}
