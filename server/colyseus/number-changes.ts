// Most of what changes in a busy room is numbers, such as positions, in schemas that every client already has. Colyseus
// notes each change in objects that lie all over memory, and waiting for memory is most of what that costs. So a schema
// whose fields have changed once gets a slot here, and from then on its setters note changes in a few compact tables.
import { Schema } from '@colyseus/schema';
import { firstIn } from '../../shared/math/first-in.ts';
import { DirtyFields } from './dirty-fields.ts';
import { type ChangeTree, REF_ID, type StateEncoder, VALUES } from './schema.ts';
import { wrap } from './wrap.ts';

/**
 * A class whose setters can note changes here has this property: the number of its fields. An instance keeps two more
 * values after those, where a setter finds them at no cost. They are its `NumberChanges` and its slot, which is `~slot`
 * while its changes must go through Colyseus.
 */
export const FIELD_COUNT = Symbol('field count');

const usual = { encoder: Reflect.get(Schema, '~encoder'), track: Reflect.get(Schema, '~track') };

/** Nothing, for a collection. */
const placeIndexOf = ({ ref }: ChangeTree): number => Reflect.get(ref.constructor, FIELD_COUNT);

/** Whether every client gets the same changes of it, in the usual way. */
const isPlain = ({ ref, paused, isFiltered, isFullStateOnly, isUnreliable, encDescriptor }: ChangeTree) =>
  !(paused || isFiltered || isFullStateOnly || isUnreliable) &&
  !(encDescriptor.hasAnyFullStateOnly || encDescriptor.hasAnyUnreliable) &&
  encDescriptor.filter === undefined &&
  encDescriptor.encoder === usual.encoder &&
  Reflect.get(ref.constructor, '~track') === usual.track;

/** Where a schema's changes are noted, if it has a slot. */
function placeOf(tree: ChangeTree): { changes: NumberChanges; slot: number } | undefined {
  const count = placeIndexOf(tree);
  const changes = count === undefined ? undefined : tree.ref[VALUES][count];
  if (!(changes instanceof NumberChanges)) return undefined;
  const slot = tree.ref[VALUES][count + 1] as number;
  return { changes, slot: slot < 0 ? ~slot : slot };
}

/** Gives Colyseus the changes of a schema that are not yet in a patch, and has the next ones go through it too. */
export function handBack(tree: ChangeTree): void {
  const place = placeOf(tree);
  if (!place) return;
  tree.ref[VALUES][placeIndexOf(tree) + 1] = ~place.slot;
  for (let left = place.changes.unsent.take(place.slot); left !== 0; left &= left - 1)
    tree.change(firstIn(left));
}

/** The changed fields of one state's schemas, for its next patch and for its journal. */
export class NumberChanges {
  readonly unsent = new DirtyFields();
  readonly unjournalled = new DirtyFields();
  /** These four are by slot. */
  readonly trees: (ChangeTree | undefined)[] = [];
  readonly values: (readonly unknown[] | undefined)[] = [];
  readonly refIds: number[] = [];
  readonly encoders: ChangeTree['encDescriptor']['encoders'][] = [];
  /** Hears of a slot before it is freed. */
  onRelease = (_slot: number): void => {};
  readonly #freeSlots: number[] = [];

  constructor(private readonly encoder: StateEncoder) {
    wrap(encoder.root, 'remove', (remove, tree) => {
      NumberChanges.#release(tree);
      return remove(tree);
    });
    // It may come from another state, or be about to get a second parent.
    wrap(encoder.root, 'add', (add, tree) => {
      if (!tree.isNew) NumberChanges.#release(tree);
      return add(tree);
    });
    // Colyseus is about to work out anew who may see these.
    wrap(encoder.root, 'enqueueFilterRefresh', (enqueue, tree) => {
      const within = new Set(encoder.root.types.hasFilters ? [tree] : []);
      for (const each of within) {
        handBack(each);
        each.forEachChild((child) => within.add(child));
      }
      enqueue(tree);
    });
  }

  /** For setters. */
  mark(slot: number, fields: number): void {
    this.unsent.mark(slot, fields);
    this.unjournalled.mark(slot, fields);
  }

  /** Takes note of fields that have changed through Colyseus. False if it is not a schema that can have a slot. */
  note(tree: ChangeTree, fields: number): boolean {
    const { root, state } = this.encoder;
    if (!Object.hasOwn(tree.ref.constructor, FIELD_COUNT) || tree.root !== root) return false;
    const place = placeOf(tree);
    const slot = place?.changes === this ? place.slot : this.#admit(tree);
    const isOurs = tree.ref !== state && root.pendingFilterRefresh.length === 0 && isPlain(tree);
    if (isOurs) tree.ref[VALUES][placeIndexOf(tree) + 1] = slot;
    this.unjournalled.mark(slot, fields);
    return true;
  }

  /** Leaves every schema as Colyseus alone would have it, since a game may put one in another state. */
  close(): void {
    for (const tree of this.trees) if (tree) NumberChanges.#release(tree);
  }

  #admit(tree: ChangeTree): number {
    NumberChanges.#release(tree);
    const { [VALUES]: values, [REF_ID]: refId } = tree.ref;
    const slot = this.#freeSlots.pop() ?? this.trees.length;
    this.unsent.makeRoomFor(slot);
    this.unjournalled.makeRoomFor(slot);
    this.trees[slot] = tree;
    this.values[slot] = values;
    this.refIds[slot] = refId as number;
    this.encoders[slot] = tree.encDescriptor.encoders;
    values[placeIndexOf(tree)] = this;
    values[placeIndexOf(tree) + 1] = ~slot;
    return slot;
  }

  static #release(tree: ChangeTree): void {
    const place = placeOf(tree);
    if (!place) return;
    const { changes, slot } = place;
    handBack(tree);
    changes.onRelease(slot);
    changes.unjournalled.take(slot);
    changes.trees[slot] = changes.values[slot] = undefined;
    changes.#freeSlots.push(slot);
    tree.ref[VALUES].fill(undefined, placeIndexOf(tree));
  }
}
