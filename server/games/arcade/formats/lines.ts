import { clamp } from '../../../../shared/math/clamp.ts';
import { TidekeepError } from '../../../define-game/game-api.ts';

export const END_MARK = 'ENDL#';
const NUMBERS_LISTED = 5;

export const isNumber = (text = ''): boolean => /^[+-]?\d+(\.\d+)?$/.test(text);
export const isWord = (text: string | undefined, word: string): boolean =>
  text?.toLowerCase() === word.toLowerCase();
export const wordAmong = <Word extends string>(text: string | undefined, words: readonly Word[]) =>
  words.find((word) => isWord(text, word));

/** A file's own text, made fit to stand in a message. */
const shown = (text: string, length: number) =>
  text
    .slice(0, length)
    .toWellFormed()
    .replace(/[\p{Cc}\p{Cf}]/gu, '?');
export const quoted = (text: string): string => `"${shown(text, 40)}"`;

/** Reads a file's lines in turn. Errors and notes name the line last taken. */
export class Lines {
  /** Trimmed, and without the blank ones. */
  readonly texts: string[] = [];
  readonly #numbers: number[] = [];
  readonly #notes = new Map<string, Set<number>>();
  #taken = 0;

  constructor(
    private readonly path: string,
    text: string,
  ) {
    for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
      if (line.trim() === '') continue;
      this.texts.push(line.trim());
      this.#numbers.push(index + 1);
    }
  }

  get next(): string | undefined {
    return this.texts[this.#taken];
  }

  get #number(): number {
    return this.#numbers[this.#taken - 1] ?? 1;
  }

  get #fileName(): string {
    return shown(this.path, 100) || 'The .dat file';
  }

  /** One for each kind of remark, however many lines it is about. */
  get notes(): string[] {
    return [...this.#notes].map(([note, numbers]) => {
      const listed = [...numbers].slice(0, NUMBERS_LISTED).join(', ');
      const more = numbers.size > NUMBERS_LISTED ? ` and ${numbers.size - NUMBERS_LISTED} more` : '';
      return `${numbers.size > 1 ? 'Lines' : 'Line'} ${listed}${more}: ${note}.`;
    });
  }

  /** A note never quotes the file, so that there are only so many. */
  note(note: string): void {
    this.#notes.set(note, (this.#notes.get(note) ?? new Set<number>()).add(this.#number));
  }

  fail(problem: string, code: TidekeepError['code'] = 'save_invalid'): never {
    throw new TidekeepError(code, `${this.#fileName}, line ${this.#number}: ${problem}`);
  }

  requireEndMark(): void {
    if (this.texts.some((text) => isWord(text, END_MARK))) return;
    this.#taken = this.texts.length;
    this.fail(`the file ends here without ${END_MARK}, so it was cut short`, 'save_cut');
  }

  take(what: string): string {
    const text = this.texts[this.#taken++] ?? END_MARK;
    if (!text.isWellFormed()) this.fail('this is not UTF-8 text. Save the file as UTF-8');
    if (isWord(text, END_MARK) && what !== END_MARK) this.fail(`expected ${what}, but found ${END_MARK}`);
    return text;
  }

  takeMark(mark: string): void {
    const text = this.take(mark);
    if (!isWord(text, mark)) this.fail(`expected ${mark}, but found ${quoted(text)}`);
  }

  /** The separator is a semicolon, or else a colon. A name may hold the one that is not in use. */
  takeFields(what: string, atLeast: number): string[] {
    const text = this.take(what);
    const usesColons = text.split(';').length < atLeast && text.split(':').length >= atLeast;
    const fields = text.split(usesColons ? ':' : ';').map((field) => field.trim());
    if (fields.length < atLeast)
      this.fail(`expected ${what} in ${atLeast} fields, but found ${quoted(text)}`);
    return fields;
  }

  /** A number out of range is clamped, with a note. */
  number(text: string | undefined, what: string, min = -Infinity, max = Infinity): number {
    if (!isNumber(text)) this.fail(`${what} must be a number, but is ${quoted(text ?? '')}`);
    const value = Number(text);
    if (value < min || value > max)
      this.note(`${what} was ${value < min ? `raised to ${min}` : `lowered to ${max}`}`);
    return clamp(value, min, max);
  }

  whole(text: string | undefined, what: string, min?: number, max?: number): number {
    const value = this.number(text, what, min, max);
    if (!Number.isInteger(value)) this.fail(`${what} must be a whole number, but is ${quoted(text ?? '')}`);
    return value;
  }

  takeWhole(what: string, min?: number, max?: number): number {
    return this.whole(this.take(what), what, min, max);
  }
}
