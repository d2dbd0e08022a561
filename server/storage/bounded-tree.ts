// A few bytes can describe a tree that takes gigabytes or overflows the stack, and neither msgpackr nor
// JSON.parse has a limit. So each input is measured in one pass, which builds nothing, before it is decoded.

import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { checkFieldName, countValues, tooDeep, tooMany } from '../../shared/protocol/packed-scan.ts';

export interface TreeLimits {
  bytes: number;
  values: number;
}

/** For a world of `defineGame`, which any player may upload. */
export const worldLimits: TreeLimits = { bytes: limits.expandedBytes, values: limits.valuesPerSave };
/** For what only a server or its operator can have written: a room's save, or a world that outgrew its limits. */
export const storedLimits: TreeLimits = { bytes: limits.roomSaveBytes, values: limits.valuesPerRoomSave };

export const expandsPast = ({ bytes }: TreeLimits) =>
  new TidekeepError('too_large', `The save expands past the limit of ${bytes} bytes`);

/** Throws unless the bytes are one tree of plain data, within the limits, as msgpackr writes it with records. */
export function checkPacked(packed: Uint8Array, most: TreeLimits): void {
  if (packed.length > most.bytes) throw expandsPast(most);
  countValues(packed, most.values);
}

/** Returns how many brackets are still open at the end. */
function measureJson(text: string): number {
  let depth = 0;
  let values = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === '\\') at++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === ']' || character === '}') depth--;
    else if (character === '[' || character === '{' || character === ',') {
      if (character !== ',') depth++;
      if (character !== ',' && (text[at + 1] === ']' || text[at + 1] === '}')) continue;
      if (depth > limits.nesting) throw tooDeep();
      if (++values > limits.valuesPerSave) throw tooMany(limits.valuesPerSave);
    }
  }
  return depth;
}

function checkFieldNames(value: unknown): unknown {
  if (Array.isArray(value)) value.forEach(checkFieldNames);
  else if (typeof value === 'object' && value !== null) {
    for (const name of Object.keys(value)) {
      checkFieldName(name === '__proto__', Buffer.byteLength(name));
      checkFieldNames((value as Record<string, unknown>)[name]);
    }
  }
  return value;
}

function parseMeasured(text: string, openBrackets: number): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const position = Number(/at position (\d+)/.exec(messageOf(cause))?.[1]);
    const failsAtEnd = position >= text.trimEnd().length || /end of JSON/.test(messageOf(cause));
    if (failsAtEnd && openBrackets > 0)
      throw new TidekeepError('save_cut', 'The save is cut short: its JSON does not end');
    const where = position >= 0 ? ` on line ${text.slice(0, position).split('\n').length}` : '';
    const problem = messageOf(cause).replace(/\s+/g, ' ');
    throw new TidekeepError('save_damaged', `The save is not valid JSON${where}: ${problem}`, { cause });
  }
}

/** `JSON.parse`, within the same limits. */
export const parseJson = (text: string): unknown => checkFieldNames(parseMeasured(text, measureJson(text)));
