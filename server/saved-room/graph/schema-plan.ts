import {
  type Class,
  type DeclaredField,
  declaredFields,
  type FieldType,
  isNumberType,
} from '../../colyseus/schema.ts';
import { hasPrivateFields, sampleOf } from './classes.ts';
import type { Cell, Shape } from './graph.ts';

export interface PlannedField extends DeclaredField {
  /** What `typeof` says of a value that needs no further check. */
  primitive?: string;
}

/** How the rows of one shape become instances of one schema class. */
export interface SchemaPlan {
  type: Class;
  /** One for each key of the shape; nothing where the class does not sync it. */
  fields: (PlannedField | undefined)[];
  /** The constructor would only set what the save replaces, so it is skipped. */
  bare: boolean;
  /** Bare, and its row is just its fields in their order, none of them an object. */
  flat: boolean;
}

export function fits(cell: Cell, primitive?: string): boolean {
  if (typeof cell === 'number') return primitive === 'number';
  return typeof cell === 'string'
    ? primitive === 'string'
    : typeof cell === 'boolean' && primitive === 'boolean';
}

function primitiveOf(type: FieldType): string | undefined {
  if (type === 'string' || type === 'boolean') return type;
  const numeric = typeof type === 'string' ? isNumberType(type) : 'quantized' in type;
  return numeric ? 'number' : undefined;
}

export function planSchema(type: Class, { keys = [], unsynced = [] }: Shape): SchemaPlan {
  const declared = declaredFields(type);
  const sample = sampleOf(type);
  const ownKeys = Object.keys(sample ?? {});
  const fields = keys.map((key) => {
    const field = declared.find(({ name }) => name === key);
    if (field) return { name: key, index: field.index, type: field.type, primitive: primitiveOf(field.type) };
    if (unsynced.includes(key) || ownKeys.includes(key)) return undefined;
    throw new Error(
      `${type.name} no longer has the field "${key}". Add a migration that moves or deletes it`,
    );
  });
  const complete = declared.every(({ name }) => keys.includes(name));
  const streams = declared.some((field) => 'stream' in field);
  const bare = !sample || (complete && ownKeys.length === 0 && !streams && !hasPrivateFields(type));
  return {
    type,
    fields,
    bare,
    flat: bare && fields.every((field, at) => field?.primitive && field.index === at),
  };
}
