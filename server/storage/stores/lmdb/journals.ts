// A world's journal: its older chunks in segments of its own, and the rest in the shared log.
import { damagedWorld } from '../../damage.ts';
import type { Journal, JournalChunk, JournalWrite, Verdict } from '../../store.ts';
import { count, decode } from '../decode.ts';
import { encodeEntries, readHeaders } from './log-entries.ts';
import { hasWorld, type Row, rowAt, slotOf, writeRow } from './rows.ts';
import { changeTask } from './tasks.ts';
import type { CommitState, Transaction } from './transaction.ts';

/** The last damaged record of the shared log that the rows have been told of. */
const DAMAGE_KEY = ['last', 'damaged'];

function commitStateOf(txn: Transaction, id: string): CommitState | undefined {
  const known = txn.fencesChanged ? undefined : txn.commitStates.get(id);
  if (known) return known;
  // A damaged row is answered as `fenced`, since an error would fail every other world's write too.
  const row = hasWorld(txn, id) ? rowAt(txn, slotOf(txn, id)) : undefined;
  if (!row) return undefined;
  const state = { slot: row.slot, fence: row.owner?.fence, settledTo: row.settledTo };
  if (!txn.fencesChanged) txn.commitStates.set(id, state);
  return state;
}

export function commit(txn: Transaction, write: JournalWrite): Verdict {
  const { worldId, fence, from, to, bytes, tasks } = write;
  const state = commitStateOf(txn, worldId);
  if (!state || state.fence !== fence) return 'fenced';
  const position = txn.positionOf(state);
  if (position === to) return 'duplicate';
  if (position !== from || to < from) return 'gap';
  txn.advance({ slot: state.slot, to, bytes });
  if (tasks) for (const change of tasks) changeTask(txn, change);
  return 'stored';
}

const hasNewDamage = (txn: Transaction): boolean =>
  txn.log.damagedRecord > 0 && txn.log.damagedRecord > (decode<number>(txn.peek(DAMAGE_KEY), count) ?? 0);

/**
 * A damaged record does not say whose entries it held. So any journal may lack a chunk, up to its first entry in
 * a later record. Without one it may lack its end too, unless the world was saved and released.
 */
function lostToOf(txn: Transaction, row: Row): number {
  const position = txn.positionOf(row);
  const isAtRest = !row.owner && position <= row.headPosition;
  return Math.max(row.lostTo ?? 0, txn.log.positionAfterDamage(row.slot) ?? position + (isAtRest ? 0 : 1));
}

export function readJournal(txn: Transaction, row: Row, id: string, after: number): Journal {
  const lostTo = hasNewDamage(txn) ? lostToOf(txn, row) : (row.lostTo ?? 0);
  if (lostTo > row.headPosition) throw damagedWorld(id, 'its journal');
  const trimmedTo = Math.max(row.trimmedTo, lostTo);
  const from = Math.max(after, trimmedTo);
  const settled = row.segments
    .filter((segment) => segment > from)
    .flatMap((segment) => {
      const bytes = txn.peek([row.slot, 'segment', segment]) ?? Buffer.alloc(0);
      const headers = readHeaders(bytes, 0);
      if (headers?.at(-1)?.to !== segment) throw damagedWorld(id, 'its journal');
      return headers
        .filter(({ to }) => to > from)
        .map(({ to, start, end }) => ({ to, bytes: Buffer.from(bytes.subarray(start, end)) }));
    });
  const chunks: JournalChunk[] = [...settled, ...txn.log.chunksOf(row.slot, Math.max(from, row.settledTo))];
  return { trimmedTo, position: txn.positionOf(row), chunks };
}

/** Returns what the row's `segments` gains. */
export function writeSegment(txn: Transaction, slot: number, chunks: JournalChunk[]): number[] {
  const last = chunks.at(-1);
  if (!last) return [];
  txn.putBytes([slot, 'segment', last.to], encodeEntries(chunks.map((chunk) => ({ slot, ...chunk }))));
  return [last.to];
}

/** Writes down what a damaged record may have cost each world, before play or cleaning hides the evidence. */
function recordDamage(txn: Transaction): void {
  for (const id of txn.list(['world'])) {
    const row = rowAt(txn, slotOf(txn, id));
    if (row) writeRow(txn, { ...row, lostTo: lostToOf(txn, row) });
  }
  txn.put(DAMAGE_KEY, txn.log.damagedRecord);
}

/** Drops the shared log's oldest records when that is due, and gives each world what it still needs of them. */
export function cleanLog(txn: Transaction): void {
  const { log } = txn;
  if (hasNewDamage(txn)) recordDamage(txn);
  if (!log.isDueForCleaning) return;
  const rows = new Map(log.slots().map((slot) => [slot, rowAt(txn, slot)]));
  for (const [slot, row] of rows) {
    if (row) log.discardChunks(slot, Math.max(row.trimmedTo, row.settledTo));
    else if (!txn.has([slot, 'row'])) log.discardChunks(slot, Number.POSITIVE_INFINITY);
  }
  txn.firstRecord = log.planCleaning();
  for (const [slot, row] of rows) {
    const moving = log.movingOut(slot, txn.firstRecord);
    if (!moving) continue;
    // The chunks of a world whose row is damaged are kept too, though the row cannot list them.
    const added = writeSegment(txn, slot, moving.chunks);
    if (row && moving.to > row.settledTo)
      writeRow(txn, { ...row, settledTo: moving.to, segments: [...row.segments, ...added] });
  }
}
