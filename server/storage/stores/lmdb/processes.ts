import { z } from 'zod';
import { LEASE_MS } from '../../../../shared/protocol/time.ts';
import type { ProcessInfo } from '../../store.ts';
import { decode } from '../decode.ts';
import type { ServerLock } from './server-lock.ts';
import type { Transaction } from './transaction.ts';

/**
 * A tool's lease ends at a time. The server's has none and lasts while it holds the lock, at no write. So does
 * each of its workers', which the server ends when that worker is gone.
 */
interface Lease {
  process: ProcessInfo;
  until?: number;
}

const KEY = ['all', 'leases'];
const leasesSchema = z.array(z.object({ process: z.object({ id: z.string() }) }));
/** Damaged leases count as lapsed. Fences still keep each world to one writer. */
const readLeases = (txn: Transaction) => decode<Lease[]>(txn.peek(KEY), leasesSchema) ?? [];

export function liveProcesses(txn: Transaction, lock: ServerLock): ProcessInfo[] {
  const leases = readLeases(txn);
  const isServed = leases.some(({ until }) => until === undefined) && lock.isHeld();
  return leases
    .filter(({ until }) => (until === undefined ? isServed : until > Date.now()))
    .map(({ process }) => process);
}

/** Also forgets the tools whose leases have lapsed. */
function rewriteLeases(txn: Transaction, isKept: (lease: Lease) => boolean, ...added: Lease[]): void {
  const kept = readLeases(txn).filter((lease) => isKept(lease) && (lease.until ?? Infinity) > Date.now());
  txn.put(KEY, [...kept, ...added]);
}

export function enlistServer(txn: Transaction, process: ProcessInfo): void {
  rewriteLeases(txn, (lease) => lease.until !== undefined && lease.process.id !== process.id, { process });
}

export function enlistWorker(txn: Transaction, process: ProcessInfo): void {
  rewriteLeases(txn, (lease) => lease.process.id !== process.id, { process });
}

export function renewTool(txn: Transaction, process: ProcessInfo): void {
  rewriteLeases(txn, (lease) => lease.process.id !== process.id, { process, until: Date.now() + LEASE_MS });
}

export function endLease(txn: Transaction, processId: string): void {
  rewriteLeases(txn, (lease) => lease.process.id !== processId);
}
