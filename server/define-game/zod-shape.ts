import type { z } from 'zod';

/** A zod schema's definition, which is all that zod offers for looking inside one. */
// biome-ignore lint/suspicious/noExplicitAny: its fields depend on its `type`
export const definitionOf = (schema: unknown): any => (schema as z.ZodType | undefined)?._zod?.def;

/** Without `.optional()`, `.default()` and the like. */
export function coreOf(schema: unknown): unknown {
  const { innerType } = definitionOf(schema) ?? {};
  return innerType ? coreOf(innerType) : schema;
}

/** Every schema within one, with the path of what it describes. A recursive one is visited once. */
export function* partsOf(root: unknown, rootPath: string): Generator<[type: string, path: string]> {
  const paths = new Map([[root, rootPath]]);
  const getters = new Set<string>();
  for (const [schema, path] of paths) {
    const {
      type,
      shape = {},
      element,
      valueType,
      items = [],
      rest,
      options = [],
      ...wrapped
    } = definitionOf(schema);
    yield [type, path];
    const add = (child: unknown, step = '') => child && !paths.has(child) && paths.set(child, path + step);
    for (const [key, field] of Object.entries(shape)) add(field, `.${key}`);
    for (const item of [element, valueType, rest, ...items]) add(item, '[]');
    for (const same of [...options, wrapped.innerType, wrapped.left, wrapped.right, wrapped.out]) add(same);
    // A getter may make a new schema on each call, so it is known by its text.
    if (type === 'lazy' && getters.size < getters.add(String(wrapped.getter)).size) add(wrapped.getter());
  }
}
