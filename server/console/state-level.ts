import { inspect } from 'node:util';
import { STATE_ENTRIES, type StateLevel, type StateQuery } from '../../shared/protocol/console.ts';
import { TidekeepError } from '../../shared/protocol/errors.ts';

const SUMMARY_LENGTH = 160;
const TEXT_LENGTH = 4000;

/** Nothing for a value that has none of its own. */
function entriesOf(value: unknown): [key: unknown, value: unknown][] | undefined {
  if (typeof value !== 'object' || value === null || value instanceof Date) return undefined;
  if (value instanceof Map) return [...value];
  return Symbol.iterator in value
    ? [...Array.from(value as Iterable<unknown>).entries()]
    : Object.entries(value);
}

function sizeOf(value: unknown): number | undefined {
  if (value instanceof Map || value instanceof Set) return value.size;
  return Array.isArray(value) || ArrayBuffer.isView(value)
    ? (value as unknown[]).length
    : entriesOf(value)?.length;
}

/** A Map's key can be an object, which only its place tells from another. */
const keyOf = ([key]: [unknown, unknown], index: number) =>
  typeof key === 'object' ? `#${index}` : String(key);

function describe(value: unknown): { text: string; size?: number } {
  const size = sizeOf(value);
  const oneLine = { depth: 0, breakLength: Infinity, compact: true, maxArrayLength: 8 };
  if (size === undefined) return { text: inspect(value, { ...oneLine, maxStringLength: TEXT_LENGTH }) };
  const text = inspect(value, { ...oneLine, maxStringLength: SUMMARY_LENGTH });
  return {
    size,
    text: text.length > SUMMARY_LENGTH ? `${text.slice(0, SUMMARY_LENGTH).toWellFormed()}…` : text,
  };
}

/** A world can hold 400,000 values, and cycles, so it is shown a level and a page at a time. */
export function stateLevel(state: unknown, { path = [], offset = 0 }: StateQuery): StateLevel {
  let entries = entriesOf(state) ?? [];
  for (const [depth, key] of path.entries()) {
    const found = entries.find((entry, index) => keyOf(entry, index) === key);
    if (!found)
      throw new TidekeepError('not_found', `The state has no ${path.slice(0, depth + 1).join('.')}`);
    const inner = entriesOf(found[1]);
    entries = inner ?? (depth === path.length - 1 ? [[key, found[1]]] : []);
  }
  return {
    size: entries.length,
    entries: entries
      .slice(offset, offset + STATE_ENTRIES)
      .map((entry, index) => ({ key: keyOf(entry, offset + index), ...describe(entry[1]) })),
  };
}
