// Two worlds are the same if a save could not tell them apart: key order, the sign of zero, whether an
// optional field is absent or undefined, and whether half an emoji has yet become U+FFFD do not count.
import { limits } from '../../shared/protocol/limits.ts';

const float = new Float64Array(1);
const floatHalves = new Int32Array(float.buffer);

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x85ebca6b);
  return Math.imul(product ^ (product >>> 15), 0xc2b2ae35) ^ (product >>> 13);
}

function hashText(text: string): number {
  let hash = 0x811c9dc5 | 0;
  const stored = text.toWellFormed();
  for (let index = 0; index < stored.length; index++)
    hash = Math.imul(hash ^ stored.charCodeAt(index), 0x01000193);
  return hash;
}

/** A world has few field names, each many times over. A record's keys can be many, so only so many are kept. */
const keyHashes = new Map<string, number>();
const MOST_KEY_HASHES = 4096;

function hashKey(key: string): number {
  let hash = keyHashes.get(key);
  if (hash !== undefined) return hash;
  hash = Math.imul(hashText(key), 0x9e3779b1);
  if (keyHashes.size === MOST_KEY_HASHES) keyHashes.clear();
  if (key.length <= limits.fieldNameBytes) keyHashes.set(key, hash);
  return hash;
}

function hashValue(value: unknown): number {
  if (typeof value === 'number') {
    if ((value | 0) === value) return mix(0x1b873593, value | 0);
    float[0] = value;
    return mix(mix(0x2c1b3c6d, floatHalves[0] as number), floatHalves[1] as number);
  }
  if (typeof value === 'string') return hashText(value);
  if (typeof value !== 'object' || value === null) return hashText(`\0${value}`);
  if (Array.isArray(value)) {
    let hash = 0x27d4eb2f;
    for (const item of value) hash = mix(hash + 1, hashValue(item));
    return hash;
  }
  // A sum does not depend on key order, and spares sorting the keys of every entity.
  let sum = 0x165667b1;
  for (const key in value) {
    const field = (value as Record<string, unknown>)[key];
    if (field !== undefined) sum = (sum + mix(hashKey(key), hashValue(field))) | 0;
  }
  return sum;
}

/** Detects divergence, not tampering. Journals store it, so it can never change. */
export const canonicalHash = (value: unknown): string =>
  (hashValue(value) >>> 0).toString(16).padStart(8, '0');

export interface Difference {
  path: string;
  expected: unknown;
  actual: unknown;
}

const isTree = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

export function firstDifference(expected: unknown, actual: unknown): Difference | undefined {
  if (expected === actual) return undefined;
  if (!isTree(expected) || !isTree(actual) || Array.isArray(expected) !== Array.isArray(actual)) {
    return { path: '', expected, actual };
  }
  const within = (key: string | number) => {
    const difference = firstDifference(expected[key], actual[key]);
    const step = typeof key === 'number' ? `[${key}]` : `.${key}`;
    return difference && { ...difference, path: step + difference.path };
  };
  if (Array.isArray(expected) && Array.isArray(actual)) {
    for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
      const difference = within(index);
      if (difference) return difference;
    }
    return undefined;
  }
  for (const key in expected) {
    const difference = expected[key] !== actual[key] && within(key);
    if (difference) return difference;
  }
  for (const key in actual) if (!(key in expected) && actual[key] !== undefined) return within(key);
  return undefined;
}
