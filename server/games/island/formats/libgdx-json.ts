// libGDX's minimal JSON: bare keys and strings, and new lines for commas.
import { isUtf8 } from 'node:buffer';
import Hjson from 'hjson';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { messageOf } from '../../../../shared/protocol/errors.ts';
import { limits } from '../../../../shared/protocol/limits.ts';
import { type SaveFile, TidekeepError } from '../../../define-game/game-api.ts';

/**
 * hjson reads a bare value again from its start at each of these marks, so long lines full of them take quadratic
 * time. libGDX writes a value to a line, so a file with much of that can only be strict JSON.
 */
function isCrowded(text: string): boolean {
  let rereads = 0;
  let lineStart = 0;
  for (const { 0: mark, index } of text.matchAll(/[,}\]#/'\n]/g)) {
    if (mark === '\n') lineStart = index;
    rereads += index - lineStart;
    if (rereads > islandLimits.atlantisBytes) return true;
  }
  return false;
}

export function decodeText({ path, bytes }: SaveFile): string {
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new TidekeepError('save_foreign', `${path} is not UTF-8 text. Save it as UTF-8`);
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}

const isTooDeep = (value: unknown, levels: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((child) => isTooDeep(child, levels - 1)));

function syntaxError(file: string, cause: unknown): TidekeepError {
  const message = messageOf(cause);
  if (/End of input|Found EOF|Bad string at|end of JSON|Unterminated/.test(message)) {
    return new TidekeepError('save_cut', `${file} is cut short`, { cause });
  }
  const [, problem = message, line] = /^(.*?)(?: \(check .*)? at line (\d+),/s.exec(message) ?? [];
  const where = line ? `${file}, line ${line}` : file;
  return new TidekeepError('save_damaged', `${where}: ${problem.replace(/\s+/g, ' ')}`, { cause });
}

export function parseLibgdx(file: string, text: string): unknown {
  if (text.trim() === '') throw new TidekeepError('save_empty', `${file} is empty`);
  try {
    const value = isCrowded(text)
      ? JSON.parse(text)
      : Hjson.parse(text, { legacyRoot: false } as Hjson.DeserializeOptions);
    if (!isTooDeep(value, limits.nesting)) return value;
  } catch (cause) {
    // hjson has no limit on depth but the stack's.
    if (!(cause instanceof RangeError)) throw syntaxError(file, cause);
  }
  throw new TidekeepError('too_large', `${file} is nested deeper than ${limits.nesting} levels`);
}

const BARE = /^(?!(true|false|null)$)[A-Za-z](\/?[\w.@ -])*(?<! )$/;

function print(value: unknown, depth: number): string {
  if (typeof value === 'string' && BARE.test(value)) return value;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const lines = Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([key, field]) => `${Array.isArray(value) ? '' : `${key}: `}${print(field, depth + 1)}`);
  if (lines.length === 0) return `${open}${close}`;
  const indent = '\t'.repeat(depth);
  return `${open}\n${lines.map((line) => `${indent}${line}\n`).join('')}${indent.slice(1)}${close}`;
}

/** As libGDX lays it out. hjson's writer leaves commas in bare strings, which libGDX would split. */
export const printLibgdx = (value: object): string => print(value, 0);
