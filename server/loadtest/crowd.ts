import { Worker } from 'node:worker_threads';
import type { Calls, Reply } from './bot-thread.ts';
import { inLanes } from './lanes.ts';
import type { Plan } from './plan.ts';
import type { Reading } from './tally.ts';

class Thread {
  readonly #worker: Worker;
  readonly #waiting = new Map<number, (reply: Omit<Reply, 'id'>) => void>();
  #nextId = 0;
  #death: Reply['error'];

  constructor(plan: Plan) {
    this.#worker = new Worker(new URL('./bot-thread.js', import.meta.url), {
      workerData: plan,
      stdout: true,
    });
    // Standard output is for the report, whatever a script prints.
    this.#worker.stdout.on('data', (text) => process.stderr.write(text));
    this.#worker.on('message', (reply: Reply) => this.#waiting.get(reply.id)?.(reply));
    this.#worker.on('error', ({ message }) => this.#die(`A thread of bots failed: ${message}`));
    this.#worker.on('exit', () => this.#die('A thread of bots ended'));
  }

  async call<Name extends keyof Calls>(name: Name, index?: number) {
    const id = this.#nextId++;
    const { value, error } = await new Promise<Omit<Reply, 'id'>>((resolve) => {
      if (this.#death) return resolve({ error: this.#death });
      this.#waiting.set(id, resolve);
      this.#worker.postMessage({ id, name, index });
    });
    this.#waiting.delete(id);
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return value as Awaited<ReturnType<Calls[Name]>>;
  }

  async close(): Promise<void> {
    await this.call('close').finally(() => this.#worker.terminate());
  }

  #die(message: string): void {
    this.#death ??= { message };
    for (const resolve of this.#waiting.values()) resolve({ error: this.#death });
  }
}

/** Every bot of a test. They play on threads of their own, among which the rooms are dealt out. */
export class Crowd {
  readonly #threads: Thread[];
  readonly #opened: number[] = [];
  #nextIndex = 0;
  #closed = false;

  constructor(plan: Plan, threads = 1) {
    this.#threads = Array.from({ length: threads }, () => new Thread(plan));
  }

  get rooms(): number {
    return this.#opened.length;
  }

  async start(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.call('start')));
  }

  /** Rejects once a room fails to open. Those that did open play on. */
  async growTo(rooms: number): Promise<void> {
    const indexes = Array.from({ length: rooms - this.rooms }, () => this.#nextIndex++);
    await inLanes(indexes, async (index) => {
      if (this.#closed) return;
      await this.#threadOf(index).call('open', index);
      this.#opened.push(index);
    });
  }

  saveAll(): Promise<void> {
    return inLanes(this.#opened, (index) => this.#threadOf(index).call('save', index));
  }

  take(): Promise<Reading[]> {
    return Promise.all(this.#threads.map((thread) => thread.call('take')));
  }

  async close(): Promise<void> {
    this.#closed = true;
    const outcomes = await Promise.allSettled(this.#threads.map((thread) => thread.close()));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  #threadOf(index: number): Thread {
    return this.#threads[index % this.#threads.length] as Thread;
  }
}
