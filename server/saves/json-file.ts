import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { parseJson } from '../storage/bounded-tree.ts';
import { FORMAT_VERSION, headerSchema, refuseNewerFormat, type TideHeader } from '../storage/tide-file.ts';
import { validate } from '../storage/validate.ts';

const markSchema = z.looseObject({ format: z.literal('tidekeep'), formatVersion: z.int().min(1) });

/** The readable form of a `.tide` file: the fields of its header, then those of its body. */
export function writeJsonSave(header: TideHeader, body: object): Uint8Array {
  const save = { format: 'tidekeep', formatVersion: FORMAT_VERSION, ...header, ...body };
  return Buffer.from(`${JSON.stringify(save, null, 2)}\n`);
}

/** Either sign is enough, so that a save whose start was edited or whose end is cut gets an error of its own. */
const looksLikeJsonSave = (text: string) =>
  /^\s*\{\s*"format"\s*:\s*"tidekeep"/.test(text) ||
  (/"formatVersion"\s*:/.test(text) && /"gameVersion"\s*:/.test(text));

/** Nothing if the file is of another kind. */
export function readJsonSave(bytes: Uint8Array): { header: TideHeader; body: unknown } | undefined {
  const text = new TextDecoder().decode(bytes);
  if (!looksLikeJsonSave(text)) return undefined;
  const save = parseJson(text);
  // After parsing, so that a file that ends within a letter is told as cut.
  if (!isUtf8(bytes)) throw new TidekeepError('save_foreign', 'The save is not UTF-8 text. Save it as UTF-8');
  refuseNewerFormat(validate(markSchema, save, 'save_invalid', 'save').formatVersion);
  return { header: validate(headerSchema, save, 'save_invalid', 'save'), body: save };
}
