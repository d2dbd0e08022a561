// A world's named saves travel inside its `.tide` or `.json` export, each as the `.tide` file that the store holds.
import { z } from 'zod';
import { limits, MIB } from '../../shared/protocol/limits.ts';
import { typedText } from '../../shared/protocol/text.ts';
import type { Store } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';

export interface NamedSave {
  name: string;
  savedAt: number;
  size: number;
  /** A history can be far larger than an export, so only the saves that fit are read. */
  read(): Promise<Uint8Array | undefined>;
}

/** A named save as it is written in an export. */
export interface CarriedSave {
  name: string;
  savedAt: number;
  file: Uint8Array;
}

/** More than the name, date and punctuation of one save take in either form. */
const ENTRY_BYTES = 1024;
const LAST_DATE_MS = 8.64e15;

const carriedSchema = z
  .array(
    z.object({
      name: typedText(limits.saveNameLength),
      savedAt: z.int().min(0).max(LAST_DATE_MS),
      file: z.union([z.instanceof(Uint8Array), z.string().transform((text) => Buffer.from(text, 'base64'))]),
    }),
  )
  .max(limits.namedSavesPerWorld)
  .optional();

export const listSaves = (saves: readonly { name: string }[]): string =>
  saves.map(({ name }) => `"${name}"`).join(', ');

/** Oldest first. */
export async function namedSavesOf(store: Store, id: string): Promise<NamedSave[]> {
  return (await store.listRevisions(id))
    .filter(({ kind }) => kind === 'named')
    .map(({ name = '', savedAt, bytes, revision }) => ({
      name,
      savedAt,
      size: bytes,
      read: () => store.readRevision(id, revision),
    }));
}

/** The named saves in the body of an export, if it has any. */
export function namedSavesIn(body: unknown): NamedSave[] | undefined {
  const { namedSaves } = body as { namedSaves?: unknown };
  return validate(carriedSchema, namedSaves, 'save_invalid', 'save.namedSaves')?.map(
    ({ file, ...facts }) => ({
      ...facts,
      size: file.length,
      read: async () => file,
    }),
  );
}

/** The newest saves that fit in `bytes`, so that the export can still be imported, and a note of the others. */
export async function fitNamedSaves(saves: readonly NamedSave[], bytes: number) {
  const carried: CarriedSave[] = [];
  const left: NamedSave[] = [];
  let bytesLeft = bytes;
  for (const save of saves.toReversed()) {
    const { name, savedAt, size } = save;
    if (size + ENTRY_BYTES > bytesLeft) {
      left.unshift(save);
      continue;
    }
    bytesLeft -= size + ENTRY_BYTES;
    // It may have been deleted since the list was made.
    const file = await save.read();
    if (file) carried.unshift({ name, savedAt, file });
  }
  const cause = `with them the file would pass the ${limits.importBytes / MIB} MiB that can be imported`;
  const remedy = 'To keep one, roll back to it and export again';
  return {
    carried,
    notes: left.length > 0 ? [`Left out the named saves ${listSaves(left)}: ${cause}. ${remedy}.`] : [],
  };
}
