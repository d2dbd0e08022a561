// Text cut in the middle of an emoji holds a lone surrogate, which UTF-8 cannot carry, and each encoder spoils it
// in its own way. So wherever a world's text is stored or sent, each lone surrogate becomes one U+FFFD first.

type Tree = Record<string, unknown>;

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return true;
  if (Array.isArray(value)) return value.every(isWellFormed);
  for (const key in value) if (!key.isWellFormed() || !isWellFormed((value as Tree)[key])) return false;
  return true;
}

/** A deep copy with well-formed text. An instance of a game's own class becomes the plain data that is sent for it. */
export function wellFormedCopy(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(wellFormedCopy);
  if (value.constructor !== Object) {
    if (value instanceof Map) return new Map(wellFormedCopy([...value]) as [unknown, unknown][]);
    if (value instanceof Set) return new Set([...value].map(wellFormedCopy));
    if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof Date)
      return structuredClone(value);
    if ('toJSON' in value && typeof value.toJSON === 'function') return wellFormedCopy(value.toJSON());
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key.toWellFormed(), wellFormedCopy(field)]),
  );
}

/** The same plain data, or a mended copy if any of its text is not well-formed. */
export const wellFormed = <Value>(value: Value): Value =>
  isWellFormed(value) ? value : (wellFormedCopy(value) as Value);
