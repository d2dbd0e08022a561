import { z } from 'zod';
import { limits } from '../../shared/protocol/limits.ts';
import type { JournalSpan } from './journal.ts';
import { packBody, readTide, writeTide } from './tide-file.ts';
import { validate } from './validate.ts';

const command = z.tuple([z.string(), z.string(), z.unknown()]);
const spanSchema = z
  .object({
    from: z.int(),
    to: z.int(),
    entries: z.array(z.tuple([z.int(), z.array(command), z.string().optional()])),
  })
  .refine(({ from, to }) => to - from <= limits.keptJournalFrames, 'is too long');

/** A `.tide` file that still opens as the snapshot, and also holds the journal after it for `replay`. */
export async function withJournal(snapshot: Uint8Array, journal: JournalSpan): Promise<Uint8Array> {
  const { header, body } = await readTide(snapshot);
  return writeTide(header, packBody({ ...(body as object), journal }));
}

export async function journalIn(file: Uint8Array): Promise<JournalSpan> {
  const { journal = { from: 0, to: 0, entries: [] } } = (await readTide(file)).body as { journal?: unknown };
  return validate(spanSchema, journal, 'save_invalid', 'journal');
}
