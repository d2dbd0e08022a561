// Compares two JSON Schemas of the kind that zod writes. When in doubt it reports, since a false alarm costs
// one migration and a miss costs players their saves.
import type { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;
type Part = JsonSchema | boolean | undefined;

interface Comparison {
  oldRoot: JsonSchema;
  newRoot: JsonSchema;
  /** The pairs under comparison further up, at which a recursive schema comes round again. */
  open: (readonly [JsonSchema, JsonSchema])[];
}

const ANYTHING: JsonSchema = {};
const typesOf = ({ type }: JsonSchema): string[] => (type === undefined ? [] : [type].flat());

function resolve(part: Part, root: JsonSchema): JsonSchema {
  if (typeof part !== 'object') return ANYTHING;
  if (part.$ref === undefined) return part;
  return resolve(part.$ref === '#' ? root : root.$defs?.[part.$ref.replace('#/$defs/', '')], root);
}

/** A union, an enum or a list of types, as one schema for each case. */
function casesOf(schema: JsonSchema): Part[] | undefined {
  const { enum: values, ...rest } = schema;
  if (values) return values.map((value) => ({ ...rest, type: undefined, const: value }));
  if (Array.isArray(schema.type)) return typesOf(schema).map((type) => ({ ...schema, type }) as JsonSchema);
  return schema.anyOf ?? schema.oneOf;
}

/** A constant, as the tightest schema of its type. */
function widen(schema: JsonSchema): JsonSchema {
  const value = schema.const;
  if (value === undefined) return schema;
  if (typeof value === 'string') return { type: 'string', minLength: value.length, maxLength: value.length };
  if (typeof value !== 'number') return { type: value === null ? 'null' : 'boolean' };
  return { type: Number.isInteger(value) ? 'integer' : 'number', minimum: value, maximum: value };
}

const bounds = [
  { name: 'minimum', exclusive: 'exclusiveMinimum', sign: -1 },
  { name: 'maximum', exclusive: 'exclusiveMaximum', sign: 1 },
  { name: 'minLength', sign: -1 },
  { name: 'maxLength', sign: 1 },
  { name: 'minItems', sign: -1 },
  { name: 'maxItems', sign: 1 },
];

function tighterRules(old: JsonSchema, next: JsonSchema, path: string): string[] {
  const tighter = bounds.filter(({ name, exclusive = name, sign }) => {
    const [was, now] = [old, next].map((schema) => (schema[name] ?? schema[exclusive]) as number | undefined);
    if (now === undefined) return false;
    return was === undefined || sign * now < sign * was || (now === was && name in old && !(name in next));
  });
  const changed = ['pattern', 'format', 'multipleOf', 'allOf', 'not'].filter(
    (name) => name in next && JSON.stringify(next[name]) !== JSON.stringify(old[name]),
  );
  return [
    ...tighter.map(({ name }) => `${path} has a tighter ${name}`),
    ...changed.map((name) => `${path} has another ${name}`),
  ];
}

function compareFields(old: JsonSchema, next: JsonSchema, path: string, within: Comparison): string[] {
  const required = (next.required ?? []).filter((name) => !old.required?.includes(name));
  const found = required.map((name) => `${path}.${name} is now required and has no default`);
  for (const [name, field] of Object.entries(old.properties ?? {})) {
    const kept = next.properties?.[name] ?? next.additionalProperties;
    found.push(...(kept ? compare(field, kept, `${path}.${name}`, within) : [`${path}.${name} was removed`]));
  }
  if (!old.additionalProperties) return found;
  if (!next.additionalProperties) return [...found, `${path} no longer takes any key`];
  return [
    ...found,
    ...compare(old.propertyNames ?? { type: 'string' }, next.propertyNames, `a key of ${path}`, within),
    ...compare(old.additionalProperties, next.additionalProperties, `${path}.*`, within),
  ];
}

function compareItems(old: JsonSchema, next: JsonSchema, path: string, within: Comparison): string[] {
  const fixed = Math.max(old.prefixItems?.length ?? 0, next.prefixItems?.length ?? 0);
  return Array.from({ length: fixed + 1 }, (_, index) => {
    const [was, now] = [old, next].map(({ prefixItems, items }) => (prefixItems?.[index] ?? items) as Part);
    const at = `${path}[${index < fixed ? index : ''}]`;
    if (!was && old.prefixItems) return [];
    return !now && next.prefixItems ? [`${at} was removed`] : compare(was, now, at, within);
  }).flat();
}

function compareCase(old: JsonSchema, next: JsonSchema, path: string, within: Comparison): string[] {
  const unfit = [`${path} can no longer be ${JSON.stringify(old.const) ?? `any ${old.type ?? 'value'}`}`];
  const cases = casesOf(next);
  if (cases) {
    const tries = cases.map((each) => compare(old, each, path, within));
    // The case that comes closest names the field that changed.
    const distance = (found: string[]) =>
      found.length + 100 * found.filter((line) => / be /.test(line)).length;
    return tries.sort((a, b) => distance(a) - distance(b))[0] ?? unfit;
  }
  if (next.const !== undefined) return old.const === next.const ? [] : unfit;
  const was = widen(old);
  const fits = !next.type || was.type === next.type || (was.type === 'integer' && next.type === 'number');
  if (!fits) return unfit;
  return [
    ...tighterRules(was, next, path),
    ...(next.type === 'object' ? compareFields(was, next, path, within) : []),
    ...(next.type === 'array' ? compareItems(was, next, path, within) : []),
  ];
}

function compare(oldPart: Part, newPart: Part, path: string, outer: Comparison): string[] {
  const [old, next] = [resolve(oldPart, outer.oldRoot), resolve(newPart, outer.newRoot)];
  if (outer.open.some(([was, now]) => was === old && now === next)) return [];
  const within = { ...outer, open: [...outer.open, [old, next] as const] };
  return (
    casesOf(old)?.flatMap((each) => compare(each, next, path, within)) ?? compareCase(old, next, path, within)
  );
}

/** Each way in which a value that fitted the old schema could fail the new one, or lose a field to it. */
export const narrowings = (old: JsonSchema, next: JsonSchema, root: string): string[] => [
  ...new Set(compare(old, next, root, { oldRoot: old, newRoot: next, open: [] })),
];
