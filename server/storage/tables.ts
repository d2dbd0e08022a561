// Most of a world is a few long lists of like objects. msgpackr looks up the shape of each object that it
// packs, so such a list packs in less than half the time as a table: its field names once, and a list for each.
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { validate } from './validate.ts';

type Tree = Record<string, unknown>;
type Table = [path: string[], fields: string[], columns: unknown[][]];

const FEWEST_ROWS = 32;
/** Far enough to reach the lists of a world, and of the objects directly in it. */
const DEEPEST_PATH = 3;

const isTree = (value: unknown): value is Tree =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Nothing, unless every row has the first row's fields. */
function tableOf(path: string[], rows: readonly unknown[]): Table | undefined {
  const fields = isTree(rows[0]) ? Object.keys(rows[0]) : [];
  if (fields.length === 0) return undefined;
  const columns = fields.map(() => new Array<unknown>(rows.length));
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] as Tree | null | undefined;
    if (row?.constructor !== Object) return undefined;
    let count = 0;
    for (const field in row) {
      const column = columns[field === fields[count] ? count : fields.indexOf(field)];
      if (!column) return undefined;
      column[index] = row[field];
      count++;
    }
    if (count !== fields.length) return undefined;
  }
  return [path, fields, columns];
}

/** A tree with `null` in place of its long lists of like objects, and those lists as tables. */
export function tabulate(root: unknown): [unknown, Table[]] {
  const tables: Table[] = [];
  function visit(value: unknown, path: string[]): unknown {
    const table =
      Array.isArray(value) && value.length >= FEWEST_ROWS && path.length > 0 && tableOf(path, value);
    if (table) {
      tables.push(table);
      return null;
    }
    if (!isTree(value) || path.length === DEEPEST_PATH) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, visit(field, [...path, key])]),
    );
  }
  return [visit(root, []), tables];
}

const name = z
  .string()
  .max(limits.fieldNameBytes)
  .refine((text) => text !== '__proto__', 'must not be __proto__');
const tableSchema = z
  .tuple([z.array(name).min(1), z.array(name).min(1), z.array(z.custom<unknown[]>(Array.isArray))])
  .refine(
    ([, fields, columns]) =>
      fields.length === columns.length && columns.every(({ length }) => length === columns[0]?.length),
    'must have a column of one length for each field',
  );
const tabulatedSchema = z.tuple([z.unknown(), z.array(tableSchema)]);

const LONGEST_SHARED_TEXT = 32;

/**
 * Rows that hold the same short text, such as a kind, get one string for it. With a string each, every comparison
 * that rules or a view make would have to fetch that string from memory.
 */
function rowsOf([, fields, columns]: Table): Tree[] {
  const texts: Record<string, string> = Object.create(null);
  return (columns[0] ?? []).map((_, index) => {
    const row: Tree = {};
    for (let at = 0; at < fields.length; at++) {
      const value = columns[at]?.[index];
      const isShared = typeof value === 'string' && value.length <= LONGEST_SHARED_TEXT;
      if (isShared) texts[value] ??= value;
      row[fields[at] as string] = isShared ? texts[value] : value;
    }
    return row;
  });
}

export function untabulate(tabulated: unknown): unknown {
  const [root, tables] = validate(tabulatedSchema, tabulated, 'save_invalid', 'body');
  for (const table of tables) {
    const [path] = table;
    const holder = path.slice(0, -1).reduce((tree, key) => (isTree(tree) ? tree[key] : undefined), root);
    const key = path.at(-1) as string;
    if (!isTree(holder) || holder[key] !== null) {
      throw new TidekeepError('save_invalid', "The save's body has a table that belongs nowhere");
    }
    holder[key] = rowsOf(table);
  }
  return root;
}
