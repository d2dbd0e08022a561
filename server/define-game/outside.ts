import { createHash } from 'node:crypto';
import { limits } from '../../shared/protocol/limits.ts';
import type { Character } from '../../shared/protocol/room.ts';
import { newSecret } from '../storage/ids.ts';
import type { Command } from '../storage/journal.ts';
import { landmark } from '../storage/recording.ts';

const MARKS_PER_FRAME = 4;

/** Whether a journal's command is only a note of what its frame read or marked. */
export const isFact = ([, type]: Command): boolean =>
  ['@time', '@seed', '@account', '@mark', '@restart'].includes(type);

/**
 * What rules can learn from outside their world: the time, accounts and secret random numbers. None of it is in the
 * state. What a frame reads is journalled before its commands, as facts, from which a replay reads the same.
 */
export class Outside {
  /** The time from which alarms count, in milliseconds since 1970. */
  now = 0;
  /** By character. */
  accounts = new Map<string, string>();
  newSeed: () => string = newSecret;
  /** What the last frame read, and its landmarks. */
  facts: Command[] = [];
  #secret: { seed: string; drawn: number } | undefined;

  beginFrame(): void {
    if (this.facts.length > 0) this.facts = [];
    this.#secret = undefined;
  }

  readTime(): number {
    this.#note(['', '@time', this.now]);
    return this.now;
  }

  readAccount(character: string): string | undefined {
    const account = this.accounts.get(character);
    this.#note([String(character), '@account', account ?? null]);
    return account;
  }

  readRandom(): number {
    this.#secret ??= { seed: this.newSeed(), drawn: 0 };
    this.#note(['', '@seed', this.#secret.seed]);
    const digest = createHash('sha256')
      .update(`${this.#secret.seed} ${this.#secret.drawn++}`)
      .digest();
    return digest.readUIntBE(0, 6) / 2 ** 48;
  }

  /** Journals a moment for the timeline. */
  mark(tick: number, name: string, kind: string): void {
    const short = (text: string) => String(text).slice(0, limits.saveNameLength);
    if (this.facts.filter(([, type]) => type === '@mark').length < MARKS_PER_FRAME)
      this.facts.push(landmark.mark(tick, short(name), short(kind)));
  }

  /** Whose these characters are, of those who are present. */
  accountsOf(characters: readonly Character[]): Record<string, string> {
    const isPresent = ([character]: [string, string]) =>
      characters.some(({ id, present }) => present && id === character);
    return Object.fromEntries([...this.accounts].filter(isPresent));
  }

  /** Takes in a fact from the journal. */
  recall([character, type, value]: Command): void {
    if (type === '@time') this.now = value as number;
    else if (type === '@seed') this.#secret = { seed: value as string, drawn: 0 };
    else if (value === null) this.accounts.delete(character);
    else this.accounts.set(character, value as string);
  }

  #note(fact: Command): void {
    if (!this.facts.some(([character, type]) => character === fact[0] && type === fact[1]))
      this.facts.push(fact);
  }
}
