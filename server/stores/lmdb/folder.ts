import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { messageOf, TidekeepError } from '../../../shared/protocol/errors.ts';
import { checkLayout } from '../layout.ts';

const LAYOUT_VERSION = 1;

/** The version is in a file of its own, so that it can be read while a frozen server holds LMDB's lock. */
export function prepareFolder(folder: string, mustExist: boolean): void {
  const file = join(folder, 'layout-version');
  if (!existsSync(file)) {
    if (mustExist) throw new TidekeepError('not_found', `There is no store in ${folder}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = `${file}.${randomUUID()}`;
    writeFileSync(draft, `${LAYOUT_VERSION}\n`, { flush: true });
    renameSync(draft, file);
  }
  checkLayout(folder, Number(readFileSync(file, 'utf8')), LAYOUT_VERSION);
}

const { ENOSPC, EDQUOT, EFBIG } = constants.errno;
/** LMDB gives the system's number, and Node its name. */
const FULL = new Set<unknown>([ENOSPC, EDQUOT, EFBIG, 'ENOSPC', 'EDQUOT', 'EFBIG']);

export function storeError(folder: string, error: unknown): TidekeepError {
  if (error instanceof TidekeepError) return error;
  return FULL.has((error as { code?: unknown }).code)
    ? new TidekeepError('store_full', `The disk that holds ${folder} is full`, { cause: error })
    : new TidekeepError('store_unavailable', `The store in ${folder} failed: ${messageOf(error)}`, {
        cause: error,
      });
}
