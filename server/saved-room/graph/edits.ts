// What a SavedRoom journals: edits to the rows of its graph. Applying them needs none of the room's code.

import { firstIn } from '../../../shared/math/first-in.ts';
import type { Cell, Graph, Row, Shape } from './graph.ts';
import { applyNumbers } from './number-edits.ts';

/**
 * An entry is one flat list of edits, each of which starts with one of these codes. One edit has none:
 * a row's number, a mask of which of its first cells changed, and those cells.
 */
export const Edit = {
  /** The game's version, and a graph that replaces all before it. A process's first entry for a room is one. */
  graph: -1,
  /** A shape, which gets the next number. */
  shape: -2,
  /** A row's number, its ref id, and the whole row. */
  row: -3,
  /** A row's number, a place among its cells, how many to drop there, and a list of those to put in. */
  splice: -4,
  /** A row's number, an offset, and the bytes to write there. */
  bytes: -5,
  /** A block of changed numbers. */
  numbers: -6,
} as const;

/** More items than this would overflow the stack as arguments. */
const MOST_ARGUMENTS = 1000;

export interface VersionedGraph {
  graph: Graph;
  version: number;
}

function splice(row: Row, at: number, drop: number, cells: Cell[]): Row {
  if (cells.length > MOST_ARGUMENTS) return [...row.slice(0, at), ...cells, ...row.slice(at + drop)] as Row;
  row.splice(at, drop, ...cells);
  return row;
}

/** Changes the graph in place. */
export function applyEdits(target: VersionedGraph, edits: readonly unknown[]): void {
  let at = 0;
  const next = <Value = number>() => edits[at++] as Value;
  while (at < edits.length) {
    const code = next();
    const { graph } = target;
    if (code >= 0) {
      const row = graph.rows[code] as Row;
      for (let mask = next(); mask !== 0; mask &= mask - 1) row[1 + firstIn(mask)] = next<Cell>();
    } else if (code === Edit.graph) {
      target.version = next();
      target.graph = next<Graph>();
    } else if (code === Edit.shape) graph.shapes.push(next<Shape>());
    else if (code === Edit.numbers) applyNumbers(graph, next<Uint8Array>());
    else {
      const number = next();
      const row = graph.rows[number] as Row;
      if (code === Edit.row) {
        graph.refIds ??= [];
        graph.refIds[number] = next<number | null>();
        graph.rows[number] = next<Row>();
      } else if (code === Edit.splice) graph.rows[number] = splice(row, next() + 1, next(), next<Cell[]>());
      else if (code === Edit.bytes) {
        const offset = next();
        (row[1] as Uint8Array).set(next<Uint8Array>(), offset);
      } else throw new Error(`it has an edit of an unknown kind, ${code}`);
    }
  }
}
