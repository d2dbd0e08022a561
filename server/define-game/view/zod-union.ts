// What a zod schema allows, once its wrappers and unions are opened up.
import type { z } from 'zod';
import { coreOf, definitionOf } from '../zod-shape.ts';
import type { Any } from './shape.ts';

/** The values of an enum or a literal. */
export function valuesOf(schema: unknown): unknown[] | undefined {
  const { type } = definitionOf(schema);
  return type === 'enum' || type === 'literal' ? [...((schema as z.ZodType)._zod.values ?? [])] : undefined;
}

const isMissing = (value: unknown) => value === null || value === undefined;

/** The schemas of which a value must fit one, apart from those that stand only for null or undefined. */
export function optionsOf(schema: unknown): unknown[] {
  const core = coreOf(schema);
  const { type, options } = definitionOf(core);
  if (type === 'union') return options.flatMap(optionsOf);
  return type === 'null' || type === 'undefined' || valuesOf(core)?.every(isMissing) ? [] : [core];
}

/** Whether a value that was parsed by this schema can be null or undefined. */
export function canBeMissing(schema: unknown): boolean {
  const allows = (part: unknown, gap: null | undefined): boolean => {
    const { type, innerType, options } = definitionOf(part);
    if ((gap === null ? ['null', 'nullable'] : ['undefined', 'optional']).includes(type)) return true;
    if (gap === undefined && ['default', 'prefault', 'nonoptional'].includes(type)) return false;
    if (type === 'union') return options.some((option: unknown) => allows(option, gap));
    return innerType ? allows(innerType, gap) : (valuesOf(part)?.includes(gap) ?? false);
  };
  return allows(schema, null) || allows(schema, undefined);
}

/** A field that every option has, and whose value alone tells which option an object is. */
function findTag(options: unknown[]): { key: string; optionOf: Map<unknown, number> } | undefined {
  const shapes = options.map((option) => definitionOf(option).shape);
  for (const key of Object.keys(shapes[0])) {
    const tags = shapes.map((shape) => [...(shape[key]?._zod?.values ?? [])]);
    const optionOf = new Map(
      tags.flatMap((values, option) => values.map((value) => [value, option] as const)),
    );
    if (tags.every((values) => values.length > 0) && optionOf.size === tags.flat().length)
      return { key, optionOf };
  }
  return undefined;
}

/** The world may hold fields that the view leaves out, so they are not held against an option. */
function bestFit(options: unknown[], value: object): number | undefined {
  let best: number | undefined;
  let mostFields = -1;
  for (const [index, option] of options.entries()) {
    const issues = (option as z.ZodType).safeParse(value).error?.issues ?? [];
    if (issues.some(({ code }) => code !== 'unrecognized_keys')) continue;
    const fields = Object.keys(definitionOf(option).shape).filter((key) => key in value).length;
    if (fields > mostFields) [best, mostFields] = [index, fields];
  }
  return best;
}

/** Returns a function that says which of these zod objects a value is. */
export function chooserOf(options: unknown[], path: string): (value: Any) => number {
  const tag = findTag(options);
  return (value) => {
    const index = tag ? tag.optionOf.get(value[tag.key]) : bestFit(options, value);
    if (index === undefined) throw new Error(`${path} fits none of the objects of its union`);
    return index;
  };
}
