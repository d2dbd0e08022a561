import { clamp } from '../../../../shared/math/clamp.ts';

const SHOWN_CASES = 6;
const CASE_LENGTH = 80;

/** What a conversion assumed, moved, clamped or dropped. Cases of one kind share a line, so the list stays short. */
export class Notes {
  readonly #cases = new Map<string, string[]>();

  add(sentence: string, example?: string): void {
    const cases = this.#cases.get(sentence) ?? [];
    if (example !== undefined) cases.push(example);
    this.#cases.set(sentence, cases);
  }

  /** The nearest whole number in range, with a note if that is another. */
  fit(what: string, value: number, min: number, max: number): number {
    const fitted = clamp(Math.round(value), min, max);
    if (fitted !== value)
      this.add('Changed values that the island cannot hold', `${what} from ${value} to ${fitted}`);
    return fitted;
  }

  /** Like `fit`, for a value that the save may lack. */
  fitOr(usual: number, what: string, value: number | null | undefined, min: number, max: number): number {
    if (typeof value === 'number') return this.fit(what, value, min, max);
    this.add("Took a new game's values for what is missing", what);
    return usual;
  }

  unknownFields(...records: ({ unknown: string[] } | null | undefined)[]): void {
    for (const name of records.flatMap((record) => record?.unknown ?? []))
      this.add('Ignored unknown fields', name);
  }

  get lines(): string[] {
    return [...this.#cases].map(([sentence, cases]) => {
      const shown = cases.slice(0, SHOWN_CASES).map((each) => each.slice(0, CASE_LENGTH).toWellFormed());
      const more = cases.length > SHOWN_CASES ? `; and ${cases.length - SHOWN_CASES} more` : '';
      return cases.length > 0 ? `${sentence}: ${shown.join('; ')}${more}.` : `${sentence}.`;
    });
  }
}
