import { nameDamage } from './damage.ts';
import type { Engine, RecordWrite } from './engine.ts';
import type { WorldRecord } from './store-types.ts';
import { decodeRecord } from './stores/decode.ts';
import { encodeRecord } from './stores/encode.ts';
import { indexKeysOf } from './stores/world-index.ts';

export type RecordChange = (record: WorldRecord) => WorldRecord;

interface Update {
  change: RecordChange;
  resolve(record: WorldRecord | undefined): void;
  reject(error: unknown): void;
}

/** Runs the changes one after another. Each gets a copy of its own, since one that throws may have altered it. */
function applyInOrder(text: string, updates: Update[]) {
  const oldIndexKeys = indexKeysOf(JSON.parse(text));
  let record: RecordWrite | undefined;
  const answers = updates.map(({ change, resolve, reject }) => {
    try {
      const before: WorldRecord = JSON.parse(record?.text ?? text);
      const after = change(before);
      if (after !== before) record = encodeRecord(after, oldIndexKeys);
      return () => resolve(after);
    } catch (error) {
      return () => reject(error);
    }
  });
  return { record, answers };
}

/**
 * Changes world records by compare-and-swap. The changes that come while a world's write is under way share its next
 * one. If they raced instead, a rush of n newcomers would send the record n² times.
 */
export class RecordUpdates {
  readonly #waiting = new Map<string, Update[]>();

  constructor(private readonly engine: Engine) {}

  update(id: string, change: RecordChange, known?: WorldRecord): Promise<WorldRecord | undefined> {
    return new Promise((resolve, reject) => {
      const update = { change, resolve, reject };
      const waiting = this.#waiting.get(id);
      if (waiting) waiting.push(update);
      else void this.#drain(id, [update], known && JSON.stringify(known));
    });
  }

  async #drain(id: string, waiting: Update[], guess?: string): Promise<void> {
    this.#waiting.set(id, waiting);
    for (let known = guess; waiting.length > 0; known = undefined) {
      const updates = waiting.splice(0);
      try {
        for (const answer of await this.#store(id, updates, known).catch(nameDamage(id, 'its record')))
          answer();
      } catch (error) {
        for (const { reject } of updates) reject(error);
      }
    }
    this.#waiting.delete(id);
  }

  async #store(id: string, updates: Update[], guess?: string): Promise<(() => void)[]> {
    // A round is lost only to a wrong guess or to another process's update, so this ends.
    for (let known = guess; ; known = undefined) {
      const text = known ?? (await this.#readText(id));
      if (text === undefined) return updates.map((update) => () => update.resolve(undefined));
      const { record, answers } = applyInOrder(text, updates);
      // Only a write proves a guess right.
      const isDone = record
        ? (await this.engine.writeWorld(id, { ifRecord: text, record })).isWritten
        : !known;
      if (isDone) return answers;
    }
  }

  async #readText(id: string): Promise<string | undefined> {
    const world = await this.engine.readWorld(id, { record: true });
    if (world) decodeRecord(id, world.record);
    return world?.record?.toString();
  }
}
