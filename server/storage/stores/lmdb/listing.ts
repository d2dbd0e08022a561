import type { Listing, Page, PageRequest } from '../../engine.ts';
import { slotOf } from './rows.ts';
import type { Transaction } from './transaction.ts';
import { INDEX } from './worlds.ts';

function readRecord(txn: Transaction, listing: Listing, id: string): Buffer | undefined {
  if (listing === 'players') return txn.copy(['player', id]);
  const slot = slotOf(txn, id);
  return slot === undefined ? undefined : txn.copy([slot, 'record']);
}

/** The cursor is the first id of its page. */
export function listPage(
  txn: Transaction,
  listing: Listing,
  { size, cursor, withRecords }: PageRequest,
): Page {
  const prefix =
    listing === 'players' ? ['player'] : listing === 'worlds' ? ['world'] : [INDEX, listing.indexKey];
  const keys = txn.storedKeys(
    cursor === undefined ? prefix : [...prefix, cursor],
    [...prefix, '\x7f'],
    size + 1,
  );
  const ids = keys.map((key) => key.at(-1) as string);
  const [next] = ids.splice(size);
  return {
    ids,
    cursor: next,
    records: withRecords ? ids.map((id) => readRecord(txn, listing, id)) : undefined,
  };
}
