// Colyseus gives every field of every schema class the same getter and setter. Once a game has more than four classes,
// the engine must look up each property that those touch by name, and reading a field costs many times what it should.
import { OPERATION } from '@colyseus/schema';
import { FIELD_COUNT, NumberChanges } from './number-changes.ts';
import {
  CHANGES,
  type Class,
  declaredFields,
  descriptorsOf,
  fieldCountOf,
  isNumberType,
  VALUES,
} from './schema.ts';

/** So that a mask of them is a positive number. */
const MOST_MARKED_FIELDS = 31;

let generated = 0;

/** Each has the effect of Colyseus's own. Anything but one number in place of another is left to its setter. */
function generate(index: number, ownSetter: PropertyDescriptor['set']) {
  // The number keeps the engine from sharing one function, and what it has learnt of types, between fields.
  const source = `'use strict'; return [
    function get${generated++}() { return this[VALUES][${index}]; },
    function set(value) {
      const values = this[VALUES], previous = values[${index}];
      if (typeof value !== 'number' || typeof previous !== 'number') return ownSetter.call(this, value);
      if (value === previous) return;
      const at = this.constructor[FIELD_COUNT], changes = values[at];
      if (${index < MOST_MARKED_FIELDS} && changes instanceof NumberChanges && values[at + 1] >= 0)
        changes.mark(values[at + 1], 1 << ${index});
      else this.constructor['~track'](this[CHANGES], ${index}, ${OPERATION.ADD});
      values[${index}] = value;
    }];`;
  const scope = { VALUES, CHANGES, FIELD_COUNT, NumberChanges, ownSetter };
  return new Function(...Object.keys(scope), source)(...Object.values(scope));
}

/** Gives each synced field of a class accessors of its own. Those that a game has replaced itself are left alone. */
export function specialiseAccessors(type: Class): void {
  if (Object.hasOwn(type, FIELD_COUNT)) return;
  Object.defineProperty(type, FIELD_COUNT, { value: fieldCountOf(type) });
  for (const { name, index, type: fieldType } of declaredFields(type).filter(Boolean)) {
    const current = Object.getOwnPropertyDescriptor(type.prototype, name);
    const declared = descriptorsOf(type)[name];
    if (!current?.get || !current.enumerable || current.get !== declared?.get || current.set !== declared.set)
      continue;
    const [get, set] = generate(index, current.set);
    Object.defineProperty(type.prototype, name, { get, set: isNumberType(fieldType) ? set : current.set });
  }
}
