// Colyseus gives every field of every schema class the same getter and setter. Once a game has more than four classes,
// the engine must look up each property that those touch by name, and reading a field costs many times what it should.
import { OPERATION } from '@colyseus/schema';
import { CHANGES, type Class, declaredFields, descriptorsOf, isNumberType, VALUES } from './schema.ts';

const done = new WeakSet<object>();
let generated = 0;

/** Each does what Colyseus's own does. Anything but one number in place of another is left to its setter. */
function generate(index: number, ownSetter: PropertyDescriptor['set']) {
  // The number keeps the engine from sharing one function, and what it has learnt of types, between fields.
  const source = `'use strict'; return [
    function get${generated++}() { return this[VALUES][${index}]; },
    function set(value) {
      const values = this[VALUES], previous = values[${index}];
      if (typeof value !== 'number' || typeof previous !== 'number') return ownSetter.call(this, value);
      if (value === previous) return;
      this.constructor['~track'](this[CHANGES], ${index}, ${OPERATION.ADD});
      values[${index}] = value;
    }];`;
  return new Function('VALUES', 'CHANGES', 'ownSetter', source)(VALUES, CHANGES, ownSetter);
}

/** Gives each synced field of a class accessors of its own. Those that a game has replaced itself are left alone. */
export function specialiseAccessors(type: Class): void {
  if (done.has(type)) return;
  done.add(type);
  for (const { name, index, type: fieldType } of declaredFields(type).filter(Boolean)) {
    const current = Object.getOwnPropertyDescriptor(type.prototype, name);
    const declared = descriptorsOf(type)[name];
    if (!current?.get || !current.enumerable || current.get !== declared?.get || current.set !== declared.set)
      continue;
    const [get, set] = generate(index, current.set);
    Object.defineProperty(type.prototype, name, { get, set: isNumberType(fieldType) ? set : current.set });
  }
}
