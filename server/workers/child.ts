// One worker, as its parent sees it.
import cluster, { type Worker } from 'node:cluster';
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import {
  type Envelope,
  type EventsOf,
  PLACE_VARIABLE,
  RETIRE_MS,
  type ToParent,
  type ToWorker,
  type WorkerPlace,
} from './messages.ts';

const CHECK_MS = 500;
/** Longer than a worker's own watchdog takes to name and park a world that hangs. */
const SILENT_MS = 7000;
const START_MS = 60_000;
/** Longer than a worker takes to give up on its store. */
const STOP_MS = 25_000;

export class Child extends EventEmitter<EventsOf<ToParent, Socket>> {
  /** Rejects, with the cause, if the worker ends first. */
  readonly ready: Promise<void>;
  /** Resolves to its exit code, or to the signal that ended it. */
  readonly ended: Promise<number | string>;
  /** Its ids in the store. */
  readonly processIds: string[] = [];
  seatId: string | undefined;
  /** In `dismissed` its parent has told it to go, and in `leaving` it goes of its own accord. */
  phase: 'starting' | 'ready' | 'serving' | 'leaving' | 'dismissed' = 'starting';
  /** Why its parent killed it. */
  fault: Error | undefined;
  readonly #worker: Worker;
  #silentMs = 0;
  #deadline: NodeJS.Timeout | undefined;

  constructor(readonly place: WorkerPlace) {
    super();
    this.#worker = cluster.fork({ [PLACE_VARIABLE]: JSON.stringify(place) });
    // A message to a worker that has just died fails, and its end is noticed anyway.
    this.#worker.on('error', () => {});
    this.#worker.on('message', (envelope: Envelope<ToParent> | null, socket) => {
      this.#silentMs = 0;
      if (envelope?.tidekeep) (this as EventEmitter).emit(envelope.tidekeep.type, envelope.tidekeep, socket);
    });
    this.on('enlisting', ({ processId }) => this.processIds.push(processId));
    this.on('failed', ({ message, code }) =>
      this.#kill(code ? new TidekeepError(code, message) : new Error(message)),
    );
    this.on('leaving', () => {
      if (this.phase !== 'dismissed') this.phase = 'leaving';
      this.#allow(STOP_MS, 'stop');
    });
    this.#allow(START_MS, 'start');
    const watch = setInterval(() => this.#checkSilence(), CHECK_MS);
    // Unlike `exit`, this comes after the worker's last message.
    this.ended = new Promise((resolve) => {
      this.#worker.process.once('close', (code, signal) => {
        clearInterval(watch);
        clearTimeout(this.#deadline);
        resolve(code ?? String(signal));
      });
    });
    this.ready = new Promise((resolve, reject) => {
      this.once('ready', ({ seatId }) => {
        if (this.phase !== 'starting') return;
        [this.phase, this.seatId] = ['ready', seatId];
        clearTimeout(this.#deadline);
        resolve();
      });
      void this.ended.then((how) =>
        reject(this.fault ?? new Error(`It ended with ${how} before it was ready`)),
      );
    });
  }

  get pid(): number {
    return this.#worker.process.pid ?? 0;
  }

  get takesConnections(): boolean {
    return this.phase === 'serving' && this.#silentMs <= 2 * CHECK_MS;
  }

  /** A socket stays open here too, until whoever sent it closes it. */
  send(message: ToWorker, socket?: Socket): void {
    this.#worker.send({ tidekeep: message }, socket, { keepOpen: true }, () => {});
  }

  /** Its `createServer` resolves now, and so before its first request. */
  serve(isFirst: boolean): void {
    if (this.phase !== 'ready') return;
    this.phase = 'serving';
    this.send({ type: 'started', isFirst });
  }

  /** Has it save its worlds and end. One that is still starting has none. */
  dismiss(how: 'stop' | 'retire'): Promise<number | string> {
    if (this.phase === 'starting') this.#worker.process.kill('SIGKILL');
    else if (this.phase !== 'leaving') this.send({ type: how });
    this.phase = 'dismissed';
    this.#allow(how === 'retire' ? RETIRE_MS + STOP_MS : STOP_MS, how);
    return this.ended;
  }

  #allow(ms: number, what: string): void {
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(
      () => this.#kill(new Error(`It did not ${what} within ${ms / 1000} s`)),
      ms,
    ).unref();
  }

  /** Checks are counted rather than timed, so that a stall of the parent is not blamed on its workers. */
  #checkSilence(): void {
    if (this.phase === 'starting') return;
    this.#silentMs += CHECK_MS;
    if (this.#silentMs > SILENT_MS) this.#kill(new Error(`It did not answer for ${SILENT_MS / 1000} s`));
  }

  #kill(fault: Error): void {
    this.fault ??= fault;
    this.#worker.process.kill('SIGKILL');
  }
}
