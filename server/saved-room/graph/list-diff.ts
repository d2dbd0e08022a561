// Finds few splices that turn one list into another, in time that grows with their length and no faster.

/** Replaces `drop` items at `at` with those of the new list from `at` up to `end`. */
export type Splice = (at: number, drop: number, end: number) => void;

type List = readonly unknown[];

function spliceByPlace(was: List, now: List, start: number, splice: Splice): void {
  const shared = Math.min(was.length, now.length);
  for (let at = start; at < shared; at++) {
    if (Object.is(was[at], now[at])) continue;
    const first = at;
    while (at < shared && !Object.is(was[at], now[at])) at++;
    splice(first, at - first, at);
  }
  if (was.length !== now.length) splice(shared, was.length - shared, now.length);
}

/** Takes what is gone as dropped and what is left over as added at the end, which is how a `Map` or a queue changes. */
function spliceByOrder(
  was: List,
  now: List,
  start: number,
  tail: number,
  stride: number,
  splice: Splice,
): void {
  const [wasEnd, nowEnd] = [was.length - tail, now.length - tail];
  let at = start;
  let dropped = 0;
  for (let old = start; old < wasEnd; old += stride) {
    if (at >= nowEnd || !Object.is(was[old], now[at])) {
      dropped += stride;
      continue;
    }
    if (dropped > 0) splice(at, dropped, at);
    dropped = 0;
    if (stride === 2 && !Object.is(was[old + 1], now[at + 1])) splice(at + 1, 1, at + 2);
    at += stride;
  }
  if (dropped > 0 || at < nowEnd) splice(at, dropped, nowEnd);
}

const LONG_LIST = 64;

/** Where two long lists of one length differ, if that is in few places, as it is in a grid. */
export function fewDifferences(was: List, now: List): number[] | undefined {
  if (was.length !== now.length || was.length < LONG_LIST) return undefined;
  const places: number[] = [];
  for (let at = 0; at < was.length; at++)
    if (!Object.is(was[at], now[at]) && places.push(at) > was.length / 16) return undefined;
  return places;
}

/** Returns whether the lists differ. With a stride of 2 they are pairs of a key and a value. */
export function diffList(was: List, now: List, stride: 1 | 2, splice: Splice): boolean {
  const shared = Math.min(was.length, now.length);
  let start = 0;
  while (start < shared && Object.is(was[start], now[start])) start++;
  if (start === was.length && start === now.length) return false;
  if (stride === 2) {
    spliceByOrder(was, now, start - (start % 2), 0, 2, splice);
    return true;
  }
  let tail = 0;
  while (tail < shared - start && Object.is(was[was.length - 1 - tail], now[now.length - 1 - tail])) tail++;
  const ways = [
    (each: Splice) => spliceByPlace(was, now, start, each),
    (each: Splice) => spliceByOrder(was, now, start, tail, 1, each),
  ];
  const [byPlace = 0, byOrder = 0] = ways.map((way) => {
    let cost = 0;
    way((at, _drop, end) => {
      cost += 4 + end - at;
    });
    return cost;
  });
  ways[byPlace <= byOrder ? 0 : 1]?.(splice);
  return true;
}

const BLOCK_BYTES = 128;

/** Calls back for each run of blocks in which two buffers of one length differ. */
export function diffBytes(was: Buffer, now: Buffer, changed: (start: number, end: number) => void): void {
  if (was.equals(now)) return;
  const endOf = (start: number) => Math.min(start + BLOCK_BYTES, now.length);
  const differs = (start: number) => was.compare(now, start, endOf(start), start, endOf(start)) !== 0;
  for (let at = 0; at < now.length; at += BLOCK_BYTES) {
    if (!differs(at)) continue;
    const start = at;
    while (endOf(at) < now.length && differs(at + BLOCK_BYTES)) at += BLOCK_BYTES;
    changed(start, endOf(at));
  }
}
