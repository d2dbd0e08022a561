import { z } from 'zod';
import { damagedWorld } from '../../damage.ts';
import { isId } from '../../ids.ts';
import type { Owner } from '../../store.ts';
import { count, decode, ownerSchema } from '../decode.ts';
import type { Transaction } from './transaction.ts';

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
  /** The journal up to here may lack chunks, because a record of the shared log was damaged. */
  lostTo?: number;
}

const rowSchema = z.object({
  slot: count,
  owner: ownerSchema.optional(),
  head: count,
  headPosition: count,
  revisions: z.array(count),
  trimmedTo: count,
  settledTo: count,
  segments: z.array(count),
});

/** LMDB refuses long keys, and what is no id could pass for the start of another key. */
export const hasWorld = (txn: Transaction, id: string): boolean => isId(id) && txn.has(['world', id]);

export const slotOf = (txn: Transaction, id: string) => decode<number>(txn.peek(['world', id]), count);

/** Nothing if it is missing or damaged. */
export function rowAt(txn: Transaction, slot: number | undefined): Row | undefined {
  const row = slot === undefined ? undefined : decode<Row>(txn.peek([slot, 'row']), rowSchema);
  return row?.slot === slot ? row : undefined;
}

export function readRow(txn: Transaction, id: string): Row | undefined {
  if (!hasWorld(txn, id)) return undefined;
  const row = rowAt(txn, slotOf(txn, id));
  if (!row) throw damagedWorld(id, 'the list of its parts');
  return row;
}

export const writeRow = (txn: Transaction, row: Row) => txn.put([row.slot, 'row'], row);

export function takeSlot(txn: Transaction): number {
  const last = decode<number>(txn.peek(['last', 'slot']), count) ?? txn.highestSlot();
  txn.put(['last', 'slot'], last + 1);
  return last + 1;
}
