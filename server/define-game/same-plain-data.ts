import { limits } from '../../shared/protocol/limits.ts';

type Tree = Record<string, unknown>;

function isSameList(list: unknown[], copy: unknown, depth: number): boolean {
  if (!Array.isArray(copy) || copy.length !== list.length) return false;
  for (let index = 0; index < list.length; index++) {
    const item = list[index];
    if (typeof item === 'number' ? item !== copy[index] : !isSamePlainData(item, copy[index], depth))
      return false;
  }
  return true;
}

function isSameTree(tree: Tree, copy: Tree, depth: number): boolean {
  let unmatched = 0;
  for (const key in tree) {
    const field = tree[key];
    if (typeof field === 'number' ? field !== copy[key] : !isSamePlainData(field, copy[key], depth))
      return false;
    if (!key.isWellFormed()) return false;
    if (field !== undefined) unmatched++;
  }
  for (const key in copy) if (copy[key] !== undefined) unmatched--;
  return unmatched === 0;
}

/**
 * True if a value equals a copy of it, and holds only what comes back from a save just as it went in. So what is
 * true of the value is true of its save, which need not be unpacked to find out. False says nothing.
 */
export function isSamePlainData(value: unknown, copy: unknown, depth = 0): boolean {
  if (typeof value === 'string') return value === copy && value.isWellFormed();
  if (typeof value === 'boolean' || typeof value === 'number' || value === null || value === undefined)
    return value === copy;
  if (typeof copy !== 'object' || copy === null || depth > limits.nesting) return false;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return isSameTree(value as Tree, copy as Tree, depth + 1);
  if (prototype === Array.prototype) return isSameList(value as unknown[], copy, depth + 1);
  return value === copy && (prototype === Uint8Array.prototype || prototype === Buffer.prototype);
}
