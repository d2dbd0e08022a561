// A game's code that hangs stops the main thread, which can then tell nobody whose code it was. So the main thread
// notes in shared memory which world's code it runs, and a second thread looks there a few times a second.
import cluster from 'node:cluster';
import { url as debuggerUrl } from 'node:inspector';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { LEASE_MS } from '../../shared/protocol/time.ts';
import type { Cost } from './cost.ts';

/** Time is counted in the watchdog's own polls, so that a pause of the whole process is blamed on no world. */
const POLL_MS = 250;
/** A call this long is a stall: it silences every room of the process, and its leases lapse. */
const STALL_MS = LEASE_MS;
/** A call this long has hung. It is less than the two leases after which a third process would load the world. */
const HANG_MS = 4000;
/** A process that is still stuck by now ends itself, so that whatever started it can start another. */
const GIVE_UP_MS = 20_000;

export const HUNG = `The world is parked: its rules ran for over ${HANG_MS / 1000} s at a stretch`;

/** The world whose code runs, or 0; a count of calls; and the last long call that the watchdog saw, with its polls. */
const [SLOT, CALL, SEEN_CALL, SEEN_POLLS] = [0, 1, 2, 3];
const shared = new Int32Array(new SharedArrayBuffer(4 * Int32Array.BYTES_PER_ELEMENT));

export interface WatchedWorld {
  id: string;
  /** Of its store. Without one the world is only named, and is parked once enough loads have failed. */
  location: string | undefined;
}

/** It is given as text so that it loads nothing until a world hangs. Its log lines are those that pino would write. */
const PROGRAM = `
const { parentPort, workerData: { shared, parkHung, isWorker } } = require('node:worker_threads');
const worlds = new Map();
parentPort.on('message', ([slot, world]) => (world ? worlds.set(slot, world) : worlds.delete(slot)));
function log(msg, facts) {
  const line = JSON.stringify({ level: 50, time: Date.now(), pid: process.pid, ...facts, msg });
  try { require('node:fs').writeSync(2, line + '\\n'); } catch {}
}
const end = () => process.kill(process.pid, 'SIGKILL');
async function report(world, call) {
  log('the rules of a world hang, and it is parked', { world: world.id });
  await import(parkHung)
    .then((module) => module.parkHung(world, [...worlds.values()]))
    .catch((error) => log('the world that hangs could not be parked', { world: world.id, cause: error.code }));
  if (isWorker && shared[${CALL}] === call && shared[${SLOT}] !== 0) end();
}
const parentPid = process.ppid;
setInterval(() => {
  // A worker ends with its parent, which a stuck main thread would not notice.
  if (isWorker && process.ppid !== parentPid) end();
  const call = Atomics.load(shared, ${CALL});
  const world = worlds.get(Atomics.load(shared, ${SLOT}));
  if (!world) return;
  const polls = call === shared[${SEEN_CALL}] ? shared[${SEEN_POLLS}] + 1 : 0;
  Atomics.store(shared, ${SEEN_POLLS}, polls);
  Atomics.store(shared, ${SEEN_CALL}, call);
  if (polls === ${HANG_MS / POLL_MS}) report(world, call);
  if (polls < ${GIVE_UP_MS / POLL_MS}) return;
  log('the process is stuck in the rules of a world, and ends', { world: world.id });
  end();
}, ${POLL_MS});`;

let thread: Worker | undefined;
let lastSlot = 0;

/** Starts the process's one watchdog. A worker, which its parent replaces, ends as soon as it has parked a world. */
export function startWatchdog(): void {
  if (thread) return;
  const parkHung = new URL(`./park-hung${extname(import.meta.url)}`, import.meta.url).href;
  // What the user preloads into the process may not be fit for a thread.
  const { NODE_OPTIONS, ...env } = process.env;
  const workerData = { shared, parkHung, isWorker: cluster.isWorker };
  thread = new Worker(PROGRAM, { eval: true, execArgv: [], env, workerData });
  thread.unref();
}

/** Brackets the calls of one world's own code, which count towards its cost and may not hang. */
export class Watch {
  /** Called after a call that stalled the process. */
  onStall = (_stall: { ms: number; hasHung: boolean }) => {};
  readonly #slot = ++lastSlot;
  #outerSlot = 0;
  #depth = 0;

  constructor(
    world: WatchedWorld,
    readonly cost: Cost,
  ) {
    // A breakpoint in a rule is no hang.
    if (!debuggerUrl()) thread?.postMessage([this.#slot, world]);
  }

  enter(): void {
    if (this.#depth++ > 0) return;
    this.cost.begin();
    this.#outerSlot = shared[SLOT] as number;
    shared[CALL] = (shared[CALL] as number) + 1;
    shared[SLOT] = this.#slot;
  }

  leave(): void {
    if (--this.#depth > 0) return;
    shared[SLOT] = this.#outerSlot;
    this.cost.end();
    if (shared[SEEN_CALL] !== shared[CALL]) return;
    const ms = (shared[SEEN_POLLS] as number) * POLL_MS;
    if (ms >= STALL_MS) this.onStall({ ms, hasHung: ms >= HANG_MS });
  }

  run<Result>(code: () => Result): Result {
    this.enter();
    try {
      return code();
    } finally {
      this.leave();
    }
  }

  close(): void {
    thread?.postMessage([this.#slot]);
  }
}
