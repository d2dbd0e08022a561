import { setImmediate } from 'node:timers/promises';
import { PAGE_ROWS, type Page, type PageQuery } from '../../shared/protocol/console.ts';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Store } from '../storage/store.ts';

const fold = (text: string) => text.normalize('NFKC').toUpperCase();

/** Whether any of some texts holds what is searched for, in any letter case. */
export function matcher(search = ''): (...texts: (string | undefined)[]) => boolean {
  const wanted = fold(search);
  return (...texts) => !wanted || texts.some((text) => text !== undefined && fold(text).includes(wanted));
}

export interface Abortable {
  /** Ends a search for which nobody waits any more. */
  signal?: AbortSignal;
}

interface Scan<Stored> extends PageQuery, Abortable {
  /** A field that the record must have. */
  field?: keyof Stored & string;
  /** Nothing, if the record is damaged. `tidekeep verify` names those. */
  decode(bytes: Buffer): Stored | undefined;
  /** The texts in which to search. */
  textsOf(record: Stored): (string | undefined)[];
}

/** A cursor is how many matches of one of the store's pages have been given, and then that page's own cursor. */
function readCursor(cursor = '0'): [skipped: number, page: string | undefined] {
  const [, skipped, page] = /^(\d+)(?::(.+))?$/s.exec(cursor) ?? [];
  if (!skipped) throw new TidekeepError('bad_request', 'The cursor is not the `next` of an earlier page');
  return [Number(skipped), page];
}

/**
 * Reads the store's records until it has a page of matches. It keeps no index, which every write would pay for.
 * Instead it looks through each record's JSON as text, and decodes only those that may match.
 */
export async function scan<Stored>(
  store: Store,
  kind: 'world' | 'player',
  { search = '', cursor, limit = PAGE_ROWS, field, decode, textsOf, signal }: Scan<Stored>,
): Promise<Page<Stored>> {
  const matches = matcher(search);
  const mayMatch = matcher(JSON.stringify(search.normalize('NFKC')).slice(1, -1));
  const rows: Stored[] = [];
  for (let [skipped, page] = readCursor(cursor); ; skipped = 0) {
    const { texts, next } = await store.scanRecords(kind, page);
    let matched = 0;
    for (const text of texts) {
      if ((field && !text.includes(`"${field}"`)) || !mayMatch(text)) continue;
      const record = decode(Buffer.from(text));
      if (!record || (field && !record[field]) || !matches(...textsOf(record))) continue;
      if (matched++ < skipped) continue;
      if (rows.length === limit)
        return { rows, next: `${matched - 1}${page === undefined ? '' : `:${page}`}` };
      rows.push(record);
    }
    if (next === undefined || signal?.aborted) return { rows };
    page = next;
    // A folder answers at once, so without this no tick would run until the search had ended.
    await setImmediate();
  }
}
