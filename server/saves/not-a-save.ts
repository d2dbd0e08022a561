// Why files did not open as a save, in words that tell their owner what to do.
import { isUtf8 } from 'node:buffer';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Game } from '../define-game/define-game.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import { asBuffer } from '../storage/bytes.ts';
import { shownPath } from './file-names.ts';
import { looksLikeZip } from './zip.ts';

const SAMPLE_BYTES = 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells a binary file from text
const CONTROL_CHARACTER = /[\0-\x08\x0e-\x1f]/;
/** The lines that git puts around the two sides of a conflict. A byte-order mark, read as Latin-1, may come before the first. */
const CONFLICT_MARKER = /^(?:\xef\xbb\xbf)?[ \t]*(?:<{7}|={7}|>{7})(?!\S)/m;

function kindOf(bytes: Uint8Array): 'utf8' | 'utf16' | 'ansi' | 'binary' {
  const sample = asBuffer(bytes).toString('latin1', 0, SAMPLE_BYTES);
  if (/^(\xff\xfe|\xfe\xff|\0?([\t-\r -~]\0){8})/.test(sample)) return 'utf16';
  if (CONTROL_CHARACTER.test(sample)) return 'binary';
  return isUtf8(bytes) ? 'utf8' : 'ansi';
}

/** The refusal of a text file that a merge left half done. Any reader would blame something else. */
export function mergeConflictIn({ path, bytes }: SaveFile): TidekeepError | undefined {
  if (kindOf(bytes) === 'binary') return undefined;
  const text = asBuffer(bytes).toString('latin1');
  const at = text.search(CONFLICT_MARKER);
  if (at < 0) return undefined;
  const line = text.slice(0, at).split(/\r\n?|\n/).length;
  const place = path ? `${shownPath(path)}, line ${line}` : `line ${line}`;
  return new TidekeepError('save_damaged', `The save has merge-conflict markers: ${place}`);
}

const advice = {
  utf16: 'is UTF-16 ("Unicode") text. If it is a save, save it as UTF-8',
  ansi: 'is text, but not UTF-8. If it is a save, save it as UTF-8',
  binary: 'holds binary data of another kind, such as a picture or an archive other than a zip',
};

export function notASave(games: readonly Game[], files: readonly SaveFile[]): TidekeepError {
  if (files.every(({ bytes }) => bytes.length === 0))
    return new TidekeepError('save_empty', 'The save is empty');
  const zip = files.find(({ bytes }) => looksLikeZip(bytes));
  if (zip)
    return new TidekeepError(
      'save_foreign',
      `There is no save here, but a zip: open ${shownPath(zip.path)} itself`,
    );
  const conflict = files.map(mergeConflictIn).find(Boolean);
  if (conflict) return conflict;
  const foreign = games.flatMap(({ formats }) =>
    formats.filter(({ read }) => read).map(({ title }) => title),
  );
  const unknown = `This is not a save of a known kind (${['.tide', 'its .json form', ...foreign].join(', ')})`;
  const kinds = files.map(({ bytes }) => kindOf(bytes));
  for (const [kind, text] of Object.entries(advice)) {
    const file = files.find((_, at) => kinds[at] === kind);
    if (file) return new TidekeepError('save_foreign', `${unknown}. ${shownPath(file.path) || 'It'} ${text}`);
  }
  return new TidekeepError('save_foreign', unknown);
}
