// Each task has two keys: one by its id, which holds it, and one by its time, from which due tasks are read in order.
import { z } from 'zod';
import type { Task, TaskChange, TaskClaim, TaskKind } from '../../store.ts';
import { decode } from '../decode.ts';
import type { Transaction } from './transaction.ts';

const rowSchema = z.object({ dueAt: z.number(), data: z.string(), claim: z.string().optional() });
type TaskRow = z.infer<typeof rowSchema>;

const readRow = (txn: Transaction, kind: TaskKind, id: string) =>
  decode<TaskRow>(txn.peek(['task', kind, id]), rowSchema);

export function changeTask(txn: Transaction, { kind, id, dueAt, data = '', claim }: TaskChange): void {
  const old = readRow(txn, kind, id);
  if (claim !== undefined && old?.claim !== claim) return;
  if (old) txn.remove(['due', kind, old.dueAt, id]);
  if (dueAt !== undefined) writeRow(txn, kind, id, { dueAt, data, claim });
  else if (old) txn.remove(['task', kind, id]);
}

function writeRow(txn: Transaction, kind: TaskKind, id: string, row: TaskRow): void {
  txn.put(['task', kind, id], row);
  txn.put(['due', kind, row.dueAt, id], 1);
}

export const dueKeys = (txn: Transaction, kind: TaskKind, { dueBy, most }: TaskClaim) =>
  txn.storedKeys(['due', kind], ['due', kind, dueBy, '\x7f'], most);

export function claimTasks(txn: Transaction, kind: TaskKind, wanted: TaskClaim): Task[] {
  return dueKeys(txn, kind, wanted).flatMap((key) => {
    if (!txn.has(key)) return [];
    const [dueAt, id] = key.slice(2) as [number, string];
    const data = readRow(txn, kind, id)?.data ?? '';
    txn.remove(key);
    writeRow(txn, kind, id, { dueAt: wanted.until, data, claim: wanted.claim });
    return [{ kind, id, dueAt, data }];
  });
}

export function readTasks(txn: Transaction, kind: TaskKind, ids = txn.list(['task', kind])): Task[] {
  return ids.flatMap((id) => {
    const row = readRow(txn, kind, id);
    return row ? [{ kind, id, dueAt: row.dueAt, data: row.data }] : [];
  });
}
