// A client gets a loaded state whole, so nothing in it needs to be marked as changed. These do what Colyseus's
// constructors and setters would, less that and the checks that a plan has made already.
import { Schema } from '@colyseus/schema';
import { type Cell, CHANGES, type Loose, type Row, VALUES } from './graph.ts';
import type { SchemaPlan } from './schema-plan.ts';

const REF_ID = Symbol.for('$refId');

export function fits(cell: Cell, primitive?: string): boolean {
  if (typeof cell === 'number') return primitive === 'number';
  return typeof cell === 'string'
    ? primitive === 'string'
    : typeof cell === 'boolean' && primitive === 'boolean';
}

/** `root` is the encoder's, for an instance that is about to enter the state. */
export function instantiate({ type, bare }: SchemaPlan, root?: Loose): Loose {
  if (!bare) return new type();
  const instance = Object.create(type.prototype);
  Schema.initialize(instance);
  // The encoder would number it with Object.defineProperty, which takes a sixth of a load.
  if (root) instance[REF_ID] = root.nextUniqueId++;
  return instance;
}

/** Nothing, if a cell needs more than copying. */
export function fromFlatRow(plan: SchemaPlan, row: Row, root: Loose): object | undefined {
  const { fields } = plan;
  for (let at = 0; at < fields.length; at++) {
    const cell = row[at + 1];
    if (cell !== undefined && !fits(cell, fields[at]?.primitive)) return undefined;
  }
  const instance = instantiate(plan, root);
  instance[VALUES] = row.slice(1);
  return instance;
}

/** For a key that the map does not have. */
export function setUntracked(map: Loose, key: string, value: Loose): void {
  map.$items.set(key, value);
  value[CHANGES].setParent(map, map[CHANGES].root, map.journal.assign(key));
}
