import { promisify } from 'node:util';
import express, { type Request } from 'express';
import type { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { validate } from '../storage/validate.ts';

// Routes read their own bodies, so that nothing is read for a caller who is about to be refused.

function reader(parser: typeof express.json, limit: number) {
  const parse = promisify(parser({ limit, type: () => true, inflate: false }));
  return async (request: Request): Promise<unknown> => {
    await parse(request, request.res as express.Response).catch((cause) => {
      throw cause.type === 'entity.too.large'
        ? new TidekeepError('too_large', `The request is larger than the limit of ${limit} bytes`)
        : new TidekeepError('bad_request', `The request's body cannot be read (${cause.type ?? cause.code})`);
    });
    return request.body;
  };
}

const readJson = reader(express.json, limits.jsonBodyBytes);
const readRaw = reader(express.raw, limits.importBytes);

export const jsonBody = async <Body>(request: Request, schema: z.ZodType<Body>): Promise<Body> =>
  validate(schema, (await readJson(request)) ?? {}, 'bad_request', 'body');

export const fileBody = async (request: Request): Promise<Uint8Array> =>
  ((await readRaw(request)) as Buffer | undefined) ?? new Uint8Array();
