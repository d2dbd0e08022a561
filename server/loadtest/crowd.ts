import { type ChildProcess, fork } from 'node:child_process';
import type { Calls, Reply } from './bot-worker.ts';
import { inLanes } from './lanes.ts';
import type { Plan } from './plan.ts';
import type { Reading } from './tally.ts';

const STANDARD_ERROR = 2;
const HANG_MS = 300_000;

// Workers ignore Ctrl-C, so one whose script is stuck would outlive a test that is told to quit at once.
const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

class Worker {
  // Standard output is for the report, whatever a script prints.
  readonly #child = fork(new URL('./bot-worker.js', import.meta.url), {
    stdio: ['ignore', STANDARD_ERROR, STANDARD_ERROR, 'ipc'],
  });
  readonly #waiting = new Map<number, (reply: Omit<Reply, 'id'>) => void>();
  #nextId = 0;
  #death: Reply['error'];

  constructor() {
    running.add(this.#child);
    this.#child.on('message', (reply: Reply) => this.#waiting.get(reply.id)?.(reply));
    this.#child.on('error', ({ message }) => this.#end(`A worker of bots failed: ${message}`));
    this.#child.on('exit', (code, signal) => this.#end(`A worker of bots ended with ${signal ?? code}`));
  }

  async call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>) {
    const id = this.#nextId++;
    const watchdog = setTimeout(() => this.#end('A worker of bots hung'), HANG_MS);
    const { value, error } = await new Promise<Omit<Reply, 'id'>>((resolve) => {
      if (this.#death) return resolve({ error: this.#death });
      this.#waiting.set(id, resolve);
      this.#child.send({ id, name, args });
    });
    clearTimeout(watchdog);
    this.#waiting.delete(id);
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return value as Awaited<ReturnType<Calls[Name]>>;
  }

  async close(): Promise<void> {
    await this.call('close').finally(() => this.#end('The test is over'));
  }

  #end(message: string): void {
    this.#death ??= { message };
    this.#child.kill('SIGKILL');
    running.delete(this.#child);
    for (const resolve of this.#waiting.values()) resolve({ error: this.#death });
  }
}

/** Every bot of a test. They play in processes of their own, among which the rooms are dealt out. */
export class Crowd {
  readonly #workers: Worker[];
  readonly #opened: number[] = [];
  #nextIndex = 0;
  #closed = false;

  constructor(
    private readonly plan: Plan,
    workers = 1,
  ) {
    this.#workers = Array.from({ length: workers }, () => new Worker());
  }

  get rooms(): number {
    return this.#opened.length;
  }

  async start(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.call('start', this.plan)));
  }

  /** Rejects once a room fails to open. Those that did open play on. */
  async growTo(rooms: number): Promise<void> {
    const indexes = Array.from({ length: rooms - this.rooms }, () => this.#nextIndex++);
    await inLanes(indexes, async (index) => {
      if (this.#closed) return;
      await this.#workerOf(index).call('open', index);
      this.#opened.push(index);
    });
  }

  saveAll(): Promise<void> {
    return inLanes(this.#opened, (index) => this.#workerOf(index).call('save', index));
  }

  take(): Promise<Reading[]> {
    return Promise.all(this.#workers.map((worker) => worker.call('take')));
  }

  async close(): Promise<void> {
    this.#closed = true;
    const outcomes = await Promise.allSettled(this.#workers.map((worker) => worker.close()));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  #workerOf(index: number): Worker {
    return this.#workers[index % this.#workers.length] as Worker;
  }
}
