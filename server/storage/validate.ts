import { z } from 'zod';
import { type ErrorCode, TidekeepError } from '../../shared/protocol/errors.ts';

const LONGEST_ISSUE = 200;

/** The first thing wrong, with its path. An issue can quote the input, so it is cut to a line. */
export function describeIssue(error: z.ZodError, root: string): string {
  const [issue] = error.issues;
  const steps = issue?.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return `${root}${steps?.join('')}: ${issue?.message}`.slice(0, LONGEST_ISSUE);
}

const compiledSchemas = new WeakMap<z.ZodType, z.ZodType>();

/**
 * An object that holds lists gets a function for each field. As one function, a whole world takes the engine a tenth
 * of a second to optimise, and as long again whenever any part of it meets a new kind of object.
 */
function compile(schema: z.ZodType): z.ZodType {
  const fields = schema instanceof z.ZodObject ? Object.entries<z.ZodType>(schema.shape) : [];
  if (!fields.some(([, field]) => field instanceof z.ZodArray)) return z.compile(schema);
  return (schema as z.ZodObject).safeExtend(
    Object.fromEntries(fields.map(([name, field]) => [name, z.compile(field)])),
  );
}

/** The same schema as generated code, which is many times quicker on a value that passes. */
export function compiled<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  if (!compiledSchemas.has(schema)) compiledSchemas.set(schema, compile(schema));
  return compiledSchemas.get(schema) as z.ZodType<Value>;
}

export function validate<Value>(
  schema: z.ZodType<Value>,
  value: unknown,
  code: ErrorCode,
  root: string,
): Value {
  // zod would otherwise describe every fault, and a small file can hold millions. Its types omit the option.
  const result = schema.safeParse(value, { abortEarly: true } as object);
  if (!result.success) throw new TidekeepError(code, describeIssue(result.error, root));
  return result.data;
}
