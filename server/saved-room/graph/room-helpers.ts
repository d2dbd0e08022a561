// A room's helpers, such as `new Referee(this)`, set up handlers and timers that keep hold of the helper itself.
// A save is therefore loaded into the ones that `onCreate` has made, or those handlers would go on with a twin.
import { treeOf } from '../../colyseus/schema.ts';
import { type Cell, type Graph, isObject, isRecord, type Loose, rowIn, shapeOf } from './graph.ts';
import type { Layouts } from './layouts.ts';

/** Pairs each saved instance of a class with the one that is in the same place among the room's fields now. */
function pairInstances(graph: Graph, layouts: Layouts, saved: Cell, fields: object): Map<object, number> {
  const pairs = new Map<object, number>();
  const seen = new Set<unknown>();
  const queue: [Cell, Loose][] = [[saved, fields]];
  for (const [cell, object] of queue) {
    const number = rowIn(cell) ?? -1;
    const row = graph.rows[number];
    if (!row || !isObject(object) || seen.has(object) || seen.has(row)) continue;
    const { kind, label, declared, obstacle } = layouts.of(object);
    const { keys, class: savedLabel, kind: savedKind } = shapeOf(graph, row);
    if (obstacle || label !== savedLabel || layouts.options.ownName?.(object) !== undefined) continue;
    seen.add(object).add(row);
    if (label !== undefined && !declared && Object.isExtensible(object)) pairs.set(object, number);
    const live: Loose = object;
    if (keys) for (const [at, key] of keys.entries()) queue.push([row[at + 1], live[key]]);
    else if (kind === 'Array' && savedKind === kind)
      for (let at = 1; at < row.length; at++) queue.push([row[at], live[at - 1]]);
    else if (kind === 'Map' || isRecord(kind))
      for (let at = 1; at < row.length; at += 2)
        queue.push([row[at + 1], kind === 'Map' ? live.get(row[at]) : live[String(row[at])]]);
  }
  return pairs;
}

/**
 * Returns a function that gives the helper which a row is to fill, emptied of its saved fields. A helper is an
 * instance that holds the room, a part of its state or another helper. Any other object may be a constant that all
 * rooms share, and must not be written to.
 */
export function findHelpers(graph: Graph, layouts: Layouts, saved: Cell, fields: Loose) {
  const pairs = pairInstances(graph, layouts, saved, fields);
  const stateRoot = isObject(fields.state) ? treeOf(fields.state)?.root : undefined;
  const isOfRoom = (value: object) =>
    layouts.options.ownName?.(value) === 'room' || (!!stateRoot && treeOf(value)?.root === stateRoot);
  const helpers = new Set<object>();
  const holders = new Map<object, object[]>([...pairs.keys()].map((instance) => [instance, []]));
  for (const instance of pairs.keys())
    for (const value of Object.values(instance).filter(isObject)) {
      if (isOfRoom(value)) helpers.add(instance);
      holders.get(value)?.push(instance);
    }
  for (const helper of helpers) for (const holder of holders.get(helper) ?? []) helpers.add(holder);
  const byRow = new Map([...helpers].map((helper) => [pairs.get(helper), helper]));
  return (row: number): object | undefined => {
    const helper = byRow.get(row);
    if (!helper) return undefined;
    for (const key of layouts.ownKeys(helper, layouts.of(helper))) Reflect.deleteProperty(helper, key);
    return helper;
  };
}
