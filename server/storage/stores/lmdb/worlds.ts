import { isId } from '../../ids.ts';
import type {
  Journal,
  JournalChunk,
  JournalWrite,
  Owner,
  Pruning,
  Revision,
  RevisionInfo,
  Verdict,
  WorldContents,
  WorldRecord,
} from '../../store.ts';
import { canBeHead, requireHead } from '../layout.ts';
import { indexKeysOf } from '../world-index.ts';
import type { Draft, Grip } from './draft.ts';
import { encodeEntries, visitEntries } from './entries.ts';

/**
 * A world's keys begin with its slot, a number that is never reused. So they lie together in a page or two,
 * and what the shared log still holds of a deleted world cannot pass for a new one's of the same id.
 */
export interface Row {
  slot: number;
  owner?: Owner;
  head: number;
  headPosition: number;
  revisions: number[];
  trimmedTo: number;
  /** The journal up to here is in segments, and the rest in the shared log. */
  settledTo: number;
  /** The `to` of each segment's last chunk. */
  segments: number[];
}

export function readRow(draft: Draft, id: string): Row | undefined {
  // LMDB refuses long keys, and what is no id could pass for the start of another key.
  const slot = isId(id) ? draft.get<number>(['world', id]) : undefined;
  return slot === undefined ? undefined : draft.get([slot, 'row']);
}

const writeRow = (draft: Draft, row: Row) => draft.put([row.slot, 'row'], row);

export const readRecord = (draft: Draft, row: Row) => draft.get([row.slot, 'record']) as WorldRecord;

export function writeRecord(draft: Draft, row: Row, id: string, record: WorldRecord | undefined): void {
  const before = draft.get<WorldRecord>([row.slot, 'record']);
  for (const key of before ? indexKeysOf(before) : []) draft.remove(['member', key, id]);
  for (const key of record ? indexKeysOf(record) : []) draft.put(['member', key, id], 1);
  if (record) draft.put([row.slot, 'record'], record);
  else draft.remove([row.slot, 'record']);
}

export function createWorld(draft: Draft, { record, revisions, journal }: WorldContents): boolean {
  const head = requireHead(revisions);
  if (readRow(draft, record.id)) return false;
  const row: Row = {
    slot: (draft.get<number>(['last', 'slot']) ?? 0) + 1,
    head: head.revision,
    headPosition: head.position,
    revisions: revisions.map(({ info }) => info.revision).sort((a, b) => a - b),
    trimmedTo: journal.trimmedTo,
    settledTo: journal.position,
    segments: [],
  };
  draft.put(['last', 'slot'], row.slot);
  draft.put(['world', record.id], row.slot);
  writeRecord(draft, row, record.id, record);
  for (const revision of revisions) writeRevision(draft, row, revision);
  addSegment(draft, row, journal.chunks);
  writeRow(draft, row);
  return true;
}

export function deleteWorld(draft: Draft, row: Row, id: string): void {
  for (const revision of row.revisions) draft.remove([row.slot, 'revision', revision]);
  for (const to of row.segments) draft.remove([row.slot, 'segment', to]);
  writeRecord(draft, row, id, undefined);
  draft.remove([row.slot, 'row']);
  draft.remove(['world', id]);
  draft.fencesChanged = true;
}

export function setOwner(draft: Draft, row: Row, owner: Owner | undefined): void {
  writeRow(draft, { ...row, owner });
  draft.fencesChanged = true;
}

function gripOf(draft: Draft, id: string): Grip | undefined {
  const known = draft.fencesChanged ? undefined : draft.grips.get(id);
  if (known) return known;
  const row = readRow(draft, id);
  if (!row) return undefined;
  const grip = { slot: row.slot, fence: row.owner?.fence, settledTo: row.settledTo };
  if (!draft.fencesChanged) draft.grips.set(id, grip);
  return grip;
}

export function commit(draft: Draft, { worldId, fence, from, to, bytes }: JournalWrite): Verdict {
  const grip = gripOf(draft, worldId);
  if (!grip || grip.fence !== fence) return 'fenced';
  const position = draft.positionOf(grip);
  if (position === to) return 'duplicate';
  if (position !== from || to < from) return 'gap';
  draft.advance({ slot: grip.slot, to, bytes });
  return 'stored';
}

export function readJournal(draft: Draft, row: Row, after: number): Journal {
  const from = Math.max(after, row.trimmedTo);
  const chunks: JournalChunk[] = [];
  for (const segment of row.segments.filter((to) => to > from)) {
    const bytes = draft.peek([row.slot, 'segment', segment]) as Buffer;
    visitEntries(bytes, 0, (_slot, to, start, end) => {
      if (to > from) chunks.push({ to, bytes: Buffer.from(bytes.subarray(start, end)) });
    });
  }
  return {
    trimmedTo: row.trimmedTo,
    position: draft.positionOf(row),
    chunks: chunks.concat(draft.log.chunksOf(row.slot, Math.max(from, row.settledTo))),
  };
}

function addSegment(draft: Draft, row: Row, chunks: JournalChunk[]): void {
  const last = chunks.at(-1);
  if (!last) return;
  const entries = chunks.map((chunk) => ({ slot: row.slot, ...chunk }));
  draft.putBytes([row.slot, 'segment', last.to], encodeEntries(entries));
  row.segments.push(last.to);
}

/** Gives each world its own copy of what it still needs from the records that the log is about to drop. */
export function settleStragglers(draft: Draft): void {
  for (const { slot, losesTo, losesPosition } of draft.log.stragglers()) {
    const row = draft.get<Row>([slot, 'row']);
    if (!row) continue;
    const neededAfter = Math.max(row.trimmedTo, row.settledTo);
    const position = draft.log.positionOf(slot);
    if (losesTo <= neededAfter && !(losesPosition && position > row.settledTo)) continue;
    addSegment(draft, row, draft.log.chunksOf(slot, neededAfter));
    writeRow(draft, { ...row, settledTo: position });
  }
}

/** Info and bytes are one value, which LMDB puts in pages of its own, away from the keys that it rewrites. */
function writeRevision(draft: Draft, row: Row, { info, bytes }: Revision): void {
  const line = Buffer.from(`${JSON.stringify(info)}\n`);
  draft.putBytes([row.slot, 'revision', info.revision], Buffer.concat([line, bytes]));
}

export function readRevisionInfo(draft: Draft, row: Row, revision: number): RevisionInfo {
  const value = draft.peek([row.slot, 'revision', revision]) as Buffer;
  return JSON.parse(value.toString('utf8', 0, value.indexOf('\n')));
}

export function readRevisionBytes(draft: Draft, row: Row, revision: number): Buffer | undefined {
  const value = draft.peek([row.slot, 'revision', revision]);
  return value && Buffer.from(value.subarray(value.indexOf('\n') + 1, value.length));
}

export function putRevision(draft: Draft, row: Row, revision: Revision, pruning?: Pruning): Verdict {
  const { info } = revision;
  if (row.revisions.includes(info.revision)) return 'duplicate';
  if (info.revision < (row.revisions.at(-1) ?? 0) || info.position > draft.positionOf(row)) return 'gap';
  writeRevision(draft, row, revision);
  const head = canBeHead(info) && { head: info.revision, headPosition: info.position };
  const after = { ...row, ...head, revisions: [...row.revisions, info.revision] };
  writeRow(draft, after);
  if (pruning) prune(draft, after, pruning);
  return 'stored';
}

export function prune(draft: Draft, row: Row, { revisions, journalTo = 0 }: Pruning): void {
  const dropped = row.revisions.filter((revision) => revision !== row.head && revisions.includes(revision));
  const trimmedTo = Math.max(row.trimmedTo, Math.min(journalTo, row.headPosition));
  if (dropped.length === 0 && trimmedTo === row.trimmedTo) return;
  for (const revision of dropped) draft.remove([row.slot, 'revision', revision]);
  for (const to of row.segments) if (to <= trimmedTo) draft.remove([row.slot, 'segment', to]);
  writeRow(draft, {
    ...row,
    trimmedTo,
    revisions: row.revisions.filter((revision) => !dropped.includes(revision)),
    segments: row.segments.filter((to) => to > trimmedTo),
  });
}
