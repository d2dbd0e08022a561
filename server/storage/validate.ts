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

/** The same schema as generated code, which is many times quicker on a value that passes. */
export function compiled<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  if (!compiledSchemas.has(schema)) compiledSchemas.set(schema, z.compile(schema));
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
