import { constants } from 'node:os';
import { messageOf, TidekeepError } from '../../../../shared/protocol/errors.ts';

const { ENOSPC, EDQUOT, EFBIG } = constants.errno;
/** LMDB gives the system's number, and Node its name. */
const FULL = new Set<unknown>([ENOSPC, EDQUOT, EFBIG, 'ENOSPC', 'EDQUOT', 'EFBIG']);

export const isDiskFull = (error: unknown): boolean => FULL.has((error as { code?: unknown }).code);

export const fullError = (folder: string) =>
  new TidekeepError('store_full', `The disk that holds ${folder} is full`);

export function storeError(folder: string, cause: unknown): TidekeepError {
  if (cause instanceof TidekeepError) return cause;
  if (isDiskFull(cause)) return fullError(folder);
  return new TidekeepError('store_unavailable', `The store in ${folder} failed: ${messageOf(cause)}`, {
    cause,
  });
}

export const readOnlyError = (folder: string) =>
  new TidekeepError(
    'store_unavailable',
    `The store in ${folder} is read-only, so it can be read and backed up but not changed`,
  );
