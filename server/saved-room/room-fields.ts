// Compares the fields that a room has with those that its `saving` lists.
import { isObject, kindOf, type Loose, VALUES } from './graph/graph.ts';
import type { Saving } from './saving-options.ts';

export interface RoomFields {
  room: Loose;
  saving: Saving;
  /** The fields that the room had before its own class added any. */
  baseKeys: readonly string[];
}

/** Fields that a room gets after its base classes have been constructed. */
const LATE_FIELDS = [
  'saving',
  'messages',
  'plugins',
  'inputs',
  'presence',
  'state',
  '_listing',
  '_autoPlugins',
];

/** Shorter names, such as `hp` and `mp`, are one letter apart by chance. */
const TELLING_NAME_LENGTH = 4;

function canBeSaved(value: unknown): boolean {
  if (!isObject(value)) return typeof value !== 'function';
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || kindOf(prototype) !== 'record' || VALUES in value;
}

/** The room's own fields that could be saved, and that `saving` does not mention. */
export function unlistedFields({ room, saving, baseKeys }: RoomFields): string[] {
  const known = [...baseKeys, ...LATE_FIELDS, ...saving.fields, ...saving.unsaved];
  return Object.keys(room).filter(
    (key) => !known.includes(key) && canBeSaved(room[key]) && !(room.inputs && room[key] === room.inputs),
  );
}

/** Each is either a mistake or a field that is set later. */
export const absentFields = ({ room, saving }: RoomFields): string[] =>
  saving.fields.filter((key) => !(key in room));

/** The same but for case, underscores, and one letter that is added, changed or swapped with the next. */
function isSlipOf(typed: string, meant: string): boolean {
  const [a = '', b = ''] = [typed, meant].map((name) => name.toLowerCase().replaceAll('_', ''));
  if (a === b) return true;
  let at = 0;
  while (a[at] === b[at]) at++;
  const [x, y] = [a.slice(at), b.slice(at)];
  if (x[0] === y[1] && x[1] === y[0] && x.slice(2) === y.slice(2)) return true;
  if (Math.max(a.length, b.length) < TELLING_NAME_LENGTH || /^\d/.test(x) || /^\d/.test(y)) return false;
  return x.slice(1) === y || x === y.slice(1) || x.slice(1) === y.slice(1);
}

/** Unlisted fields whose name is all but that of an absent one. */
export function misspeltFields(fields: RoomFields): { meant: string; problem: string }[] {
  return absentFields(fields).flatMap((typed) => {
    const meant = unlistedFields(fields).find((key) => isSlipOf(typed, key));
    if (meant === undefined) return [];
    const remedy = `Correct the name or, if "${typed}" is set later, list "${meant}" in saving.unsaved`;
    return { meant, problem: `saving.fields lists "${typed}", but the room has "${meant}". ${remedy}` };
  });
}

export function checkFields(fields: RoomFields): void {
  const stray = fields.saving.fields.find((key) => key !== 'state' && fields.baseKeys.includes(key));
  if (stray)
    throw new Error(`saving.fields lists "${stray}", which is Colyseus's own. List only your fields`);
  const [misspelt] = misspeltFields(fields);
  if (misspelt) throw new Error(misspelt.problem);
}
