import { z } from 'zod';
import { limits } from '../../shared/protocol/limits.ts';
import { type HistoryWriter, openNewest, requireWorld } from './history.ts';
import { type JournalSpan, readSpan } from './journal.ts';
import type { Store } from './store.ts';
import { packBody, readStoredTide, writeTide } from './tide-file.ts';
import { validate } from './validate.ts';

const command = z.tuple([z.string(), z.string(), z.unknown()]);
const spanSchema = z
  .object({
    from: z.int(),
    to: z.int(),
    entries: z.array(z.tuple([z.int(), z.array(command), z.string().optional()])),
  })
  .refine(({ from, to }) => to - from <= limits.keptJournalFrames, 'is too long');

/**
 * Sets the newest sound snapshot and the journal after it aside in history, as a `.tide` file that opens as
 * that snapshot and that `replay` can run. `unstored` adds frames that failed before the journal got them.
 */
export async function keepJournal(
  store: Store,
  id: string,
  history: HistoryWriter,
  name: string,
  unstored?: Omit<JournalSpan, 'from'>,
): Promise<void> {
  await history.settled();
  const { snapshot, base } = await openNewest(store, await requireWorld(store, id), readStoredTide);
  const { from, to, entries } = await readSpan(store, id, base.position);
  const journal = { from, to: unstored?.to ?? to, entries: [...entries, ...(unstored?.entries ?? [])] };
  const bytes = await writeTide(snapshot.header, packBody({ ...(snapshot.body as object), journal }));
  await history.add(() => ({ kind: 'kept', name, position: from, bytes }));
}

export async function journalIn(file: Uint8Array): Promise<JournalSpan> {
  const { journal = { from: 0, to: 0, entries: [] } } = (await readStoredTide(file)).body as {
    journal?: unknown;
  };
  return validate(spanSchema, journal, 'save_invalid', 'journal');
}
