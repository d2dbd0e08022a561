import { LEASE_MS } from '../../../../shared/protocol/time.ts';
import type { ProcessInfo } from '../../store.ts';
import type { Draft } from './draft.ts';
import type { ServerLock } from './server-lock.ts';

/** A tool's lease ends at a time. The server's has none and lasts while it holds the lock, at no write. */
interface Lease {
  process: ProcessInfo;
  until?: number;
}

const KEY = ['all', 'leases'];
const readLeases = (draft: Draft) => draft.get<Lease[]>(KEY) ?? [];

export function liveProcesses(draft: Draft, lock: ServerLock): ProcessInfo[] {
  return readLeases(draft)
    .filter(({ until }) => (until === undefined ? lock.isHeld() : until > Date.now()))
    .map(({ process }) => process);
}

/** Also forgets the tools whose leases have lapsed. */
function rewriteLeases(draft: Draft, isKept: (lease: Lease) => boolean, ...added: Lease[]): void {
  const kept = readLeases(draft).filter((lease) => isKept(lease) && (lease.until ?? Infinity) > Date.now());
  draft.put(KEY, [...kept, ...added]);
}

export function enlistServer(draft: Draft, process: ProcessInfo): void {
  rewriteLeases(draft, (lease) => lease.until !== undefined && lease.process.id !== process.id, { process });
}

export function renewTool(draft: Draft, process: ProcessInfo): void {
  rewriteLeases(draft, (lease) => lease.process.id !== process.id, { process, until: Date.now() + LEASE_MS });
}

export function endLease(draft: Draft, processId: string): void {
  rewriteLeases(draft, (lease) => lease.process.id !== processId);
}
