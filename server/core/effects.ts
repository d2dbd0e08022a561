// An effect is stored as a task, in the same write as the journal entry that asked for it. It is in no snapshot and
// no replay makes one, so loading, exporting, importing and rolling back can neither repeat it nor lose it.
import { EventEmitter } from 'node:events';
import { clamp } from '../../shared/math/clamp.ts';
import { messageOf } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { FailingEffect, ProcessReport } from '../../shared/protocol/ops.ts';
import { MINUTE_MS } from '../../shared/protocol/time.ts';
import { hashSecret, newId } from '../storage/ids.ts';
import type { Store, Task } from '../storage/store.ts';
import { retryAt, TaskQueue } from './task-queue.ts';

export interface EffectInfo {
  /** The same on every try, and no other effect's. Give it to the receiver, which then acts only once. */
  key: string;
  worldId: string;
}

// biome-ignore lint/suspicious/noExplicitAny: each handler types its own payload
export type EffectHandlers = Record<string, (payload: any, info: EffectInfo) => unknown>;

export interface Effect {
  name: string;
  payload?: unknown;
}

interface StoredEffect extends Effect {
  worldId: string;
  askedAt: number;
  failures: number;
}

interface Log {
  warn(facts: object, message: string): void;
  error(facts: object, message: string): void;
}

const SHOWN_FAILURES = 10;
const SLOW_MS = 500;

export const isRuleName = (name: unknown): boolean =>
  typeof name === 'string' && /^[a-zA-Z][\w.:-]{0,63}$/.test(name);

function refuseLossy(_key: string, value: unknown): unknown {
  const isLossy =
    ['function', 'symbol', 'bigint'].includes(typeof value) ||
    (typeof value === 'number' && !Number.isFinite(value)) ||
    [Map, Set, Promise].some((kind) => value instanceof kind) ||
    ArrayBuffer.isView(value);
  if (!isLossy) return value;
  throw new Error(typeof value === 'number' ? `it holds ${value}` : `it holds a ${value?.constructor.name}`);
}

/** A copy of an effect as it is asked for. Throws unless it can be stored as it is. */
export function checkEffect(name: string, payload: unknown, askedBefore: number): Effect {
  if (!isRuleName(name)) throw new Error('The name of an effect must be a word of up to 64 characters');
  if (askedBefore >= limits.effectsPerTick)
    throw new Error(`A tick can ask for ${limits.effectsPerTick} effects. Put a list in one payload`);
  let json: string;
  try {
    json = JSON.stringify({ name, payload }, refuseLossy);
  } catch (cause) {
    throw new Error(`The payload of the effect "${name}" must be plain JSON, but ${messageOf(cause)}`);
  }
  if (Buffer.byteLength(json) > limits.effectBytes)
    throw new Error(`The payload of the effect "${name}" is over the limit of ${limits.effectBytes} bytes`);
  return JSON.parse(json);
}

let lastDueAt = 0;

/** The key is random, unless the effect has a `cause` that could happen again in a store restored from a backup. */
export function effectTask(worldId: string, effect: Effect, cause?: string): Task {
  const askedAt = Date.now();
  lastDueAt = Math.floor(lastDueAt) === askedAt ? lastDueAt + 0.001 : askedAt;
  const id = cause === undefined ? newId() + newId() : hashSecret(`${worldId} ${cause}`);
  const stored: StoredEffect = { ...effect, worldId, askedAt, failures: 0 };
  return { kind: 'effect', id, dueAt: lastDueAt, data: JSON.stringify(stored) };
}

/** Runs the effects of every world in the store, with the handlers that this process has. */
export class Effects extends EventEmitter<{ succeeded: []; failed: [] }> {
  readonly #handlers = new Map<string, EffectHandlers[string]>();
  /** By key. One that is not tried here again was taken by another process, and is forgotten. */
  readonly #failing = new Map<string, FailingEffect & { forgetAt: number }>();
  /** How many tries are under way, by name. */
  readonly #running = new Map<string, number>();
  #queue: TaskQueue | undefined;
  #log: Log | undefined;

  constructor(private readonly store: Store) {
    super();
  }

  /** From the first call on, this process runs effects. */
  add(handlers: EffectHandlers, log: Log): void {
    checkHandlers(handlers);
    for (const [name, handler] of Object.entries(handlers)) this.#handlers.set(name, handler.bind(handlers));
    this.#log ??= log;
    this.#queue ??= new TaskQueue(
      this.store,
      'effect',
      limits.effectsAtOnce,
      (task) => this.#run(task),
      SLOW_MS,
    );
  }

  /** Some have just been stored. */
  poll(): void {
    this.#queue?.poll();
  }

  /** Those that keep failing here, if any do. It goes out with each heartbeat, so it lists only a few. */
  failing(): ProcessReport['failingEffects'] {
    const now = Date.now();
    for (const [key, { forgetAt }] of this.#failing) if (forgetAt < now) this.#failing.delete(key);
    const all = [...this.#failing.values()];
    if (all.length === 0) return undefined;
    return {
      count: all.length,
      oldest: all.slice(0, SHOWN_FAILURES).map(({ forgetAt, ...effect }) => effect),
    };
  }

  async stop(): Promise<void> {
    await this.#queue?.stop();
  }

  async #run(task: Task): Promise<Task | undefined> {
    const key = task.id;
    let effect: StoredEffect = { name: 'damaged', worldId: '', askedAt: Date.now(), failures: 20 };
    try {
      effect = { ...effect, ...JSON.parse(task.data) };
      // Its receiver is slow. The longer that lasts, the less often a backlog for it is gone through.
      if ((this.#running.get(effect.name) ?? 0) >= limits.effectsAtOnce)
        return { ...task, dueAt: Date.now() + clamp((Date.now() - effect.askedAt) / 4, SLOW_MS, MINUTE_MS) };
      await this.#call(effect, key);
      this.emit('succeeded');
      this.#failing.delete(key);
      return undefined;
    } catch (err) {
      const { name, worldId, askedAt } = effect;
      const failures = effect.failures + 1;
      const dueAt = retryAt(failures);
      const facts = { err, effect: name, key, world: worldId, failures };
      this.emit('failed');
      if (failures < limits.effectFailuresForError) this.#log?.warn(facts, 'an effect failed');
      else {
        this.#log?.error(facts, 'an effect keeps failing');
        const error = messageOf(err).slice(0, 200);
        this.#failing.set(key, { key, name, worldId, askedAt, failures, error, forgetAt: dueAt + MINUTE_MS });
      }
      // The handler may have changed the payload that it was given.
      return { ...task, dueAt, data: withFailures(task.data, failures) };
    }
  }

  async #call({ name, payload, worldId }: StoredEffect, key: string): Promise<void> {
    const handler = this.#handlers.get(name);
    if (!handler) throw new Error(`There is no handler for the effect "${name}". Add it to \`effects\``);
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise((_resolve, reject) => {
      const fail = () => reject(new Error(`It did not finish within ${limits.effectMs / 1000} s`));
      timer = setTimeout(fail, limits.effectMs).unref();
    });
    const count = (change: number) => this.#running.set(name, (this.#running.get(name) ?? 0) + change);
    count(1);
    try {
      await Promise.race([handler(payload, { key, worldId }), late]);
    } finally {
      count(-1);
      clearTimeout(timer);
    }
  }
}

/** Data that cannot be read is kept as it is. */
function withFailures(data: string, failures: number): string {
  try {
    return JSON.stringify({ ...JSON.parse(data), failures });
  } catch {
    return data;
  }
}

export function checkHandlers(handlers: EffectHandlers): void {
  for (const [name, handler] of Object.entries(handlers)) {
    if (!isRuleName(name)) throw new Error(`Rename the effect "${name}": use a word of up to 64 characters`);
    if (typeof handler !== 'function') throw new Error(`effects.${name} must be a function`);
  }
}
