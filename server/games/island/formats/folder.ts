// The six files of an Atlantis Sinks save, checked for shape. Fields that equal their default are left out.
import { z } from 'zod';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { limits } from '../../../../shared/protocol/limits.ts';
import { type SaveFile, TidekeepError, validate } from '../../../define-game/game-api.ts';
import { decodeText, parseLibgdx } from './libgdx-json.ts';
import type { Notes } from './notes.ts';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** An object whose keys may be in any letter case. Those that the shape lacks are listed in `unknown`. */
function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = new Map(Object.keys(shape).map((name) => [name.toLowerCase(), name]));
  const sort = (value: unknown) => {
    if (!isObject(value)) return value;
    const known: Record<string, unknown> = {};
    const unknown: string[] = [];
    for (const [key, field] of Object.entries(value)) {
      const name = names.get(key.toLowerCase());
      if (name) known[name] = field;
      else if (key.toLowerCase() !== 'class') unknown.push(key);
    }
    return { ...known, unknown };
  };
  return z.preprocess(sort, z.object({ ...shape, unknown: z.custom<string[]>() }));
}

/** Java wraps a value of a map as `{class, value}`. */
const boxed = <Value>(schema: z.ZodType<Value>) =>
  z.preprocess((box) => {
    const value = isObject(box) ? Object.entries(box).find(([key]) => /^value$/i.test(key))?.[1] : box;
    return value === undefined && isObject(box) ? 0 : value;
  }, schema);

const number = z.preprocess(
  (value) => (typeof value === 'string' && /^[-+]?[\d.]+(e[-+]?\d+)?$/i.test(value) ? Number(value) : value),
  z.number(),
);
const text = z.string().max(limits.fieldNameBytes);
const count = boxed(number).nullish();
const equipment = boxed(text.nullable()).nullish();

/** The one Java class that the game saves everything as. */
const tupleShape = {
  texture: text.nullish(),
  position: fields({ x: number.default(0), y: number.default(0) }).nullish(),
  name: text.nullish(),
  tileString: text.nullish(),
  creationMethod: text.nullish(),
  rotation: number.optional(),
  level: number.optional(),
  health: number.optional(),
};
const tuple = fields(tupleShape);
const list = z.array(tuple).max(islandLimits.obstacles + islandLimits.enemies);

const playerState = fields({
  gold: count,
  wood: count,
  stone: count,
  health: count,
  attack: count,
  defence: count,
  weapon: equipment,
  chestplate: equipment,
  helmet: equipment,
  armor: equipment,
  equipmentList: z.array(equipment).max(islandLimits.itemsOfAKind).nullish(),
  items: fields({ HEALTH_POTION: count, CLOCK: count, BED: count }).nullish(),
  buildings: fields({}).nullish(),
  // The last two are ours. The game looks up only the keys that it knows.
  baseAttack: count,
  playerName: boxed(text).optional(),
});

const gameData = fields({
  currentCycleStatus: text.nullish(),
  currentDayNumber: number.optional(),
  currentDayMillis: number.optional(),
  config: fields({
    dawnLength: number.optional(),
    dayLength: number.optional(),
    duskLength: number.optional(),
    nightLength: number.optional(),
    maxDays: number.optional(),
  }).nullish(),
});

/** Since nearly every field may be left out, another program's file of the same name would pass for a blank one. */
const hasKnownField = (record: object) => Object.keys(record).length > 1;
const NOT_OURS = 'has none of the fields of an Atlantis Sinks save';

const schemas = {
  Environmental: list,
  Structures: list,
  Enemies: list,
  Crystal: tuple.refine(hasKnownField, NOT_OURS),
  Player: fields({ ...tupleShape, playerState }),
  GameData: gameData.refine(hasKnownField, NOT_OURS),
};

export type Tuple = z.infer<typeof tuple>;
export type Part = keyof typeof schemas;
export type Folder = { [Name in Part]?: z.infer<(typeof schemas)[Name]> };

const parts = Object.keys(schemas) as Part[];
const partOf = ({ path }: SaveFile) =>
  parts.find((part) => `${part}.json`.toLowerCase() === path.toLowerCase());

/** Refuses merge-conflict markers, and more lines than the fullest island has. */
function checkLines(texts: { file: string; text: string }[]): void {
  let linesLeft: number = islandLimits.atlantisLines;
  const places = texts.flatMap(({ file, text }) => {
    const lines = text.split('\n', linesLeft + 1);
    linesLeft -= lines.length;
    if (linesLeft < 0)
      throw new TidekeepError('too_large', `The folder has more than ${islandLimits.atlantisLines} lines`);
    const line = lines.findIndex((line) => /^\s*(<{7}|={7}|>{7})/.test(line)) + 1;
    return line > 0 ? [`${file}, line ${line}`] : [];
  });
  if (places.length === 0) return;
  throw new TidekeepError('save_damaged', `The save has merge-conflict markers: ${places.join('; ')}`);
}

/** Nothing if none of the files is there. */
export function readFolder(files: readonly SaveFile[], notes: Notes): Folder | undefined {
  const ours = files.filter(partOf);
  if (ours.length === 0) return undefined;
  if (ours.reduce((sum, { bytes }) => sum + bytes.length, 0) > islandLimits.atlantisBytes) {
    throw new TidekeepError(
      'too_large',
      `The folder is larger than the limit of ${islandLimits.atlantisBytes} bytes`,
    );
  }
  for (const file of files)
    if (!partOf(file)) notes.add('Ignored files that are no part of the format', file.path);
  const texts = parts.flatMap((part) => {
    const [file, twin] = ours.filter((each) => partOf(each) === part);
    if (twin) throw new TidekeepError('save_invalid', `The folder has both ${file?.path} and ${twin.path}`);
    if (!file) notes.add("Took a new game's values for what is missing", `${part}.json`);
    return file ? [{ part, file: file.path, text: decodeText(file) }] : [];
  });
  checkLines(texts);
  return Object.fromEntries(
    texts.map(({ part, file, text }) => [
      part,
      validate<unknown>(schemas[part], parseLibgdx(file, text), 'save_invalid', file),
    ]),
  );
}
