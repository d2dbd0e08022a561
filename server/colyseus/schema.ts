// What @colyseus/schema keeps inside a state: values, numbering and the list of what has changed.
// A CommonJS project has its own copy of that package, so nothing here goes by `instanceof`.
import * as schemas from '@colyseus/schema';

export const VALUES = Symbol.for('$values');
export const ITEM_TYPE = Symbol.for('$childType');
export const CHANGES = Symbol.for('$changes');
export const REF_ID = Symbol.for('$refId');
/** In a patch, this and a ref id say which object the next operations are on. */
export const SWITCH_TO_STRUCTURE = 255;

// biome-ignore lint/suspicious/noExplicitAny: a user's constructor takes anything
export type Class = new (...args: any[]) => object;

/** A primitive's name, a schema class, or a collection as in `{ map: Player }`. */
export type FieldType = string | Class | Record<string, unknown>;

export interface DeclaredField {
  name: string;
  index: number;
  type: FieldType;
}

/** Each schema and collection has one, which records its changes and its place in the state. */
export interface ChangeTree {
  ref: Tracked;
  /** The same, but for an `ArraySchema`, where `ref` is a proxy of this. */
  refTarget: Tracked & CollectionParts;
  /** Set while it is part of a state. */
  root?: EncoderRoot;
  parent?: Tracked;
  paused: boolean;
  /** A bit for each of a schema's first 32 fields that the next patch holds, and for each of the rest. */
  dirtyLow: number;
  dirtyHigh: number;
  /** Set until a patch has held it. */
  isNew: boolean;
  needsRestage: boolean;
  isFullStateOnly: boolean;
  isUnreliable: boolean;
  isStreamCollection: boolean;
  /** Whether only some clients see it. */
  isFiltered: boolean;
  encDescriptor: {
    hasAnyFullStateOnly: boolean;
    hasAnyUnreliable: boolean;
    encoder: unknown;
    filter: unknown;
    /** By field, for those of a primitive type. */
    encoders: (((bytes: Uint8Array, value: number, cursor: { offset: number }) => void) | undefined)[];
  };
  tagViews?: Map<number, unknown>;
  setParent(parent: object, root: EncoderRoot | undefined, index: number): void;
  forEach(each: (index: number, operation: number) => void): void;
  forEachChild(each: (child: ChangeTree) => void): void;
  change(index: number): void;
  discardAll(): void;
  pause(): void;
  untracked(change: () => unknown): unknown;
}

interface Tracked {
  [CHANGES]: ChangeTree;
  [REF_ID]?: number;
  [VALUES]: unknown[];
  [ITEM_TYPE]?: FieldType;
}

interface CollectionParts {
  items: unknown[];
  deletedIndexes: unknown[];
  $items: Map<unknown, unknown>;
  journal: { assign(key: string): number; nextIndex: number };
  /** The index that the next item of a set or a collection gets. A stream calls it `$nextPosition`. */
  $refId?: number;
  $nextPosition?: number;
}

interface ChangeList {
  next?: ChangeList & { changeTree: ChangeTree };
}

export interface EncoderRoot {
  nextUniqueId: number;
  refCount: Record<number, number>;
  changeTrees: Record<number, ChangeTree>;
  changes: ChangeList;
  unreliableChanges: ChangeList;
  pendingFilterRefresh: unknown[];
  types: { hasFilters: boolean };
  add(tree: ChangeTree): boolean;
  remove(tree: ChangeTree): number;
  enqueueFilterRefresh(tree: ChangeTree): void;
}

export interface StateEncoder {
  root: EncoderRoot;
  state: object;
  sharedBuffer: Uint8Array;
  readonly hasChanges: boolean;
  encode(cursor?: { offset: number }, ...others: unknown[]): Uint8Array;
  discardChanges(): void;
  discardUnreliableChanges(): void;
}

export const schemaCollections = {
  MapSchema: schemas.MapSchema,
  ArraySchema: schemas.ArraySchema,
  SetSchema: schemas.SetSchema,
  CollectionSchema: schemas.CollectionSchema,
  StreamSchema: schemas.StreamSchema,
};

type CollectionKind = keyof typeof schemaCollections;

const collectionKinds = new Map<unknown, CollectionKind>(
  Object.entries(schemaCollections).map(([kind, type]) => [type?.COLLECTION_KIND, kind as CollectionKind]),
);

export const collectionKindOf = (type: unknown): CollectionKind | undefined =>
  collectionKinds.get((type as { COLLECTION_KIND?: number } | undefined)?.COLLECTION_KIND);

type Metadata = Record<number, DeclaredField> & {
  '~__numFields'?: number;
  '~descriptors'?: Record<string, PropertyDescriptor>;
};

const metadataOf = (type: Class): Metadata | undefined =>
  Reflect.get(type, Reflect.get(Symbol, 'metadata')) ?? undefined;

export const isSchemaClass = (type: Class): boolean => metadataOf(type)?.['~__numFields'] !== undefined;

export const fieldCountOf = (type: Class): number => (metadataOf(type)?.['~__numFields'] ?? -1) + 1;

/** The synced fields of a schema class, inherited ones too. */
export function declaredFields(type: Class): DeclaredField[] {
  const metadata = metadataOf(type);
  return Array.from({ length: fieldCountOf(type) }, (_, index) => metadata?.[index] as DeclaredField);
}

/** The accessors that Colyseus made for a class's fields, by name. */
export const descriptorsOf = (type: Class): Record<string, PropertyDescriptor | undefined> =>
  metadataOf(type)?.['~descriptors'] ?? {};

/** Whether a field holds any number as it is given, which a quantized one does not. */
export const isNumberType = (type: FieldType): boolean =>
  typeof type === 'string' && /^(number|u?int\d+|float\d+)$/.test(type);

/** Every class that a state of this class can hold, in the order of the numbers by which clients know them. */
export const classesIn = (state: Class): Class[] => [
  ...schemas.TypeContext.cache(state as typeof schemas.Schema).schemas.keys(),
];

export const treeOf = (object: object): ChangeTree | undefined => (object as Partial<Tracked>)[CHANGES];

/** A schema's synced fields by index, which `NumberChanges` may follow with values of its own. Nothing for any other object. */
export const valuesOf = (object: object): unknown[] | undefined => (object as Partial<Tracked>)[VALUES];

/** The same, as a list of those fields alone. */
export const syncedValuesOf = (object: object): unknown[] =>
  valuesOf(object)?.slice(0, fieldCountOf(object.constructor as Class)) ?? [];

export const itemTypeOf = (collection: object): FieldType | undefined => (collection as Tracked)[ITEM_TYPE];

/** The number by which clients know an object of the state. */
export const refIdOf = (tree: ChangeTree): number | undefined => tree.refTarget[REF_ID];

const partsOf = (collection: object) => (collection as Tracked)[CHANGES].refTarget;

export const arrayItemsOf = (array: object): readonly unknown[] => partsOf(array).items;

/** The places of an `ArraySchema` that have changed since the last patch. Nothing, if any item came, went or moved. */
export function replacedIn(tree: ChangeTree): number[] | undefined {
  const places: number[] = [];
  let isSimple = !tree.paused && tree.refTarget.deletedIndexes.length === 0;
  tree.forEach((index, operation) => {
    isSimple &&= operation === schemas.OPERATION.REPLACE;
    places.push(index);
  });
  return isSimple && places.length > 0 ? places : undefined;
}

/** The entries of a `MapSchema`, or the items of a set, collection or stream by the index that clients know. */
export const entriesOf = (collection: object): Map<unknown, unknown> => partsOf(collection).$items;

export function nextIndexOf(collection: object): number {
  const parts = partsOf(collection);
  return parts.$nextPosition ?? parts.$refId ?? 0;
}

export function setNextIndex(collection: object, index: number): void {
  const parts = partsOf(collection);
  parts[parts.$nextPosition === undefined ? '$refId' : '$nextPosition'] = index;
}

/** The number that a `MapSchema` gives its next key. Patches name an entry by its number. */
export const nextMapIndexOf = (map: object): number => partsOf(map).journal.nextIndex;

export function skipMapIndexes(map: object, upTo: number): void {
  const { journal } = partsOf(map);
  journal.nextIndex = Math.max(journal.nextIndex, upTo);
}

/** Whether an object can change without getting on its encoder's list of changes. */
export const changesUnlisted = (tree: ChangeTree): boolean =>
  tree.paused || tree.isFullStateOnly || tree.isStreamCollection || tree.encDescriptor.hasAnyFullStateOnly;

export const nextRefIdOf = (root: EncoderRoot): number => root.nextUniqueId;

/**
 * Runs `fill` on a state, and then gives its objects the numbers that `fill` returns. Clients that knew the state
 * in another process then find each of their objects again. All other objects get numbers from `nextRefId` on.
 */
export function withRefIds(state: object, nextRefId: number, fill: () => Map<object, number>): void {
  const root = treeOf(state)?.root;
  const before = Object.values(root?.changeTrees ?? {});
  const wanted = fill().set(state, 0);
  if (!root) return;
  const { changeTrees, refCount } = root;
  const counts: EncoderRoot['refCount'] = {};
  Object.assign(root, { changeTrees: {}, nextUniqueId: Math.max(nextRefId, 1) });
  for (const [old, tree] of Object.entries(changeTrees)) {
    const refId = wanted.get(tree.ref) ?? root.nextUniqueId++;
    tree.refTarget[REF_ID] = refId;
    root.changeTrees[refId] = tree;
    counts[refId] = refCount[Number(old)] as number;
  }
  // Schema 5.0.34 counts references in the root, by number. In 5.0.51 each tree holds its count, and the root has a getter.
  if (Object.hasOwn(root, 'refCount')) root.refCount = counts;
  // What `fill` took out of the state may be put back later, when its old number is another object's.
  for (const tree of before.filter((each) => each.root !== root)) {
    tree.refTarget[REF_ID] = undefined;
    tree.needsRestage = true;
  }
}

// A client gets a loaded state whole, so nothing in it needs to be marked as changed. The next two do what
// Colyseus's constructors and setters would, less that and their checks.

/** `root` is given for an instance that is about to enter that state. */
export function newBareSchema(type: Class, root?: EncoderRoot, values?: unknown[]): object {
  const instance: Tracked = Object.create(type.prototype);
  schemas.Schema.initialize(instance);
  // The encoder would number it with Object.defineProperty, which takes a sixth of a load.
  if (root) instance[REF_ID] = root.nextUniqueId++;
  if (values) instance[VALUES] = values;
  return instance;
}

/** For a key that the map does not have. */
export function setUntracked(map: object, key: string, value: object): void {
  const parts = partsOf(map);
  parts.$items.set(key, value);
  treeOf(value)?.setParent(map, parts[CHANGES].root, parts.journal.assign(key));
}
