import { ErrorCode, logger, ServerError } from '@colyseus/core';
import { isStoreError, TidekeepError } from '../../shared/protocol/errors.ts';
import { inDevelopment } from './problems.ts';

/** Colyseus sends an error's code as a number, and its message to anyone who asks for the room. */
export function forClient(error: unknown): unknown {
  if (!(error instanceof TidekeepError)) return error;
  const ofStore = isStoreError(error) && !inDevelopment();
  if (ofStore) logger.error(error);
  return new ServerError(ErrorCode.APPLICATION_ERROR, ofStore ? 'The store is not available' : error.message);
}
